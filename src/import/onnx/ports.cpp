#include "import/onnx/ports.h"

#include <fmt/format.h>

#include <set>

#include "graph/tensor_name.h"
#include "import/ports.h"
#include "support/error.h"
#include "support/suggest.h"
#include "support/text.h"

namespace forge::onnx {
namespace {

ValueInfo declaration_of(const Tensor& initializer) {
  ValueInfo info;
  info.kind = ValueInfo::Kind::tensor;
  info.type = initializer.type;
  info.shape.emplace();
  for (const int64_t size : initializer.dims) info.shape->push(size >= 0 ? size : rt::kFreeDim);
  return info;
}

class PortFinder {
 public:
  explicit PortFinder(const Subgraph& graph) : graph_(graph) {}

  Ports find(const importer::Selection& selection) {
    std::set<std::string_view> constants;
    for (const Tensor& initializer : graph_.initializers) constants.insert(initializer.name);
    for (const ValueInfo& input : graph_.inputs) {
      if (constants.contains(input.name)) continue;
      if (places_.try_emplace(input.name, ports_.inputs.size()).second)
        ports_.inputs.push_back({input.name, input});
    }
    for (const importer::InputChoice& choice : selection.inputs) add_input(choice);
    for (const importer::FixedInput& fixed : selection.fixed_inputs) fix_input(fixed);
    for (const auto& [alias, name] : selection.outputs) {
      if (const std::optional<std::string> tensor = resolve(name))
        ports_.outputs.push_back({alias.empty() ? name : alias, *tensor});
    }
    if (!problems_.empty()) throw Error(Fault::usage, std::move(problems_));
    if (selection.outputs.empty()) add_own_outputs();
    return std::move(ports_);
  }

 private:
  void index_names() {
    for (const ValueInfo& input : graph_.inputs) tensors_[input.name] = input.name;
    for (const Tensor& constant : graph_.initializers) tensors_[constant.name] = constant.name;
    for (const Operator& op : graph_.operators) {
      for (const std::string& output : op.outputs) tensors_[output] = output;
    }
    // Messages and viewers name nodes, so a node stands for its first output.
    for (const Operator& op : graph_.operators) {
      if (!op.outputs.empty() && !op.outputs[0].empty())
        tensors_.try_emplace(op.name, op.outputs[0]);
    }
    tensors_.erase("");
  }

  std::optional<std::string> resolve(const std::string& name) {
    if (tensors_.empty()) index_names();
    if (const auto found = tensors_.find(name); found != tensors_.end()) return found->second;
    for (const auto& [known, tensor] : tensors_) {
      if (is_same_tensor(known, name)) return tensor;
    }
    const std::string suggestion = did_you_mean(name, keys_of(tensors_));
    problems_.push_back({fmt::format("there is no tensor '{}'", name),
                         suggestion.empty()
                             ? "`forge inspect -v` lists those outside loops and branches"
                             : suggestion});
    return std::nullopt;
  }

  InputPort port_at(const std::string& tensor) const {
    InputPort port{tensor, {}, true};
    for (const Tensor& initializer : graph_.initializers) {
      if (initializer.name == tensor) port = {tensor, declaration_of(initializer)};
    }
    for (const auto* infos : {&graph_.value_infos, &graph_.outputs, &graph_.inputs}) {
      for (const ValueInfo& info : *infos) {
        if (info.name == tensor && info.kind != ValueInfo::Kind::unknown) port.declared = info;
      }
    }
    return port;
  }

  // Null after a problem.
  InputPort* named_input(const std::string& name) {
    const std::optional<std::string> tensor = resolve(name);
    if (!tensor) return nullptr;
    const auto [place, is_new] = places_.try_emplace(*tensor, ports_.inputs.size());
    if (is_new) ports_.inputs.push_back(port_at(*tensor));
    return &ports_.inputs[place->second];
  }

  // A feed names its input too, with no shape.
  void add_input(const importer::InputChoice& choice) {
    InputPort* port = named_input(choice.name);
    if (port == nullptr) {
      // PyTorch names tensors with numbers, which --input reads as shapes.
      const Shape shape = choice.shape.value_or(Shape());
      if (shape.rank == 1 && tensors_.contains(std::to_string(shape[0]))) {
        problems_.back().hint = fmt::format("to rename the tensor '{1}', pass --input {0}={1}:0",
                                            choice.name, shape[0]);
      }
      return;
    }
    if (!port->choice || choice.shape) port->choice = choice;
    if (port->choice->dtype == DType::invalid) port->choice->dtype = choice.dtype;
    ports_.input_names[choice.name] = port->name;
  }

  void fix_input(const importer::FixedInput& fixed) {
    InputPort* port = named_input(fixed.name);
    if (port == nullptr) return;
    if (port->choice) {
      problems_.push_back({fmt::format("'{}' is both an input and fixed by --set", fixed.name),
                           "leave one of the two out"});
    }
    port->fixed = &fixed;
  }

  void add_own_outputs() {
    std::set<std::string_view> seen;
    for (const ValueInfo& output : graph_.outputs) {
      if (seen.insert(output.name).second) ports_.outputs.push_back({output.name, output.name});
    }
    if (ports_.outputs.empty())
      throw Error(Fault::model, "the model has no outputs", "name one with --output");
  }

  const Subgraph& graph_;
  Ports ports_;
  std::map<std::string, size_t> places_;        // of the inputs, by tensor
  std::map<std::string, std::string> tensors_;  // by each name that a flag may give
  std::vector<Problem> problems_;
};

}  // namespace

Ports find_ports(const Subgraph& graph, const importer::Selection& selection) {
  importer::choose_signature(selection, {}, {});
  return PortFinder(graph).find(selection);
}

}  // namespace forge::onnx
