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
  compiler::CompiledModel library;
  size_t model = 0;                                     // among the library's
  std::map<std::string, std::string> input_names = {};  // see importer::LoadedGraph

  const std::vector<compiler::Port>& inputs() const { return library.models.at(model).inputs; }
  const std::vector<compiler::Port>& outputs() const { return library.models.at(model).outputs; }

  // The position of the port that a user's name stands for. `place` is for the error if none does.
  size_t find_input(const std::string& name, const std::string& place) const;
  size_t find_output(const std::string& name, const std::string& place) const;
};

// The position of the port with that name. `noun` and `place` are for the error if there is none.
size_t find_port(const std::vector<compiler::Port>& ports, const std::string& name,
                 std::string_view noun, const std::string& place);
bool has_port(const std::vector<compiler::Port>& ports, std::string_view name);

Subject load_subject(const importer::Selection& selection, const compiler::Options& options);

// Runs a library's default model somewhere, and gives its outputs.
using Run =
    std::function<std::vector<Array>(const compiler::CompiledModel&, const std::vector<Array>&)>;

// Runs a graph, which is the subject's or was cut from it, on those of the subject's inputs that it
// still has.
std::vector<Array> run_graph(Graph graph, const Subject& subject, const std::vector<Array>& inputs,
                             const Run& run);
// The same with nothing fused, on the reference kernels.
std::vector<Array> run_reference(Graph graph, const Subject& subject,
                                 const std::vector<Array>& inputs);

// Gives the outputs for the subject's inputs.
using Reference = std::function<std::vector<Array>(const std::vector<Array>&)>;
Reference reference_of(const std::shared_ptr<const Subject>& subject);
// What a processor with float16 arithmetic gives, by emulating that.
Reference half_reference_of(const std::shared_ptr<const Subject>& subject);

}  // namespace forge::verify
