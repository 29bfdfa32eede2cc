#include "inspect/step_graph.h"

#include <algorithm>
#include <map>

#include "inspect/weight_ledger.h"

namespace forge::inspect {
namespace {

// An integer constant that is no longer than this holds axes or sizes.
constexpr size_t kMaxAxesBytes = sizeof(int64_t) * 2 * rt::kMaxRank;

class StepGraphReader {
 public:
  explicit StepGraphReader(const rt::Program& program) : program_(program) {}

  StepGraph read(const compiler::Interface& ports) {
    const rt::ModelRecord& model = program_.model();
    add_weights();
    for (uint32_t i = 0; i < model.inputs.count; ++i) {
      graph_.main.push_back(open_port(StepGraph::Kind::input, ports.inputs[i]));
      close(ids(model.main.params).subspan(i, 1));
    }
    add_steps(model.main, graph_.main);
    for (uint32_t i = 0; i < model.outputs.count; ++i) {
      graph_.main.push_back(open_port(StepGraph::Kind::output, ports.outputs[i]));
      use(ids(model.main.results).subspan(i, 1));
      close({});
    }
    return std::move(graph_);
  }

 private:
  struct Producer {
    size_t vertex;
    size_t depth;
  };

  std::span<const uint32_t> ids(rt::Slice<uint32_t> slice) const {
    return {program_[slice].begin(), slice.count};
  }

  void add_weights() {
    const rt::Items<rt::ValueRecord> values = program_[program_.model().values];
    std::map<uint64_t, uint32_t> first_at;  // equal constants share their bytes
    for (uint32_t id = 0; id < values.size(); ++id) {
      const rt::ValueRecord& value = values[id];
      if (value.is_constant == 0 || value.data_bytes == 0) continue;
      if (is_index(value.dtype) && value.data_bytes <= kMaxAxesBytes) continue;
      const auto [first, is_new] = first_at.try_emplace(value.data_offset, id);
      if (is_new) {
        ledger_.add_constant(id, value.data_bytes);
      } else {
        ledger_.add_derived(id, {&first->second, 1});
      }
    }
    for (const rt::StepRecord& step : program_[program_.model().prepare.steps]) {
      for (const uint32_t id : ids(step.outputs)) ledger_.add_derived(id, ids(step.inputs));
    }
  }

  void add_steps(const rt::BlockRecord& block, StepGraph::Members& members) {
    for (const rt::StepRecord& step : program_[block.steps]) {
      const size_t vertex =
          open({.name = program_.at(step.name),
                .kernel = program_.at(program_[program_.model().kernels][step.kernel]),
                .offset = offset_of(program_, step)});
      members.push_back(vertex);
      use(ids(step.inputs));
      for (const rt::BlockRecord& inner : program_[step.blocks]) {
        StepGraph::Members inner_members;
        add_steps(inner, inner_members);
        use(ids(inner.results));
        graph_.vertices[vertex].blocks.push_back(std::move(inner_members));
      }
      close(ids(step.outputs));
    }
  }

  size_t open(StepGraph::Vertex vertex) {
    open_.push_back(graph_.vertices.size());
    graph_.vertices.push_back(std::move(vertex));
    return open_.back();
  }

  size_t open_port(StepGraph::Kind kind, const compiler::Port& port) {
    return open({.kind = kind, .name = port.name, .shape = to_string(port.shape)});
  }

  void use(std::span<const uint32_t> values) {
    graph_.vertices[open_.back()].weight_bytes += ledger_.charge(values);
    for (const uint32_t id : values) {
      const auto found = producers_.find(id);
      // A block's result may come from within it, which is no edge of the step around it.
      if (found == producers_.end() || found->second.depth >= open_.size()) continue;
      graph_.vertices[open_[found->second.depth]].sources.push_back(found->second.vertex);
    }
  }

  void close(std::span<const uint32_t> outputs) {
    StepGraph::Members& sources = graph_.vertices[open_.back()].sources;
    std::ranges::sort(sources);
    sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
    for (const uint32_t id : outputs) producers_[id] = {open_.back(), open_.size() - 1};
    open_.pop_back();
  }

  rt::Program program_;
  StepGraph graph_;
  WeightLedger ledger_;
  std::vector<size_t> open_;  // the vertex that is being read, after those around it
  std::unordered_map<uint32_t, Producer> producers_;
};

}  // namespace

StepGraph step_graph(const compiler::CompiledModel& model, size_t index) {
  const rt::Program all(model.program_with_models().data());
  const compiler::Interface& ports = model.models.at(index);
  // The graphdef-loader's copy of a model follows it, and has the same name.
  const bool has_copies = all.header().models.count > model.models.size();
  const rt::Program one(all.at(0), all[all.header().models].begin() + index * (has_copies ? 2 : 1));
  return StepGraphReader(one).read(ports);
}

void add_times(StepGraph& graph, const std::vector<StepTime>& steps) {
  std::unordered_map<uint32_t, const StepTime*> by_offset;
  for (const StepTime& step : steps) by_offset[step.offset] = &step;
  for (StepGraph::Vertex& vertex : graph.vertices) {
    const auto found = by_offset.find(vertex.offset);
    if (found == by_offset.end()) continue;
    vertex.time = *found->second;
    vertex.shape = found->second->shape;
    vertex.macs = found->second->cost.macs;
  }
}

}  // namespace forge::inspect
