#pragma once

#include <functional>
#include <map>

#include "compiler/compile.h"
#include "import/selection.h"

namespace forge::verify {

// A model under test, and how it was made.
struct Subject {
  importer::Selection selection;
  compiler::Options options;
  compiler::CompiledModel model;
  std::map<std::string, std::string> input_names = {};  // see importer::LoadedGraph

  // The position of the port that a user's name stands for. `place` is for the error if none does.
  size_t find_input(const std::string& name, const std::string& place) const;
  size_t find_output(const std::string& name, const std::string& place) const;
};

// `name` and `name:0` are the same.
bool has_port(const std::vector<compiler::Port>& ports, std::string_view name);

Subject load_subject(const importer::Selection& selection, const compiler::Options& options);

// Runs a model somewhere, and gives its outputs.
using Run =
    std::function<std::vector<Array>(const compiler::CompiledModel&, const std::vector<Array>&)>;

// Runs a graph, which is the subject's or was cut from it, on those of the subject's inputs that it
// still has.
std::vector<Array> run_graph(Graph graph, const Subject& subject, const std::vector<Array>& inputs,
                             const Run& run);
// The same with nothing fused, on the plain kernels: the reference for all the rest.
std::vector<Array> run_plainly(Graph graph, const Subject& subject,
                               const std::vector<Array>& inputs);
std::vector<Array> run_plainly(const compiler::CompiledModel& model,
                               const std::vector<Array>& inputs);

// Gives the outputs for the subject's inputs.
using Reference = std::function<std::vector<Array>(const std::vector<Array>&)>;
Reference plain_reference(const std::shared_ptr<const Subject>& subject);

}  // namespace forge::verify
