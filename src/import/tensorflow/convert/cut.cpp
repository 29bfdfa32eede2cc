#include "import/tensorflow/convert/cut.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "import/tensorflow/convert/body_importer.h"
#include "import/tensorflow/convert/consumed_types.h"
#include "import/tensorflow/convert/grappler.h"
#include "support/text.h"

namespace forge::tensorflow {
namespace {

class Cutter {
 public:
  Cutter(const TfGraph& source, const Body& body, const VariableReader& read_variable)
      : source_(source), body_(body), read_variable_(read_variable) {}

  Graph import(const Ports& ports) {
    Graph graph;
    std::map<Edge, ValueId> feeds;
    for (const InputPort& port : ports.inputs) {
      const DType dtype = type_of(port);
      const ValueId input =
          graph.add_input(port.name, dtype, dtype == DType::string ? Shape{} : port.shape);
      feeds[port.edge] = input;
      if (port.choice == nullptr) graph.optional_inputs.push_back(input);
    }
    for (const FixedPort& fixed : ports.fixed) {
      feeds[fixed.port.edge] = graph.add_constant(parse_value(fixed));
    }

    for (const OutputPort& port : ports.outputs) graph.output_names.push_back(port.name);
    graph.main.results = import_tensors(graph, feeds, ports.results());

    std::set<std::string> fetched;
    for (const OutputPort& port : ports.outputs) fetched.insert(body_[port.edge.node].name);
    apply_grappler_rewrites(graph, fetched);
    return graph;
  }

 private:
  std::vector<ValueId> import_tensors(Graph& graph, const std::map<Edge, ValueId>& feeds,
                                      const std::vector<Edge>& edges) {
    Importer importer(source_, graph, read_variable_);
    import_body(importer, body_, feeds, table_initializers(source_, body_), graph.main.nodes,
                false);
    std::vector<ValueId> values =
        import_body(importer, body_, feeds, edges, graph.main.nodes, false);
    for (size_t i = 0; i < values.size(); ++i) {
      const TfNode& node = body_[edges[i].node];
      GraphBuilder at(graph, graph.main.nodes, {node.name, node.op});
      values[i] = importer.as_tensor(at, values[i]);
    }
    return values;
  }

  // The type that importing the tensor's own node would give it.
  DType computed_type(Edge edge) {
    Graph scratch;
    std::map<Edge, ValueId> placeholders;
    for (int node = 0; node < body_.size(); ++node) {
      const auto* type = find_attr<TfType>(body_[node], "dtype");
      if (body_.op(node) != "Placeholder" || type == nullptr) continue;
      if (to_dtype(*type) != DType::invalid) {
        placeholders[{node, 0}] = scratch.add_value(to_dtype(*type));
      }
    }
    const ValueId value = import_tensors(scratch, placeholders, {edge})[0];
    return scratch[value].dtype;
  }

  DType type_of(const InputPort& port, DType fallback = DType::invalid) {
    DType type = port.dtype;
    if (type == DType::invalid) type = computed_type(port.edge);
    if (type == DType::invalid) {
      const std::map<Edge, DType> consumed = consumed_types(body_);
      if (consumed.contains(port.edge)) {
        type = consumed.at(port.edge);
        if (fallback == DType::invalid) fallback = DType::f32;
      }
    }
    if (type == DType::invalid && port.choice != nullptr) type = port.choice->dtype;
    if (type == DType::invalid) type = fallback;
    if (type != DType::invalid && type != DType::list) return type;
    throw Error(Fault::usage, fmt::format("cannot tell what type '{}' has", port.name),
                fmt::format("give it with the shape, as in --input {}=float32:1x?x3", port.name));
  }

  static Array parse_element(DType dtype, std::string text) {
    text = lower_case(text);
    if (text == "true" || text == "false") text = text == "true" ? "1" : "0";
    std::istringstream stream(text);
    if (is_float(dtype) || dtype == DType::c64) {
      double number = 0;
      if (stream >> number && (stream >> std::ws).eof()) return Array::scalar(dtype, number);
      return {};
    }
    int64_t number = 0;
    if (!(stream >> number) || !(stream >> std::ws).eof()) return {};
    if (dtype == DType::i64) return Array::of<int64_t>(dtype, {}, {number});
    const std::string low_bytes(reinterpret_cast<const char*>(&number), rt::element_size(dtype));
    Array element(dtype, {}, low_bytes);
    const bool fits = element.number(0) == static_cast<double>(number);
    return fits && (dtype != DType::boolean || number <= 1) ? element : Array();
  }

  Array parse_value(const FixedPort& fixed) {
    const bool is_flag = fixed.value == "true" || fixed.value == "false";
    const DType dtype = type_of(fixed.port, is_flag ? DType::boolean : DType::invalid);
    if (dtype == DType::string) return {dtype, {}, fixed.value};
    const auto refuse = [&](std::string reason) {
      throw Error(Fault::usage,
                  fmt::format("--set {}={}: {}", fixed.port.name, fixed.value, reason),
                  "write true, false, a number, or numbers with commas between them");
    };

    std::string bytes;
    Dim count = 0;
    std::istringstream items(fixed.value + ',');
    for (std::string item; std::getline(items, item, ','); ++count) {
      const Array element = parse_element(dtype, item);
      if (element.dtype() != dtype) {
        refuse(fmt::format("'{}' is not a value of {}", item, rt::dtype_name(dtype)));
      }
      bytes += element.bytes();
    }

    const std::optional<Shape>& declared = fixed.port.shape;
    if (declared && declared->is_known()) {
      if (declared->count() == count) return {dtype, *declared, bytes};
      refuse(fmt::format("its shape {} takes {} values", to_string(declared), declared->count()));
    }
    if (declared && declared->rank > 1)
      refuse("its shape " + to_string(declared) + " is not fixed");
    return {dtype, count == 1 && !declared ? Shape{} : Shape{count}, bytes};
  }

  const TfGraph& source_;
  const Body& body_;
  const VariableReader& read_variable_;
};

}  // namespace

Graph import_between(const TfGraph& source, const Body& body, const Ports& ports,
                     const VariableReader& read_variable) {
  return Cutter(source, body, read_variable).import(ports);
}

}  // namespace forge::tensorflow
