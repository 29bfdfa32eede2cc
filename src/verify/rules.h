#pragma once

#include "verify/compare.h"
#include "verify/subject.h"

// How outputs are compared. A case.json, a forge.yaml and the flags have the same keys for it,
// which docs/reference/cases.md describes.
namespace forge::verify {

const std::vector<std::string>& rule_keys();

// One value of one key, as a flag spells it.
struct WrittenRule {
  std::string key;   // "top_k"
  std::string text;  // "5", or "scores=5"
  std::string place;
};

struct OutputRule {
  Tolerance tolerance;
  int top_k = 0;              // 0 for none
  double min_agreement = 1;   // the share of rows that must have the same top k
  bool checks_values = true;  // false if the top k stand in for the tolerance
};

// Outputs are named by their positions.
struct DetectionRule {
  size_t boxes = 0;
  std::optional<size_t> scores;
  std::optional<size_t> classes;
  std::optional<size_t> count;
  std::vector<size_t> others;  // with a row for each box
  double min_overlap = 0.9;
  std::optional<double> min_score;

  // All of them, the boxes first.
  std::vector<size_t> outputs() const;
};

struct Rules {
  std::vector<OutputRule> outputs;
  std::optional<DetectionRule> detections;
};

// A later layer overrides an earlier one. Within one, a rule that names an output wins.
Rules resolve_rules(const std::vector<std::vector<WrittenRule>>& layers, const Subject& subject);

}  // namespace forge::verify
