#include "verify/junit.h"

#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "support/text.h"

namespace forge::verify {
namespace {

// XML has no spelling at all for broken UTF-8, most control characters, U+FFFE and U+FFFF.
std::string legal(const std::string& text) {
  const char* replacement = "\xEF\xBF\xBD";
  const std::string utf8 = nlohmann::json::parse(
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  std::string kept;
  for (const char c : utf8) {
    const bool is_control = static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t';
    kept += is_control ? replacement : std::string(1, c);
  }
  return replace_all(replace_all(kept, "\xEF\xBF\xBE", replacement), "\xEF\xBF\xBF", replacement);
}

void set(pugi::xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = legal(value).c_str();
}

pugi::xml_node add_text(pugi::xml_node parent, const char* name, const std::string& text) {
  pugi::xml_node child = parent.append_child(name);
  child.text() = legal(text).c_str();
  return child;
}

void tally(pugi::xml_node node, const Result& result) {
  const bool is_error = !result.error.empty();
  const std::pair<const char*, bool> counts[] = {
      {"tests", true}, {"failures", !result.passed() && !is_error}, {"errors", is_error}};
  for (const auto& [name, applies] : counts) {
    pugi::xml_attribute count = node.attribute(name);
    if (count.empty()) count = node.append_attribute(name);
    count = count.as_int() + (applies ? 1 : 0);
  }
}

std::string first_fault(const Result& result) {
  for (const auto& [name, comparison] : result.outputs) {
    if (!comparison.passed) return name + ": " + comparison.message;
  }
  return result.error.substr(0, result.error.find('\n'));
}

// There are no times: they would be the build's and the emulator's.
void add_test(pugi::xml_node suite, const Result& result) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", result.model.empty() ? result.target : result.model + '.' + result.target);
  set(test, "name", result.title);
  if (!result.passed()) {
    set(add_text(test, result.error.empty() ? "failure" : "error", result.details()), "message",
        first_fault(result));
  }
  if (!result.runner.empty())
    add_text(test, "system-out", "ran " + result.runner + '\n' + result.details());
  if (!result.warnings.empty()) add_text(test, "system-err", join(result.warnings, "\n"));
}

}  // namespace

std::string junit_text(const std::vector<Result>& results) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "forge verify");
  std::map<std::string, pugi::xml_node> suites;
  for (const Result& result : results) {
    pugi::xml_node& suite = suites[result.target];
    if (suite.empty()) {
      suite = root.append_child("testsuite");
      set(suite, "name", result.target);
    }
    tally(root, result);
    tally(suite, result);
    add_test(suite, result);
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace forge::verify
