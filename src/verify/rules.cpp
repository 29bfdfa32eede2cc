#include "verify/rules.h"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "support/suggest.h"
#include "support/text.h"

namespace forge::verify {
namespace {

using Layer = std::vector<WrittenRule>;

struct Assignment {
  std::string name;  // empty if there is none
  std::string value;
};

[[noreturn]] void refuse(const WrittenRule& rule, const std::string& message,
                         const std::string& hint = {}) {
  throw Error(Fault::usage, fmt::format("{}: {}", rule.place, message), hint);
}

Assignment split_at(const std::string& text, size_t equals) {
  if (equals == std::string::npos) return {"", text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

double to_number(const WrittenRule& rule, const std::string& text, std::string_view wanted,
                 bool (*is_allowed)(double)) {
  std::istringstream stream(text);
  double number = 0;
  if (stream >> number && stream.eof() && is_allowed(number)) return number;
  refuse(rule, fmt::format("{} must be {}, not '{}'", rule.key, wanted, text));
}

double to_share(const WrittenRule& rule, const std::string& text) {
  return to_number(rule, text, "a share above 0 and up to 1, such as 0.95",
                   [](double share) { return share > 0 && share <= 1; });
}

void apply_to_output(const WrittenRule& written, const Assignment& given, OutputRule& rule) {
  if (written.key == "top_k") {
    rule.top_k = static_cast<int>(to_number(written, given.value, "a whole number", [](double k) {
      return k >= 0 && k <= INT32_MAX && k == std::floor(k);
    }));
  } else if (written.key == "min_agreement") {
    rule.min_agreement = to_share(written, given.value);
  } else {
    const bool of_mean = written.key == "mean_tolerance";
    rule.tolerance = {to_number(written, given.value, "a number of 0 or more, such as 1e-3",
                                [](double limit) { return limit >= 0; }),
                      of_mean,
                      // A limit on the mean is for eight-bit graphs, whose integers differ as well.
                      of_mean || !given.name.empty()};
  }
}

void apply_to_outputs(Layer layer, const Subject& subject, std::vector<OutputRule>& rules) {
  const auto precedence = [](const WrittenRule& rule) {
    return std::pair(rule.text.find('=') != std::string::npos, rule.key == "mean_tolerance");
  };
  std::ranges::stable_sort(layer, {}, precedence);
  for (const WrittenRule& written : layer) {
    if (written.key == "detections") continue;
    const Assignment given = split_at(written.text, written.text.rfind('='));
    if (given.name.empty()) {
      for (OutputRule& rule : rules) apply_to_output(written, given, rule);
      continue;
    }
    OutputRule& rule = rules[subject.find_output(given.name, written.place)];
    apply_to_output(written, given, rule);
    if (written.key.ends_with("tolerance")) rule.checks_values = true;
  }
}

void apply_to_detections(const WrittenRule& written, const Subject& subject, DetectionRule& rule) {
  const auto [key, value] = split_at(written.text, written.text.find('='));
  const auto output = [&](const std::string& name) {
    return subject.find_output(name, written.place);
  };
  if (key == "boxes") {
    rule.boxes = output(value);
  } else if (key == "scores") {
    rule.scores = output(value);
  } else if (key == "classes") {
    rule.classes = output(value);
  } else if (key == "count") {
    rule.count = output(value);
  } else if (key == "others") {
    std::istringstream names(value);
    for (std::string name; std::getline(names, name, ',');) rule.others.push_back(output(name));
  } else if (key == "min_overlap") {
    rule.min_overlap = to_share({key, value, written.place}, value);
  } else if (key == "min_score") {
    rule.min_score =
        to_number({key, value, written.place}, value, "a number", [](double) { return true; });
  } else {
    const std::vector<std::string> keys = {"boxes",  "scores",      "classes",  "count",
                                           "others", "min_overlap", "min_score"};
    const std::string nearest = key.empty() ? "" : did_you_mean(key, keys);
    refuse(written, fmt::format("detections take no '{}'", key.empty() ? value : key),
           nearest.empty() ? "give a value to any of " + join(keys, ", ") : nearest);
  }
}

std::optional<DetectionRule> read_detections(Layer layer, const Subject& subject) {
  std::erase_if(layer, [](const WrittenRule& rule) { return rule.key != "detections"; });
  if (layer.empty()) return std::nullopt;
  DetectionRule rule;
  for (const WrittenRule& written : layer) apply_to_detections(written, subject, rule);

  const auto names_boxes = [](const WrittenRule& written) {
    return written.text.starts_with("boxes=");
  };
  if (std::ranges::none_of(layer, names_boxes)) {
    refuse(layer[0], "detections need 'boxes'", "name the output with four corners for each box");
  }
  if (rule.min_score && !rule.scores) refuse(layer[0], "min_score needs 'scores'");
  std::vector<size_t> outputs = rule.outputs();
  std::ranges::sort(outputs);
  if (std::ranges::adjacent_find(outputs) != outputs.end()) {
    refuse(layer[0], "detections name one output twice");
  }
  return rule;
}

}  // namespace

const std::vector<std::string>& rule_keys() {
  static const std::vector<std::string> kKeys = {"tolerance", "mean_tolerance", "top_k",
                                                 "min_agreement", "detections"};
  return kKeys;
}

std::vector<size_t> DetectionRule::outputs() const {
  std::vector<size_t> all = {boxes};
  for (const std::optional<size_t>& output : {scores, classes, count}) {
    if (output) all.push_back(*output);
  }
  append(all, others);
  return all;
}

Rules resolve_rules(const std::vector<Layer>& layers, const Subject& subject) {
  Rules rules;
  rules.outputs.resize(subject.outputs().size(), {.tolerance = {}, .checks_values = false});
  for (const Layer& layer : layers) {
    apply_to_outputs(layer, subject, rules.outputs);
    if (auto detections = read_detections(layer, subject)) rules.detections = std::move(detections);
  }
  for (OutputRule& rule : rules.outputs) rule.checks_values |= rule.top_k == 0;
  return rules;
}

}  // namespace forge::verify
