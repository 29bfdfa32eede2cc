#include "package/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/error.h"

namespace forge::package {
namespace {

constexpr size_t kLongestName = 64;

// A library of one of these names would hide a system header or library from the app, or define a
// function that the runtime or the system has, such as timer_create.
constexpr std::string_view kTakenNames =
    " aio alloca assert c cnd complex ctype dl endian epoll errno features fenv float forge gcc"
    " inttypes kernel32 limits locale m malloc math memfd memory mtx nsync pthread rt sched sem"
    " setjmp signal stdarg stdbool stddef stdint stdio stdlib string strings svc system thrd "
    "threads"
    " time timer timerfd tss ucrt unistd wchar windows ";

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool is_letter_or_digit(char c) {
  return is_letter(c) || (c >= '0' && c <= '9');
}

// Lower-case letters and digits, with one underscore for whatever lies between them.
std::string snake_case(std::string_view text) {
  std::string words;
  for (const char c : text) {
    if (is_letter_or_digit(c)) {
      words += static_cast<char>(std::tolower(c));
    } else if (!words.empty() && words.back() != '_') {
      words += '_';
    }
  }
  if (words.ends_with('_')) words.pop_back();
  return words;
}

bool is_taken(std::string_view name) {
  return kTakenNames.find(fmt::format(" {} ", snake_case(name))) != std::string_view::npos;
}

std::string usable_name(std::string_view text) {
  std::string name = snake_case(text);
  if (name.empty() || !is_letter(name.front())) name = "model_" + name;
  if (is_taken(name)) name += "_model";
  return snake_case(name.substr(0, kLongestName));
}

std::string name_from_path(const fs::path& model) {
  fs::path path = fs::absolute(model).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  if (fs::is_directory(path)) return usable_name(path.filename().string());
  return usable_name(
      (path.stem() == "saved_model" ? path.parent_path().filename() : path.stem()).string());
}

}  // namespace

std::string library_name(const std::string& asked_for, const fs::path& model) {
  if (asked_for.empty()) return name_from_path(model);
  const auto refuse = [&](std::string_view reason) {
    return Error(Fault::usage, fmt::format("--name {:?} {}", asked_for, reason),
                 fmt::format("try --name {}", usable_name(asked_for)));
  };
  const auto is_allowed = [](char c) { return is_letter_or_digit(c) || c == '_'; };
  if (!is_letter(asked_for.front()) || !std::ranges::all_of(asked_for, is_allowed)) {
    throw refuse("cannot start C names: use a letter, then letters, digits and underscores");
  }
  if (asked_for.size() > kLongestName) {
    throw refuse(fmt::format("has more than {} characters", kLongestName));
  }
  if (is_taken(asked_for)) {
    throw refuse("would clash with a header, library or function of the system or the runtime");
  }
  return asked_for;
}

std::string upper_case(std::string_view text) {
  std::string upper;
  for (const unsigned char c : text) upper += static_cast<char>(std::toupper(c));
  return upper;
}

std::vector<std::string> macro_suffixes(const std::vector<std::string>& tensor_names) {
  std::vector<std::string> suffixes;
  for (std::string_view name : tensor_names) {
    if (name.ends_with(":0")) name.remove_suffix(2);
    const std::string words = upper_case(snake_case(name));
    suffixes.push_back(words.empty() ? std::to_string(suffixes.size()) : words);
  }
  // The first tensor to want a suffix gets it, and a later one a number that no other wants.
  std::set<std::string> wanted(suffixes.begin(), suffixes.end());
  std::set<std::string> given;
  for (std::string& suffix : suffixes) {
    if (given.insert(suffix).second) continue;
    int number = 2;
    while (!wanted.insert(fmt::format("{}_{}", suffix, number)).second) ++number;
    suffix += fmt::format("_{}", number);
  }
  return suffixes;
}

std::string quoted_for_comment(std::string_view text) {
  std::string safe;
  char last = 0;
  for (const char c : fmt::format("{:?}", text)) {
    const bool is_delimiter = (last == '*' && c == '/') || (last == '/' && c == '*');
    const bool may_start_trigraph = last == '?' && c == '?';
    if (is_delimiter || may_start_trigraph) safe += '\\';
    safe += c;
    last = c;
  }
  return safe;
}

}  // namespace forge::package
