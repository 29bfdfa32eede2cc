#include "graph/text/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>

#include "support/error.h"

namespace forge {
namespace {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
         std::string_view("_%?.+-").find(c) != std::string_view::npos;
}

std::string_view first_token(std::string_view text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with('#')) break;
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  }
  if (text.starts_with('"')) return text.substr(0, std::min(text.find('"', 1), text.size()) + 1);
  const auto length = std::ranges::find_if_not(text, is_word_character) - text.begin();
  return text.substr(0, std::max<size_t>(length, 1));
}

}  // namespace

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_escaped = c == '"' || c == '\\' || std::iscntrl(byte) != 0;
    quoted += is_escaped ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return quoted + '"';
}

Tokens::Tokens(std::string_view text)
    : text_(text), last_(text.substr(0, 0)), next_(first_token(text)) {}

std::string_view Tokens::take() {
  last_ = next_;
  next_ = first_token(text_.substr(last_.data() + last_.size() - text_.data()));
  return last_;
}

bool Tokens::accept(std::string_view token) {
  if (next_ != token) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) fail_to_find(fmt::format("'{}'", token));
}

template <typename Number>
Number Tokens::number(std::string_view wanted) {
  Number value = 0;
  const char* const first = std::to_address(next_.begin());
  const char* const last = first + next_.size();
  const auto [end, error] = std::from_chars(first, last, value);
  if (error != std::errc() || end != last) fail_to_find(wanted);
  take();
  return value;
}

int64_t Tokens::integer() {
  return number<int64_t>("an integer");
}

uint64_t Tokens::unsigned_integer() {
  return number<uint64_t>("an unsigned integer");
}

// Apple's C++ library has no from_chars for doubles.
double Tokens::real() {
  const std::string token(next_);
  char* end = nullptr;
  const double value = std::strtod(token.c_str(), &end);
  if (token.empty() || end != token.c_str() + token.size()) fail_to_find("a number");
  take();
  return value;
}

std::string Tokens::string() {
  if (next_.size() < 2 || !next_.starts_with('"') || !next_.ends_with('"'))
    fail_to_find("a string");
  const std::string_view quoted = take();
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size(); ++i) {
    auto byte = static_cast<unsigned char>(quoted[i]);
    if (byte == '\\') {
      const bool is_whole =
          i + 4 < quoted.size() && quoted[i + 1] == 'x' &&
          std::from_chars(&quoted[i + 2], &quoted[i + 4], byte, 16).ptr == &quoted[i + 4];
      if (!is_whole) fail("a backslash must start \\xNN");
      i += 3;
    }
    text += static_cast<char>(byte);
  }
  return text;
}

void Tokens::fail(std::string_view reason) const {
  const std::string_view before = text_.substr(0, last_.data() - text_.data());
  throw Error(Fault::model,
              fmt::format("line {}: {}", std::ranges::count(before, '\n') + 1, reason));
}

void Tokens::fail_to_find(std::string_view wanted) {
  const std::string found = at_end() ? "the end" : fmt::format("'{}'", take());
  fail(fmt::format("expected {}, not {}", wanted, found));
}

}  // namespace forge
