#include "verify/rough_inputs.h"

#include <catch2/catch.hpp>
#include <cmath>

#include "support/scratch.h"

namespace forge::verify {
namespace {

Trial trial_of(const std::string& op, const ScratchFolder& folder, const Feeds& feeds = {}) {
  importer::Selection selection;
  selection.graph = folder.path() / "model.pbtxt";
  write_file(selection.graph, R"(
    node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
           attr { key: "shape" value { shape { dim { size: 64 } dim { size: 2 } } } } }
    node { name: "y" input: "x" op: ")" +
                                  op + "\" }");
  return against_reference(std::make_shared<Subject>(load_subject(selection, {})), feeds, {});
}

// Stands for a target whose result for each input is off in some way.
template <typename Function>
bool passes_with(const Trial& trial, const Function& function) {
  std::vector<float> outputs;
  for (const float x : trial.rough_inputs[0].elements<float>()) outputs.push_back(function(x));
  return judge_rough_run(trial, {Array::of(DType::f32, {64, 2}, outputs)}).at(0).passed;
}

TEST_CASE("rough inputs show an error that only zeros have") {
  const ScratchFolder folder;
  const Trial trial = trial_of("Sqrt", folder);
  CHECK(passes_with(trial, [](float x) { return std::sqrt(x); }));
  CHECK_FALSE(passes_with(trial, [](float x) { return std::sqrt(x == 0 ? -1e-7F : x); }));
  CHECK_FALSE(passes_with(trial, [](float x) { return std::sqrt(x == 0 ? 1e-7F : x); }));
}

TEST_CASE("a huge element excuses no error in the others") {
  const ScratchFolder folder;
  const Trial trial = trial_of("Abs", folder);
  CHECK(passes_with(trial, [](float x) { return x * (1 + 1e-6F); }));
  CHECK_FALSE(passes_with(trial, [](float x) { return x + 0.01F; }));
}

TEST_CASE("an output that hangs on its input's last bits is not held against the target") {
  const ScratchFolder folder;
  CHECK(passes_with(trial_of("Sin", folder), [](float x) { return std::sin(x * (1 + 2e-7F)); }));
}

TEST_CASE("an input that is fed gets no rough run") {
  const ScratchFolder folder;
  const Array x = Array::of(DType::f32, {64, 2}, std::vector<float>(128, 1));
  CHECK(trial_of("Abs", folder, {{"x", x}}).rough_inputs.empty());
}

}  // namespace
}  // namespace forge::verify
