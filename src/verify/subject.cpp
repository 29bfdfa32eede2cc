#include "verify/subject.h"

#include <fmt/format.h>

#include "graph/tensor_name.h"
#include "import/load.h"
#include "inspect/local_session.h"
#include "support/suggest.h"
#include "support/text.h"

namespace forge::verify {
namespace {

std::vector<Array> inputs_for(const compiler::CompiledModel& model, const Subject& subject,
                              const std::vector<Array>& inputs) {
  const std::vector<compiler::Port>& ports = model.default_model().inputs;
  std::vector<Array> kept;
  kept.reserve(ports.size());
  for (const compiler::Port& port : ports) {
    kept.push_back(inputs[find_port(subject.inputs(), port.name, "input", "the case")]);
  }
  return kept;
}

std::vector<Array> run_reference_kernels(const compiler::CompiledModel& library, size_t model,
                                         const std::vector<Array>& inputs) {
  return inspect::run_once(library, inputs, {.model = model, .cpu = rt::CpuFeatures::reference});
}

}  // namespace

size_t find_port(const std::vector<compiler::Port>& ports, const std::string& name,
                 std::string_view noun, const std::string& place) {
  std::vector<std::string> names;
  for (const compiler::Port& port : ports) {
    if (is_same_tensor(port.name, name)) return names.size();
    names.push_back(port.name);
  }
  const auto aliased = std::ranges::find(ports, name, &compiler::Port::alias);
  if (!name.empty() && aliased != ports.end()) return aliased - ports.begin();
  const std::string nearest = did_you_mean(without_output_zero(name), names);
  throw Error(
      Fault::usage, fmt::format("{}: the model has no {} '{}'", place, noun, name),
      !nearest.empty() ? nearest : "it has " + (names.empty() ? "none" : join(names, ", ")));
}

bool has_port(const std::vector<compiler::Port>& ports, std::string_view name) {
  return std::ranges::any_of(ports,
                             [&](const auto& port) { return is_same_tensor(port.name, name); });
}

size_t Subject::find_input(const std::string& name, const std::string& place) const {
  const auto known = input_names.find(name);
  return find_port(inputs(), known != input_names.end() ? known->second : name, "input", place);
}

size_t Subject::find_output(const std::string& name, const std::string& place) const {
  // A chosen output also answers to the name behind its alias.
  if (!has_port(outputs(), name)) {
    for (size_t i = 0; i < selection.outputs.size(); ++i) {
      if (is_same_tensor(selection.outputs[i].name, name)) return i;
    }
  }
  return find_port(outputs(), name, "output", place);
}

Subject load_subject(const importer::Selection& selection, const compiler::Options& options) {
  importer::LoadedGraph loaded = importer::load(selection);
  return {.selection = selection,
          .options = options,
          .library = compiler::compile(std::move(loaded.graph), options),
          .input_names = loaded.input_names};
}

std::vector<Array> run_graph(Graph graph, const Subject& subject, const std::vector<Array>& inputs,
                             const Run& run) {
  const compiler::CompiledModel model = compiler::compile(std::move(graph), subject.options);
  return run(model, inputs_for(model, subject, inputs));
}

std::vector<Array> run_reference(Graph graph, const Subject& subject,
                                 const std::vector<Array>& inputs) {
  const compiler::CompiledModel model = compiler::compile(std::move(graph), {.optimize = false});
  return run_reference_kernels(model, 0, inputs_for(model, subject, inputs));
}

Reference reference_of(const std::shared_ptr<const Subject>& subject) {
  // These differ from the graph by design, and a build measures by how much.
  if (subject->options.precision != compiler::Precision::f32 ||
      subject->options.weights != compiler::Weights::f32) {
    return [subject](const auto& inputs) {
      return run_reference_kernels(subject->library, subject->model, inputs);
    };
  }
  const auto model = std::make_shared<const compiler::CompiledModel>(
      compiler::compile(importer::load(subject->selection).graph, {.optimize = false}));
  return [subject, model](const auto& inputs) {
    return run_reference_kernels(*model, 0, inputs_for(*model, *subject, inputs));
  };
}

Reference half_reference_of(const std::shared_ptr<const Subject>& subject) {
  return [subject](const auto& inputs) {
    const rt::CpuFeatures cpu = rt::CpuFeatures::reference | rt::CpuFeatures::emulated_fp16;
    return inspect::run_once(subject->library, inputs, {.model = subject->model, .cpu = cpu});
  };
}

}  // namespace forge::verify
