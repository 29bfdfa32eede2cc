// Turns lowered graphs into a Program's records.

#include <algorithm>
#include <deque>
#include <set>

#include "compiler/analysis/caches.h"
#include "compiler/emit/liveness.h"
#include "compiler/emit/program_writer.h"
#include "compiler/lowering/mark_bands.h"
#include "compiler/passes.h"
#include "graph/builder.h"
#include "graph/custom_op.h"
#include "graph/custom_op_registry.h"
#include "graph/kernel_registry.h"
#include "runtime/program_check.h"

namespace forge::compiler {
namespace {

std::optional<Quantization> one_scale_of(const Port& port) {
  return port.has_one_scale() ? port.quantization : std::nullopt;
}

// A port's scale and labels are stored with its value. So where that is a constant, or another
// port's too and has others there, the output gets a step that makes it a value of its own.
Graph with_scales_on_values(Graph graph) {
  for (Value& value : graph.values) value.quantization.reset();
  std::set<ValueId> taken(graph.main.params.begin(), graph.main.params.end());
  const std::vector<Port> inputs = input_ports(graph);
  for (size_t i = 0; i < inputs.size(); ++i) {
    graph[graph.main.params[i]].quantization = one_scale_of(inputs[i]);
  }
  const std::vector<Port> outputs = output_ports(graph);
  std::set<ValueId> labelled;
  for (size_t i = 0; i < outputs.size(); ++i) {
    ValueId& id = graph.main.results[i];
    const std::optional<Quantization> wanted = one_scale_of(outputs[i]);
    const bool differs =
        graph[id].quantization != wanted || !outputs[i].labels.empty() || labelled.contains(id);
    if ((graph[id].constant || taken.contains(id)) && differs) {
      id = GraphBuilder(graph, graph.main.nodes, {outputs[i].name, "output"})
               .emit(Op::Bitcast, {id});
      graph[id].shape = outputs[i].shape;
    }
    graph[id].quantization = wanted;
    taken.insert(id);
    if (!outputs[i].labels.empty()) labelled.insert(id);
  }
  return graph;
}

// See StringPorts in the op table.
void mark_string_ports(Graph& graph) {
  for (const auto& ports : {input_ports(graph), output_ports(graph)}) {
    for (const Port& port : ports) {
      if (port.dtype != DType::string || port.shape == Shape{}) continue;
      GraphBuilder(graph, graph.prepare.nodes, {port.name, "port"})
          .emit_node(Op::StringPorts, DType::string, {}, {});
      return;
    }
  }
}

// See RunUnplanned in the op table.
void mark_growing_caches(Graph& graph) {
  if (!has_growing_cache(graph)) return;
  // Bands need a plan.
  for_each_block(graph.main, [](Block& block) {
    std::erase_if(block.nodes, [](const Node& node) { return node.op == Op::Bands; });
  });
  GraphBuilder(graph, graph.prepare.nodes, {"cache", "Concat"})
      .emit_node(Op::RunUnplanned, DType::f32, {}, {});
  std::ranges::rotate(graph.prepare.nodes, graph.prepare.nodes.end() - 1);
}

class ModelWriter {
 public:
  ModelWriter(const Part& part, ProgramWriter& out)
      : part_(part), graph_(with_scales_on_values(part.graph)), out_(out) {
    record_custom_op_assumptions(graph_);
    mark_string_ports(graph_);
    mark_growing_caches(graph_);
    describe_steps_to_bands(graph_);
  }

  rt::ModelRecord write() {
    rt::ModelRecord model{};
    model.name = out_.write_text(part_.name);
    model.prepare = write_block(graph_.prepare);
    model.main = write_block(graph_.main);
    model.variables = write_ids(graph_.variables);
    model.inputs = write_ports(input_ports(graph_));
    model.outputs = write_ports(output_ports(graph_));
    std::vector<std::string> kernel_names(kernels_.size());
    std::ranges::transform(kernels_, kernel_names.begin(), &KernelUse::name);
    model.kernels = write_texts(kernel_names);
    model.values = write_values();
    model.image = part_.image;
    model.source = write_source();
    return model;
  }

  const std::vector<KernelUse>& kernels() const { return kernels_; }
  size_t step_count() const { return step_count_; }

 private:
  // Values are numbered afresh, in order of first appearance.
  rt::Slice<uint32_t> write_ids(const std::vector<ValueId>& values) {
    std::vector<uint32_t> numbers;
    for (const ValueId id : values) {
      const auto [entry, is_new] = numbers_.try_emplace(id, values_.size());
      if (is_new) values_.push_back(id);
      numbers.push_back(entry->second);
    }
    return out_.write_array(numbers);
  }

  uint32_t select_kernel(const Node& node) {
    const KernelEntry* found = is_custom(node)
                                   ? find_custom_kernel(node.op, custom_op_name(graph_, node))
                                   : find_kernel(node.op, node.type);
    const auto [entry, is_new] = kernel_numbers_.try_emplace(found, kernels_.size());
    if (is_new) kernels_.push_back({found->name, found->symbol, found->source});
    return entry->second;
  }

  // A branch takes over the lists that end with its node, so that it can change them in place.
  std::vector<ValueId> lists_to_hand_over(const Node& node, std::vector<ValueId> ending) const {
    std::erase_if(ending, [&](ValueId id) {
      return node.op != Op::Case || graph_[id].dtype != DType::list ||
             std::ranges::count(node.outputs, id) > 0;
    });
    return ending;
  }

  rt::BlockRecord write_block(const Block& block, const std::vector<ValueId>& inherited = {}) {
    const Releases releases = find_releases(block, inherited);
    std::vector<rt::StepRecord> steps;
    for (const Node& node : block.nodes) {
      std::vector<rt::BlockRecord> blocks;
      blocks.reserve(node.blocks.size());
      for (const Block& inner : node.blocks) {
        blocks.push_back(
            write_block(inner, lists_to_hand_over(node, releases.after_node[steps.size()])));
      }
      steps.push_back({select_kernel(node), out_.write_text(node.origin.name),
                       write_ids(node.inputs), write_ids(node.outputs),
                       write_ids(releases.after_node[steps.size()]),
                       out_.write_array(node.params.bytes()), out_.write_array(blocks)});
    }
    step_count_ += steps.size();
    return {out_.write_array(steps), write_ids(block.params), write_ids(block.results),
            write_ids(releases.at_end)};
  }

  rt::Slice<uint32_t> write_texts(const std::vector<std::string>& texts) {
    std::vector<uint32_t> offsets;
    offsets.reserve(texts.size());
    for (const std::string& text : texts) offsets.push_back(out_.write_text(text));
    return out_.write_array(offsets);
  }

  rt::Slice<int64_t> write_dims(const Shape& shape) {
    std::vector<int64_t> dims;
    for (const Dim dim : shape) dims.push_back(rt::is_known(dim) ? dim : -1);
    return out_.write_array(dims);
  }

  rt::Slice<rt::PortRecord> write_ports(const std::vector<Port>& ports) {
    std::vector<rt::PortRecord> records;
    records.reserve(ports.size());
    for (const Port& port : ports) {
      records.push_back({out_.write_text(port.name), port.shape ? port.shape->rank : -1,
                         write_dims(port.shape.value_or(Shape{}))});
    }
    return out_.write_array(records);
  }

  rt::Slice<rt::ValueRecord> write_values() {
    std::vector<rt::ValueRecord> records;
    for (const ValueId id : values_) {
      const Value& value = graph_[id];
      rt::ValueRecord& record = records.emplace_back();
      record.dtype = value.dtype;
      if (value.is_fixed()) record.dims = write_dims(*value.shape);
      record.is_constant = value.constant ? 1 : 0;
      if (graph_.variables_reset_to_zeros.contains(id)) record.is_constant = rt::kResetsToZeros;
      const auto shared = graph_.shared_variables.find(id);
      if (shared != graph_.shared_variables.end()) record.shared_variable = shared->second;
      record.data_bytes = value.constant ? value.constant->bytes().size() : 0;
      if (value.quantization) {
        record.quantization = {value.quantization->scale(), value.quantization->zero_point()};
      }
    }
    for (size_t i = 0; i < graph_.input_names.size(); ++i) {
      const auto own = part_.own_images.find(graph_.input_names[i]);
      if (own == part_.own_images.end()) continue;
      records[numbers_.at(graph_.main.params[i])].image =
          out_.write_array(std::vector{own->second}).offset;
    }
    const std::vector<Port> outputs = output_ports(graph_);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].labels.empty()) continue;
      records[numbers_.at(graph_.main.results[i])].labels = write_texts(outputs[i].labels);
    }
    const rt::Slice<rt::ValueRecord> slice = out_.write_array(records);
    for (size_t i = 0; i < values_.size(); ++i) {
      if (const auto& constant = graph_[values_[i]].constant)
        out_.attach(slice, i, constant->bytes());
    }
    return slice;
  }

  rt::Slice<rt::SourceRecord> write_source() {
    std::unordered_map<ValueId, int32_t> places;
    for (const ValueId id : graph_.prepare.params) places.emplace(id, places.size());
    std::vector<rt::SourceRecord> records;
    for (const SourceNode& node : graph_.source_nodes) {
      int32_t weight = node.holds_weights ? rt::SourceRecord::kUnused : rt::SourceRecord::kFixed;
      const auto value = graph_.weights.find(node.name);
      if (node.holds_weights && value != graph_.weights.end() && places.contains(value->second)) {
        weight = places.at(value->second);
      }
      records.push_back({node.fingerprint, out_.write_text(node.name),
                         static_cast<uint32_t>(records.size()), weight, 0});
    }
    std::ranges::stable_sort(records, {}, [&](const rt::SourceRecord& record) {
      return std::string_view(graph_.source_nodes[record.position].name);
    });
    return out_.write_array(records);
  }

  const Part& part_;
  Graph graph_;
  ProgramWriter& out_;
  std::vector<KernelUse> kernels_;
  size_t step_count_ = 0;
  std::vector<ValueId> values_;
  std::unordered_map<ValueId, uint32_t> numbers_;
  std::unordered_map<const KernelEntry*, uint32_t> kernel_numbers_;
};

// A model with no steps, which tells a library what it declares of one that lies outside it.
rt::ModelRecord write_interface(const Interface& model, ProgramWriter& out) {
  Part part{model.name, {}};
  Graph& graph = part.graph;
  for (const Port& port : model.inputs) {
    graph.input_names.push_back(port.name);
    if (port.quantization) graph.input_quantization[port.name] = *port.quantization;
    graph.main.params.push_back(graph.add_value(port.dtype, port.shape));
  }
  for (const Port& port : model.outputs) {
    graph.output_names.push_back(port.name);
    if (port.quantization) graph.output_quantization[port.name] = *port.quantization;
    graph.metadata.labels[port.name] = port.labels;
    graph.main.results.push_back(graph.add_value(port.dtype, port.shape));
  }
  return ModelWriter(part, out).write();
}

// A library trusts its own Program, so a fault of the compiler's must show here.
void require_loadable(const std::string& bytes) {
  rt::Resources resources(rt::Memory(forge_options{}), rt::CpuFeatures::reference);
  rt::Status status = rt::check_program(resources, bytes.data(), bytes.size());
  const rt::Program program(bytes.data());
  for (const rt::ModelRecord& model : program[program.header().models]) {
    if (status != rt::Status::ok || model.source.count != 0) continue;
    status = rt::check_model(resources, rt::Program(bytes.data(), &model), library_of(nullptr));
  }
  if (status == rt::Status::ok) return;
  throw std::logic_error(std::string("forge miscompiled the model: ") + resources.error.text());
}

}  // namespace

std::string emit(const std::vector<const Part*>& parts, CompiledModel& model) {
  ProgramWriter out;
  std::vector<rt::ModelRecord> records;
  std::deque<ModelWriter> writers;  // `out` reads their constants when it finishes
  for (const Part* part : parts) {
    ModelWriter& writer = writers.emplace_back(*part, out);
    records.push_back(writer.write());
    add_kernels(model, writer.kernels());
    model.step_count += writer.step_count();
  }
  std::vector<rt::ModelRecord> interfaces;
  const auto has_weights = [](const Part* part) { return part->graph.source_nodes.empty(); };
  if (std::ranges::none_of(parts, has_weights)) {
    for (const Interface& each : model.models) interfaces.push_back(write_interface(each, out));
  }
  std::string program = out.finish(records, interfaces);
  require_loadable(program);
  model.weight_bytes += out.weight_bytes();
  return program;
}

}  // namespace forge::compiler
