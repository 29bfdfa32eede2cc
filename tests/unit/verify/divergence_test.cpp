#include "verify/divergence.h"

#include <catch2/catch.hpp>

#include "inspect/local_session.h"
#include "support/scratch.h"

namespace forge::verify {
namespace {

// A dense layer that fuses into one step, between nodes that do not.
constexpr const char* kGraph = R"(
  node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
         attr { key: "shape" value { shape { dim { size: 3 } dim { size: 2 } } } } }
  node { name: "w" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT
         tensor_shape { dim { size: 2 } dim { size: 2 } } float_val: [1, 2, 3, 4] } } } }
  node { name: "first" op: "Softmax" input: "x" }
  node { name: "matmul" op: "MatMul" input: "first" input: "w" }
  node { name: "clipped" op: "Relu" input: "matmul" }
  node { name: "again" op: "MatMul" input: "clipped" input: "w" }
  node { name: "last" op: "Softmax" input: "again" })";

std::vector<Array> run_in_process(const compiler::CompiledModel& model,
                                  const std::vector<Array>& inputs) {
  return inspect::run_once(model, inputs);
}

// Stands for a target on which the outputs from `first` on are wrong.
std::vector<Array> spoil(std::vector<Array> outputs, size_t first) {
  for (size_t i = first; i < outputs.size(); ++i) {
    outputs[i] =
        Array::of(DType::f32, outputs[i].shape(), std::vector<float>(outputs[i].count(), -1));
  }
  return outputs;
}

Trial dense_trial(const ScratchFolder& folder) {
  importer::Selection selection;
  selection.graph = folder.path() / "model.pbtxt";
  write_file(selection.graph, kGraph);
  return against_reference(std::make_shared<Subject>(load_subject(selection, {})), {}, {});
}

TEST_CASE("the first of several wrong nodes is named") {
  const ScratchFolder folder;
  const Divergence found =
      find_divergence(dense_trial(folder), [](const auto& model, const auto& inputs) {
        return spoil(run_in_process(model, inputs), 3);
      });
  CHECK(found.node == "again");
  CHECK_THAT(found.message, Catch::Contains("'again' (MatMul)"));
}

TEST_CASE("a fault that only fusing shows is found too") {
  const ScratchFolder folder;
  const Divergence found =
      find_divergence(dense_trial(folder), [](const auto& model, const auto& inputs) {
        // Outputs are named by their nodes' positions. `matmul` is fused unless it is one of them.
        const std::vector<compiler::Port>& outputs = model.default_model().outputs;
        const bool has_fused_step = outputs.size() == 1 && std::stoi(outputs[0].name) >= 2;
        return spoil(run_in_process(model, inputs), has_fused_step ? 0 : SIZE_MAX);
      });
  CHECK(found.node == "clipped");
  CHECK_THAT(found.message, Catch::Contains("fused"));
}

TEST_CASE("no node is blamed if none differs") {
  const ScratchFolder folder;
  CHECK(find_divergence(dense_trial(folder), run_in_process).node.empty());
}

}  // namespace
}  // namespace forge::verify
