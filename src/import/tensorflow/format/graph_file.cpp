#include "import/tensorflow/format/graph_file.h"

#include <fmt/format.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/stubs/common.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/wire_format_lite.h>

#if GOOGLE_PROTOBUF_VERSION >= 4022000
#include <absl/log/globals.h>
#else
#include <google/protobuf/stubs/logging.h>
#endif

#include <algorithm>

#include "import/file_kind.h"
#include "import/tensorflow/format/from_proto.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text_file.h"

namespace forge::tensorflow {
namespace {

namespace pb = google::protobuf;

// The graph version of TensorFlow 2.19, whose meaning of each op forge follows.
constexpr int kConsumerVersion = 2129;
constexpr int kMaxTextDepth = 100;

enum class Container { graph, meta_graph, saved_model };

class FirstError : public pb::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, pb::io::ColumnNumber column, absl::string_view message) override {
#else
  void AddError(int line, pb::io::ColumnNumber column, const std::string& message) override {
#endif
    if (text.empty()) text = fmt::format("{}:{}: {}", line + 1, column + 1, message);
  }
  std::string text;
};

// It would print its own view of a damaged file beside forge's.
void silence_protobuf() {
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kInfinity);
#else
  pb::SetLogHandler(nullptr);
#endif
}

// Counted before a binary file is parsed, as a node takes far more memory than its bytes.
size_t count_nodes(pb::io::CodedInputStream& stream, const pb::Descriptor& message) {
  using Wire = pb::internal::WireFormatLite;
  size_t nodes = 0;
  while (const uint32_t tag = stream.ReadTag()) {
    const pb::FieldDescriptor* field = message.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    const bool has_length = Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED;
    const pb::Descriptor* inner = field != nullptr && has_length ? field->message_type() : nullptr;
    if (inner == tf::Node::descriptor()) ++nodes;
    if (inner != nullptr && inner != tf::Node::descriptor()) {
      const auto limit = stream.ReadLengthAndPushLimit();
      nodes += count_nodes(stream, *inner);
      stream.PopLimit(limit);
    } else if (!Wire::SkipField(&stream, tag)) {
      break;
    }
  }
  return nodes;
}

class Reader {
 public:
  explicit Reader(const fs::path& path) : name_(path.string()) {
    if (fs::is_regular_file(path) && fs::file_size(path) > INT32_MAX) {
      refuse("the file is larger than the 2 GB that protobuf allows",
             "export a SavedModel, which keeps its weights in a checkpoint");
    }
    bytes_ = read_file(path);
    bytes_.erase(0, bytes_.size() - without_utf8_mark(bytes_).size());
    if (const auto other = importer::recognise_other_file(bytes_))
      refuse(other->message, other->hint);
    is_text_ = importer::is_text(bytes_);
  }

  GraphFile read() {
    tf::MetaGraph meta_graph;
    const Container container = is_text_ ? text_container() : binary_container();
    if (container == Container::saved_model) {
      tf::SavedModel saved_model;
      parse(saved_model);
      meta_graph.Swap(&serving_graph(saved_model));
    } else if (container == Container::meta_graph) {
      parse(meta_graph);
    } else {
      parse(*meta_graph.mutable_graph_def());
    }
    std::string().swap(bytes_);  // assignment would keep the memory

    const tf::Graph& graph = meta_graph.graph_def();
    if (graph.node().empty() || graph.node(0).op().empty()) {
      refuse(
          "the file holds no TensorFlow graph",
          "pass a frozen graph (.pb, .pbtxt), a .meta file, a SavedModel folder or a .tflite file");
    }
    if (graph.versions().min_consumer() > kConsumerVersion) {
      refuse(fmt::format("the graph needs a reader of graph version {}, and forge reads up to {}",
                         graph.versions().min_consumer(), kConsumerVersion),
             "use a newer forge, or export the model with TensorFlow 2.19");
    }
    return {from_proto(meta_graph), container == Container::saved_model,
            container == Container::graph && !is_text_};
  }

 private:
  [[noreturn]] void refuse(std::string_view message, std::string hint) const {
    throw Error(Fault::model, fmt::format("{}: {}", name_, message), std::move(hint));
  }

  pb::io::CodedInputStream as_stream() const {
    return pb::io::CodedInputStream(reinterpret_cast<const uint8_t*>(bytes_.data()),
                                    static_cast<int>(bytes_.size()));
  }

  // By the name of the first field.
  Container text_container() const {
    size_t at = bytes_.find_first_not_of(" \t\r\n");
    while (at < bytes_.size() && bytes_[at] == '#') {
      at = bytes_.find_first_not_of(" \t\r\n", bytes_.find('\n', at));
    }
    const std::string_view rest = std::string_view(bytes_).substr(std::min(at, bytes_.size()));
    if (rest.starts_with("saved_model_") || rest.starts_with("meta_graphs")) {
      return Container::saved_model;
    }
    const bool meta = rest.starts_with("meta_info_def") || rest.starts_with("graph_def");
    return meta ? Container::meta_graph : Container::graph;
  }

  // A SavedModel begins with a number. The other two begin with a message, but only a graph's is
  // a node, which has a name and then an op.
  Container binary_container() const {
    if (bytes_[0] == '\x08') return Container::saved_model;
    pb::io::CodedInputStream stream = as_stream();
    uint32_t length = 0;
    std::string first;
    tf::Node node;
    if (stream.ReadTag() != '\x0a' || !stream.ReadVarint32(&length) ||
        !stream.ReadString(&first, static_cast<int>(length))) {
      return Container::graph;
    }
    const bool is_node = node.ParseFromString(first) && !node.op().empty() &&
                         importer::is_text(node.op()) && node.op().find('\n') == std::string::npos;
    return is_node ? Container::graph : Container::meta_graph;
  }

  void parse(pb::Message& message) const {
    if (!is_text_) {
      pb::io::CodedInputStream stream = as_stream();
      if (count_nodes(stream, *message.GetDescriptor()) > kMaxNodes) {
        refuse(fmt::format("the graph has more than {} nodes", kMaxNodes),
               "export it for inference alone, and with its loops not unrolled");
      }
      if (message.ParseFromString(bytes_)) return;
      refuse("the file is cut short or damaged, or is not a TensorFlow model",
             fmt::format("it has {} bytes; compare that with the original, and copy it again",
                         bytes_.size()));
    }
    FirstError error;
    pb::TextFormat::Parser parser;
    parser.AllowUnknownField(true);
    parser.SetRecursionLimit(kMaxTextDepth);
    parser.RecordErrorsTo(&error);
    if (parser.ParseFromString(bytes_, &message)) return;
    throw Error(Fault::model, fmt::format("{}:{}", name_, error.text),
                "the file is text, but not a whole TensorFlow graph; fix that line, or export it "
                "again");
  }

  tf::MetaGraph& serving_graph(tf::SavedModel& saved_model) const {
    auto& graphs = *saved_model.mutable_meta_graphs();
    if (graphs.empty()) refuse("the SavedModel holds no graph", "export the model again");
    // The one tagged "serve" alone, rather than its twin for a GPU or for training.
    const auto rank = [](const tf::MetaGraph& graph) {
      const auto& tags = graph.meta_info_def().tags();
      return std::pair(std::find(tags.begin(), tags.end(), "serve") == tags.end(), tags.size());
    };
    return *std::min_element(graphs.begin(), graphs.end(),
                             [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  }

  std::string name_;
  std::string bytes_;
  bool is_text_ = false;
};

}  // namespace

GraphFile read_graph_file(const std::filesystem::path& path) {
  silence_protobuf();
  return Reader(path).read();
}

TfNode parse_node_def(std::string_view bytes) {
  silence_protobuf();
  tf::Node node;
  if (!node.ParseFromString(std::string(bytes))) {
    throw Error(Fault::model, "its TensorFlow node is damaged", "convert the model again");
  }
  return from_proto(node);
}

}  // namespace forge::tensorflow
