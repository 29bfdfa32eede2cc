#include "verify/subject.h"

#include <fmt/format.h>

#include "import/load.h"
#include "inspect/local_session.h"
#include "support/suggest.h"
#include "support/text.h"

namespace forge::verify {
namespace {

std::string_view without_port_zero(std::string_view name) {
  return name.ends_with(":0") ? name.substr(0, name.size() - 2) : name;
}

bool is_same_tensor(std::string_view a, std::string_view b) {
  return without_port_zero(a) == without_port_zero(b);
}

size_t find_port(const std::vector<compiler::Port>& ports, const std::string& name,
                 std::string_view noun, const std::string& place) {
  std::vector<std::string> names;
  for (const compiler::Port& port : ports) {
    if (is_same_tensor(port.name, name)) return names.size();
    names.push_back(port.name);
  }
  const std::string nearest = did_you_mean(without_port_zero(name), names);
  throw Error(
      Fault::usage, fmt::format("{}: the model has no {} '{}'", place, noun, name),
      !nearest.empty() ? nearest : "it has " + (names.empty() ? "none" : join(names, ", ")));
}

std::vector<Array> inputs_for(const compiler::CompiledModel& model, const Subject& subject,
                              const std::vector<Array>& inputs) {
  std::vector<Array> kept;
  kept.reserve(model.inputs.size());
  for (const compiler::Port& port : model.inputs) {
    kept.push_back(inputs[find_port(subject.model.inputs, port.name, "input", "the case")]);
  }
  return kept;
}

}  // namespace

bool has_port(const std::vector<compiler::Port>& ports, std::string_view name) {
  return std::ranges::any_of(ports,
                             [&](const auto& port) { return is_same_tensor(port.name, name); });
}

size_t Subject::find_input(const std::string& name, const std::string& place) const {
  const auto known = input_names.find(name);
  return find_port(model.inputs, known != input_names.end() ? known->second : name, "input", place);
}

size_t Subject::find_output(const std::string& name, const std::string& place) const {
  // A chosen output also answers to the name behind its alias.
  if (!has_port(model.outputs, name)) {
    for (size_t i = 0; i < selection.outputs.size(); ++i) {
      if (is_same_tensor(selection.outputs[i].name, name)) return i;
    }
  }
  return find_port(model.outputs, name, "output", place);
}

Subject load_subject(const importer::Selection& selection, const compiler::Options& options) {
  importer::LoadedGraph loaded = importer::load(selection);
  return {selection, options, compiler::compile(std::move(loaded.graph), options),
          loaded.input_names};
}

std::vector<Array> run_graph(Graph graph, const Subject& subject, const std::vector<Array>& inputs,
                             const Run& run) {
  const compiler::CompiledModel model = compiler::compile(std::move(graph), subject.options);
  return run(model, inputs_for(model, subject, inputs));
}

std::vector<Array> run_plainly(Graph graph, const Subject& subject,
                               const std::vector<Array>& inputs) {
  const compiler::CompiledModel model = compiler::compile(std::move(graph), {.optimize = false});
  return run_plainly(model, inputs_for(model, subject, inputs));
}

std::vector<Array> run_plainly(const compiler::CompiledModel& model,
                               const std::vector<Array>& inputs) {
  inspect::LocalSession session(model, 1, rt::CpuFeatures::reference);
  session.set_inputs(inputs);
  session.run();
  return session.outputs();
}

Reference plain_reference(const std::shared_ptr<const Subject>& subject) {
  // Compact weights differ from the graph's by design, and a build measures by how much.
  if (subject->options.weights != compiler::Weights::f32) {
    return [subject](const auto& inputs) { return run_plainly(subject->model, inputs); };
  }
  const auto model = std::make_shared<const compiler::CompiledModel>(
      compiler::compile(importer::load(subject->selection).graph, {.optimize = false}));
  return [subject, model](const auto& inputs) {
    return run_plainly(*model, inputs_for(*model, *subject, inputs));
  };
}

}  // namespace forge::verify
