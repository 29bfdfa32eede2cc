#pragma once

#include "verify/case_file.h"

namespace forge::verify {

// Consecutive runs of one new session.
struct Stream {
  std::vector<std::vector<Array>> inputs;  // by run
  std::vector<Array> expected;             // as in a Trial, with the runs on a new first axis
};

// A model, its inputs, and what it should give for them.
struct Trial {
  std::shared_ptr<const Subject> subject;
  std::vector<Array> inputs;
  std::vector<Array> expected;  // by output; of no type for one that a case leaves out
  Rules rules;
  bool is_recorded = false;
  std::vector<std::pair<std::string, fs::path>> tensors = {};  // see Case
  std::optional<Stream> stream = {};
  // Without a case: where the expected values come from, and a second run if any input is seeded.
  Reference reference = {};
  std::vector<Array> rough_inputs = {};  // see rough_inputs.h
  std::vector<Array> rough_expected = {};
  // Stands in for this one where the model computes in float16.
  std::shared_ptr<const Trial> in_halves = {};

  // Empty if the model refuses these inputs.
  std::vector<Array> try_reference(const std::vector<Array>& others) const;
  bool checks(size_t output) const { return expected[output].dtype() != DType::invalid; }
};

using RuleLayers = std::vector<std::vector<WrittenRule>>;

// `rules` are laid over the case's own.
Trial against_case(const std::shared_ptr<const Subject>& subject, const Case& recorded,
                   RuleLayers rules);

// Expects what the reference kernels give on the graph with nothing fused.
Trial against_reference(const std::shared_ptr<const Subject>& subject, const Feeds& feeds,
                        RuleLayers rules);

// A comparison for each output that the trial checks.
std::map<size_t, Comparison> judge(const Trial& trial, const std::vector<Array>& actual);

}  // namespace forge::verify
