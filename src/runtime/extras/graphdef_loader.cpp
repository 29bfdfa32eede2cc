// Makes a session from a frozen GraphDef. The library has compiled that graph already, but for its
// weights. So this checks that the graph is the same, and hands the weights to the prepare block,
// which folds and packs them as forge does at build time.

#include <cmath>
#include <cstring>

#include "runtime/extras/graph_scan.h"
#include "runtime/program_source.h"

namespace forge::rt {
namespace {

// As strcmp().
int compare(const char* stored, ByteView name) {
  for (int i = 0; i < name.size; ++i) {
    const auto letter = static_cast<uint8_t>(stored[i]);
    if (letter == 0 || letter != name.data[i]) return letter > name.data[i] ? 1 : -1;
  }
  return stored[name.size] != '\0' ? 1 : 0;
}

class WeightReader {
 public:
  explicit WeightReader(forge_session& session)
      : resources_(session.resources()),
        executor_(session.executor()),
        program_(executor_.program()),
        records_(program_[program_.model().source]) {}
  WeightReader(const WeightReader&) = delete;
  WeightReader& operator=(const WeightReader&) = delete;
  ~WeightReader() { resources_.memory.release(seen_); }

  Status read(ByteView graph) {
    FORGE_TRY(resources_.allocate_zeros(static_cast<Dim>(records_.size()), seen_));
    // The first pass only looks for damage, which would otherwise pass for another graph.
    bool has_nodes = false;
    const auto note = [](void* flag, const ScannedNode&) {
      return *static_cast<bool*>(flag) = true;
    };
    if (!scan_graph(graph, note, &has_nodes) || !has_nodes) {
      return resources_.fail(Status::invalid_program,
                             "this is not a binary GraphDef, or it is truncated or damaged");
    }
    const auto visit = [](void* context, const ScannedNode& node) {
      auto& self = *static_cast<WeightReader*>(context);
      self.status_ = self.take(node);
      return self.status_ == Status::ok;
    };
    return scan_graph(graph, visit, this) ? require_all() : status_;
  }

 private:
  bool& is_seen(const SourceRecord& record) {
    return static_cast<bool*>(seen_->data())[&record - records_.begin()];
  }

  // A node and a function may share a name.
  const SourceRecord* find_unseen(ByteView name) {
    const SourceRecord* record = records_.begin();
    for (const SourceRecord* end = records_.end(); record < end;) {
      const SourceRecord* middle = record + (end - record) / 2;
      if (compare(program_.at(middle->name), name) < 0) {
        record = middle + 1;
      } else {
        end = middle;
      }
    }
    for (; record < records_.end() && compare(program_.at(record->name), name) == 0; ++record) {
      if (!is_seen(*record)) return record;
    }
    return nullptr;
  }

  Status take(const ScannedNode& node) {
    const SourceRecord* record = find_unseen(node.name);
    if (record == nullptr) {
      char name[256] = {};
      const auto size = static_cast<size_t>(node.name.size);
      if (size != 0) std::memcpy(name, node.name.data, size < sizeof name ? size : sizeof name - 1);
      return refuse(name, "is new");
    }
    is_seen(*record) = true;
    const char* name = program_.at(record->name);
    const bool is_fixed = record->weight == SourceRecord::kFixed;
    if (record->fingerprint != (is_fixed ? node.fingerprint() : node.outline)) {
      return refuse(name, "differs");
    }
    if (record->weight < 0) return Status::ok;

    Tensor& weight = executor_.value(program_[program_.model().prepare.params][record->weight]);
    FORGE_TRY(resources_.measure(weight));
    FORGE_TRY(resources_.allocate(weight));
    if (!read_elements(node.tensor, weight)) return refuse(name, "has damaged weights");
    return is_finite(weight) ? Status::ok : refuse(name, "holds an infinity or a NaN");
  }

  // The compiler took that for granted when it folded the float32 ops around the weights.
  static bool is_finite(const Tensor& weight) {
    const Dim count = weight.dtype == DType::f32 ? weight.count() : 0;
    for (Dim i = 0; i < count; ++i) {
      if (!std::isfinite(weight.as<float>()[i])) return false;
    }
    return true;
  }

  Status require_all() {
    const SourceRecord* first = nullptr;
    for (const SourceRecord& record : records_) {
      if (is_seen(record)) continue;
      if (first == nullptr || record.position < first->position) first = &record;
    }
    return first == nullptr ? Status::ok : refuse(program_.at(first->name), "is missing");
  }

  Status refuse(const char* node, const char* how) {
    return resources_.fail(Status::invalid_program,
                           "this is not the graph that the library was built from: node '{}' {}",
                           {node, how});
  }

  Resources& resources_;
  Executor& executor_;
  const Program& program_;
  Items<SourceRecord> records_;
  Buffer* seen_ = nullptr;
  Status status_ = Status::ok;
};

Status open_graphdef(forge_session& session, const Request& request) {
  Resources& resources = session.resources();
  if (request.source == nullptr || request.source_bytes > INT32_MAX) {
    return resources.fail(Status::invalid_argument, "the GraphDef is NULL, or larger than 2 GB");
  }
  FORGE_TRY(session.open(request.library->program, forge_session::Origin::graphdef,
                         request.options->model));
  return WeightReader(session).read(
      {static_cast<const uint8_t*>(request.source), static_cast<int>(request.source_bytes)});
}

}  // namespace
}  // namespace forge::rt

forge_status forge_create_from_graphdef(const forge_library* library, const void* bytes,
                                        size_t size, const forge_options* options,
                                        forge_session** session) {
  return forge_session::create({library, options, bytes, size}, forge::rt::open_graphdef, session);
}
