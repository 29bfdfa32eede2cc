#include "verify/junit.h"

#include <pugixml.hpp>
#include <sstream>

#include "support/text.h"
#include "support/text_file.h"

namespace forge::verify {
namespace {

// XML has no spelling at all for broken UTF-8, most control characters, U+FFFE and U+FFFF.
std::string legal(const std::string& text) {
  const char* replacement = "\xEF\xBF\xBD";
  std::string kept;
  for (const char c : valid_utf8(text)) {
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

void count_in(pugi::xml_node node, const char* name, bool applies) {
  pugi::xml_attribute count = node.attribute(name);
  if (count.empty()) count = node.append_attribute(name);
  count = count.as_int() + (applies ? 1 : 0);
}

void tally(pugi::xml_node node, const Result& result) {
  const bool is_error = !result.error.empty();
  count_in(node, "tests", true);
  count_in(node, "failures", !result.passed() && !is_error);
  count_in(node, "errors", is_error);
}

std::string first_fault(const Result& result) {
  for (const auto& [name, comparison] : result.outputs) {
    if (!comparison.passed) return name + ": " + comparison.message;
  }
  for (const auto& [name, comparison] : result.stream) {
    if (!comparison.passed) return name + ", in the stream: " + comparison.message;
  }
  return result.error.substr(0, result.error.find('\n'));
}

// There are no times: they would be the build's and the emulator's.
pugi::xml_node add_case(pugi::xml_node suite, const auto& run) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", run.model.empty() ? run.target : run.model + '.' + run.target);
  set(test, "name", run.path.empty() ? run.title : run.title + " [" + run.path + ']');
  return test;
}

void add_test(pugi::xml_node suite, const Result& result) {
  const pugi::xml_node test = add_case(suite, result);
  if (!result.passed()) {
    set(add_text(test, result.error.empty() ? "failure" : "error", result.details()), "message",
        first_fault(result));
  }
  if (!result.runner.empty())
    add_text(test, "system-out", "ran " + result.runner + '\n' + result.details());
  if (!result.warnings.empty()) add_text(test, "system-err", join(result.warnings, "\n"));
}

}  // namespace

std::string junit_text(const std::vector<Result>& results, const std::vector<PathNotRun>& not_run) {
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
  for (const PathNotRun& path : not_run) {
    const pugi::xml_node suite = suites.at(path.target);
    for (const pugi::xml_node node : {root, suite}) {
      count_in(node, "tests", true);
      count_in(node, "skipped", true);
    }
    set(add_case(suite, path).append_child("skipped"), "message",
        "this machine cannot run that path");
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace forge::verify
