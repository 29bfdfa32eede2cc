#include "model/ports.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/likely_outputs.h"
#include "model/structure.h"
#include "support/error.h"
#include "support/log.h"
#include "support/suggest.h"

namespace forge::model {
namespace {

// Before this graph version, a placeholder's shape [] meant any shape.
constexpr int kFirstVersionWithScalarPlaceholders = 22;

using SignatureTensors = std::vector<TfSignatureTensor>;

// Attribute `name`, or item `port` of it if it is a list.
template <typename Kind>
const Kind* attr_for_port(const TfNode& node, std::string_view name, size_t port) {
  const auto* list = find_attr<TfList>(node, name);
  if (list == nullptr) return find_attr<Kind>(node, name);
  return port < list->size() ? std::get_if<Kind>(&(*list)[port].value) : nullptr;
}

class PortFinder {
 public:
  PortFinder(const TfGraph& graph, const Body& body, const Selection& selection)
      : graph_(graph), body_(body), selection_(selection) {}

  Ports find() {
    choose_signature();
    for (const TfSignatureTensor& tensor : signature_.inputs) add_signature_input(tensor);
    for (const InputChoice& choice : selection_.inputs) add_input(choice);
    for (const Setting& setting : selection_.settings) fix_input(setting);
    for (const OutputChoice& choice : selection_.outputs) add_output(choice);
    if (!problems_.empty()) throw Error(Fault::usage, std::move(problems_));
    if (selection_.outputs.empty()) choose_outputs();
    add_needed_inputs();
    return std::move(ports_);
  }

 private:
  void choose_signature() {
    std::vector<std::string> keys;
    std::string listed;
    for (const auto& [key, signature] : graph_.signatures) {
      keys.push_back(key);
      listed += (listed.empty() ? "" : ", ") + key;
    }
    std::string key = selection_.signature;
    if (key.empty()) {
      key = "serving_default";
      const bool may_take_first =
          keys.size() == 1 || (!keys.empty() && selection_.any_signature_will_do);
      if (may_take_first && !graph_.signatures.contains(key)) key = keys[0];
    }
    if (const auto found = graph_.signatures.find(key); found != graph_.signatures.end()) {
      ports_.signature = key;
      signature_ = found->second;
    } else if (!selection_.signature.empty()) {
      throw Error(Fault::usage, fmt::format("there is no signature '{}'", key),
                  keys.empty() ? "the model has no signatures; name tensors with --output"
                               : fmt::format("it has {}. {}", listed, did_you_mean(key, keys)));
    } else if (!keys.empty() && selection_.outputs.empty()) {
      throw Error(Fault::usage, "the model has several signatures",
                  "pass --signature with one of " + listed);
    }
  }

  static const TfSignatureTensor* find_key(const SignatureTensors& tensors, std::string_view key) {
    const auto found = std::ranges::find(tensors, key, &TfSignatureTensor::key);
    return found != tensors.end() ? &*found : nullptr;
  }

  std::optional<Edge> resolve(const std::string& name, const SignatureTensors& keyed) {
    const TfSignatureTensor* by_key = find_key(keyed, name);
    const Edge edge = body_.find(by_key != nullptr ? by_key->tensor : name);
    if (edge.node != Edge::kNoNode && !edge.is_control()) return edge;

    std::vector<std::string> names;
    for (const TfSignatureTensor& tensor : keyed) names.push_back(tensor.key);
    for (const TfNode& node : graph_.nodes) names.push_back(node.name);
    const std::string suggestion = did_you_mean(name.substr(0, name.rfind(':')), names);
    problems_.push_back(
        {fmt::format("there is no tensor '{}'", name),
         suggestion.empty() ? "`forge inspect` lists the likely ones" : suggestion});
    return std::nullopt;
  }

  // What the tensor's own node says of it.
  InputPort describe(Edge edge) const {
    const TfNode& node = body_[edge.node];
    InputPort port{body_.name(edge), edge, DType::invalid, std::nullopt};
    const bool is_placeholder = node.op.starts_with("Placeholder");
    for (const char* name :
         {is_placeholder ? "dtype" : "", "output_types", "component_types", "Tout"}) {
      if (const auto* type = attr_for_port<TfType>(node, name, edge.port))
        port.dtype = to_dtype(*type);
    }
    const char* shape_attr = is_placeholder ? "shape" : "output_shapes";
    if (const auto* shape = attr_for_port<TfShape>(node, shape_attr, edge.port)) {
      port.shape = to_shape(*shape);
      if (shape->dims && !port.shape) {
        throw Error(Fault::model,
                    fmt::format("input '{}' has more than {} dimensions", port.name, rt::kMaxRank),
                    "to cut the graph at a later tensor, name that with --input");
      }
    }
    // A pipeline's batch size was chosen for training.
    if (!is_placeholder && port.shape && port.shape->rank > 1) (*port.shape)[0] = rt::kFreeDim;
    if (node.op == "Placeholder" && graph_.producer < kFirstVersionWithScalarPlaceholders &&
        port.shape && port.shape->rank == 0) {
      port.shape.reset();
    }
    return port;
  }

  InputPort& input_at(Edge edge) {
    const auto found = std::ranges::find(ports_.inputs, edge, &InputPort::edge);
    return found != ports_.inputs.end() ? *found : ports_.inputs.emplace_back(describe(edge));
  }

  static bool can_be_fed(const InputPort& port) {
    if (port.dtype == DType::string) return !port.shape || port.shape->rank == 0;
    return port.dtype != DType::invalid;
  }

  void add_signature_input(const TfSignatureTensor& tensor) {
    const Edge edge = body_.find(tensor.tensor);
    if (edge.node == Edge::kNoNode) return;
    InputPort port = describe(edge);
    port.name = tensor.key;
    port.dtype = to_dtype(tensor.type);
    if (!port.shape) port.shape = to_shape(tensor.shape);
    if (can_be_fed(port)) input_at(edge) = port;
  }

  void add_input(const InputChoice& choice) {
    const std::optional<Edge> edge = resolve(choice.name, signature_.inputs);
    if (!edge) return;
    InputPort& port = input_at(*edge);
    if (port.choice == nullptr || choice.dtype != DType::invalid) port.choice = &choice;
    ports_.input_names[choice.name] = port.name;
    if (!choice.shape) return;
    if (port.shape && !rt::may_equal(*port.shape, *choice.shape)) {
      log::warning(fmt::format("input '{}' is {} in the model, but {} on the command line",
                               port.name, to_string(port.shape), to_string(choice.shape)));
    }
    port.shape = choice.shape;
  }

  void fix_input(const Setting& setting) {
    const std::optional<Edge> edge = resolve(setting.name, signature_.inputs);
    if (!edge) return;
    const InputPort port = input_at(*edge);
    if (port.choice != nullptr) {
      problems_.push_back({fmt::format("'{}' is both an input and fixed by --set", setting.name),
                           "leave one of the two out"});
    }
    std::erase_if(ports_.inputs, [&](const InputPort& input) { return input.edge == *edge; });
    ports_.fixed.push_back({port, setting.value});
  }

  void add_output(const OutputChoice& choice) {
    const std::optional<Edge> edge = resolve(choice.name, signature_.outputs);
    if (!edge) return;
    OutputPort port{body_.name(*edge), *edge};
    if (find_key(signature_.outputs, choice.name) != nullptr) port.name = choice.name;
    if (!choice.alias.empty()) port.name = choice.alias;
    ports_.outputs.push_back(std::move(port));
  }

  void choose_outputs() {
    for (const TfSignatureTensor& tensor : signature_.outputs) add_output({{}, tensor.key});
    if (!problems_.empty()) throw Error(Fault::model, std::move(problems_));
    if (!ports_.outputs.empty()) return;

    std::set<Edge> inputs;
    for (const InputPort& input : ports_.inputs) inputs.insert(input.edge);
    for (const Edge edge : likely_outputs(body_, inputs)) {
      ports_.outputs.push_back({body_.name(edge), edge});
    }
    if (ports_.outputs.empty()) {
      throw Error(Fault::model, "no tensor looks like an output", "name one with --output");
    }
  }

  void add_needed_inputs() {
    const std::set<Edge> given = ports_.given();
    const std::vector<Edge> results = ports_.results();

    std::set<Edge> wanted;
    const auto note = [&](Edge edge) {
      if (edge.node == Edge::kNoNode || given.contains(edge)) return;
      if (edge.port > 0 && body_.op(edge.node).starts_with("Placeholder")) return;
      if (is_source_of_data(body_[edge.node])) wanted.insert({edge.node, std::max(edge.port, 0)});
    };
    std::ranges::for_each(results, note);
    const Structure structure(body_, results, given);
    for (const int node : structure.needed()) std::ranges::for_each(body_.inputs(node), note);
    for (const Edge edge : wanted) {
      if (InputPort port = describe(edge); can_be_fed(port) && !given.contains(edge)) {
        ports_.inputs.push_back(std::move(port));
      }
    }
  }

  const TfGraph& graph_;
  const Body& body_;
  const Selection& selection_;
  TfSignature signature_;
  Ports ports_;
  std::vector<Problem> problems_;
};

}  // namespace

std::set<Edge> Ports::given() const {
  std::set<Edge> edges;
  for (const InputPort& input : inputs) edges.insert(input.edge);
  for (const FixedPort& setting : fixed) edges.insert(setting.port.edge);
  return edges;
}

std::vector<Edge> Ports::results() const {
  std::vector<Edge> edges;
  edges.reserve(outputs.size());
  for (const OutputPort& output : outputs) edges.push_back(output.edge);
  return edges;
}

Ports find_ports(const TfGraph& graph, const Body& body, const Selection& selection) {
  return PortFinder(graph, body, selection).find();
}

}  // namespace forge::model
