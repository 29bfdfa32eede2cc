// Writes the format that runtime/program.h describes.

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "compiler/catalogue.h"
#include "compiler/liveness.h"
#include "compiler/passes.h"
#include "runtime/memory.h"
#include "runtime/program.h"

namespace forge::compiler {
namespace {

static_assert(std::endian::native == std::endian::little, "records are written as they lie");

size_t round_up(size_t value, size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

class ProgramWriter {
 public:
  explicit ProgramWriter(const Graph& graph)
      : graph_(graph), bytes_(sizeof(rt::ProgramHeader), '\0') {}

  CompiledModel write() {
    model_.inputs = ports_of(graph_, graph_.input_names, graph_.main.params);
    model_.outputs = ports_of(graph_, graph_.output_names, graph_.main.results);

    rt::ProgramHeader header{};
    std::ranges::copy(rt::kProgramMagic, header.magic);
    header.version = rt::kProgramVersion;
    header.prepare = write_block(graph_.prepare);
    header.main = write_block(graph_.main);
    header.variables = write_ids(graph_.variables);
    header.inputs = write_ports(model_.inputs);
    header.outputs = write_ports(model_.outputs);
    std::vector<uint32_t> kernel_names;
    kernel_names.reserve(model_.kernels.size());
    for (const KernelUse& kernel : model_.kernels) kernel_names.push_back(write_text(kernel.name));
    header.kernels = write_array(kernel_names);
    header.values = write_values_and_weights();
    header.total_bytes = bytes_.size();
    std::memcpy(bytes_.data(), &header, sizeof header);

    model_.program = std::move(bytes_);
    std::ranges::sort(model_.kernels, {}, &KernelUse::name);
    return std::move(model_);
  }

 private:
  template <typename Container, typename Element = typename Container::value_type>
  rt::Slice<Element> write_array(const Container& elements) {
    if (elements.empty()) return {0, 0};
    bytes_.resize(round_up(bytes_.size(), alignof(Element)));
    const rt::Slice<Element> slice{static_cast<uint32_t>(bytes_.size()),
                                   static_cast<uint32_t>(elements.size())};
    bytes_.append(reinterpret_cast<const char*>(elements.data()),
                  elements.size() * sizeof(Element));
    return slice;
  }

  uint32_t write_text(const std::string& text) {
    const auto [entry, is_new] = texts_.try_emplace(text);
    if (is_new) entry->second = write_array(text + '\0').offset;
    return entry->second;
  }

  // Values are numbered afresh, in order of first appearance.
  rt::Slice<uint32_t> write_ids(const std::vector<ValueId>& values) {
    std::vector<uint32_t> numbers;
    for (const ValueId id : values) {
      const auto [entry, is_new] = numbers_.try_emplace(id, values_.size());
      if (is_new) values_.push_back(id);
      numbers.push_back(entry->second);
    }
    return write_array(numbers);
  }

  uint32_t select_kernel(const Node& node) {
    const CatalogueEntry* found = find_kernel(node.op, node.type);
    const auto [entry, is_new] = kernel_numbers_.try_emplace(found, model_.kernels.size());
    if (is_new) model_.kernels.push_back({found->name, found->symbol, found->source});
    return entry->second;
  }

  // A branch takes over the lists that end with its node, so that it can change them in place.
  std::vector<ValueId> lists_to_hand_over(const Node& node, std::vector<ValueId> ending) const {
    std::erase_if(ending, [&](ValueId id) {
      return node.op != "Case" || graph_[id].dtype != DType::list ||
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
      steps.push_back({select_kernel(node), write_text(node.origin.name), write_ids(node.inputs),
                       write_ids(node.outputs), write_ids(releases.after_node[steps.size()]),
                       write_array(node.params.bytes()), write_array(blocks)});
    }
    model_.step_count += steps.size();
    return {write_array(steps), write_ids(block.params), write_ids(block.results),
            write_ids(releases.at_end)};
  }

  rt::Slice<int64_t> write_dims(const Shape& shape) {
    std::vector<int64_t> dims;
    for (const Dim dim : shape) dims.push_back(rt::is_known(dim) ? dim : -1);
    return write_array(dims);
  }

  rt::Slice<rt::PortRecord> write_ports(const std::vector<Port>& ports) {
    std::vector<rt::PortRecord> records;
    records.reserve(ports.size());
    for (const Port& port : ports) {
      records.push_back({write_text(port.name), port.shape ? port.shape->rank : -1,
                         write_dims(port.shape.value_or(Shape{}))});
    }
    return write_array(records);
  }

  rt::Slice<rt::ValueRecord> write_values_and_weights() {
    std::vector<rt::ValueRecord> records;
    size_t most_bytes = 0;
    for (const ValueId id : values_) {
      rt::ValueRecord& record = records.emplace_back();
      record.dtype = graph_[id].dtype;
      if (const std::optional<Array>& constant = graph_[id].constant) {
        record.is_constant = 1;
        record.dims = write_dims(constant->shape());
        record.data_bytes = constant->bytes().size();
        most_bytes += record.data_bytes + rt::kAlignment;
      }
    }
    const rt::Slice<rt::ValueRecord> slice = write_array(records);

    const size_t weights_start = bytes_.size();
    bytes_.reserve(weights_start + most_bytes);
    std::unordered_map<std::string_view, size_t> offsets;  // equal weights are stored once
    for (size_t i = 0; i < records.size(); ++i) {
      if (records[i].is_constant == 0) continue;
      const std::string_view data = graph_[values_[i]].constant->bytes();
      const size_t alignment = data.size() < rt::kAlignment ? sizeof(uint64_t) : rt::kAlignment;
      const auto [entry, is_new] = offsets.try_emplace(data, round_up(bytes_.size(), alignment));
      if (is_new) {
        bytes_.resize(entry->second);
        bytes_ += data;
      }
      records[i].data_offset = entry->second;
      std::memcpy(&bytes_[slice.offset + i * sizeof records[i]], &records[i], sizeof records[i]);
    }
    model_.weight_bytes = bytes_.size() - weights_start;
    return slice;
  }

  const Graph& graph_;
  CompiledModel model_;
  std::string bytes_;
  std::vector<ValueId> values_;
  std::unordered_map<ValueId, uint32_t> numbers_;
  std::unordered_map<const CatalogueEntry*, uint32_t> kernel_numbers_;
  std::unordered_map<std::string, uint32_t> texts_;
};

}  // namespace

std::vector<Port> ports_of(const Graph& graph, const std::vector<std::string>& names,
                           const std::vector<ValueId>& values) {
  std::vector<Port> ports;
  ports.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    ports.push_back({names[i], graph[values[i]].dtype, graph[values[i]].shape});
  }
  return ports;
}

CompiledModel emit(const Graph& graph) {
  return ProgramWriter(graph).write();
}

}  // namespace forge::compiler
