#include "runtime/extras/graph_scan.h"

#include <google/protobuf/io/coded_stream.h>

#include <cstring>

namespace forge::rt {
namespace {

using google::protobuf::io::CodedInputStream;

// Field numbers, as in import/tensorflow/format/tensorflow.proto.
enum GraphField { kNode = 1, kLibrary = 2 };
enum LibraryField { kFunction = 1 };
enum FunctionField { kSignature = 1, kFunctionNode = 3, kReturn = 4, kControlReturn = 6 };
enum NodeField { kName = 1, kOp = 2, kInput = 3, kAttribute = 5 };
enum EntryField { kKey = 1, kValue = 2 };
enum AttributeField { kTensor = 8 };
enum TensorField { kType = 1, kShape = 2, kContent = 4, kFloats = 5, kDoubles = 6, kInts = 7 };
constexpr uint32_t kHalves = 13;

enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

// The fields of one message. Each is seen as its bytes on the wire, so a lone number reads just as
// a packed list of them does.
class Fields {
 public:
  explicit Fields(ByteView message) : message_(message), stream_(message.data, message.size) {}

  // False at the end, or at damage.
  bool next() {
    if (stream_.CurrentPosition() == message_.size) return false;
    const uint32_t tag = stream_.ReadTag();
    number_ = tag >> 3;
    int start = stream_.CurrentPosition();
    uint64_t varint = 0;
    switch (tag & 7) {
      case kVarint:
        is_valid_ = stream_.ReadVarint64(&varint);
        break;
      case kFixed64:
        is_valid_ = stream_.Skip(8);
        break;
      case kFixed32:
        is_valid_ = stream_.Skip(4);
        break;
      case kDelimited:
        is_valid_ = stream_.ReadVarint64(&varint) && varint <= INT32_MAX;
        start = stream_.CurrentPosition();
        is_valid_ = is_valid_ && stream_.Skip(static_cast<int>(varint));
        break;
      default:
        is_valid_ = false;
    }
    is_valid_ = is_valid_ && number_ != 0;
    bytes_ = {message_.data + start, stream_.CurrentPosition() - start};
    return is_valid_;
  }

  uint32_t number() const { return number_; }
  ByteView bytes() const { return bytes_; }
  bool is_valid() const { return is_valid_; }

 private:
  ByteView message_;
  CodedInputStream stream_;
  uint32_t number_ = 0;
  ByteView bytes_;
  bool is_valid_ = true;
};

// Empty if there is none.
ByteView field_of(ByteView message, uint32_t number) {
  ByteView found;
  for (Fields fields(message); fields.next();) {
    if (fields.number() == number) found = fields.bytes();
  }
  return found;
}

uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 29;
}

uint64_t mix(uint64_t hash, ByteView bytes) {
  for (int i = 0; i < bytes.size; ++i) hash = mix(hash, bytes.data[i]);
  return mix(hash, ~static_cast<uint64_t>(bytes.size));
}

bool starts_with(ByteView text, uint8_t letter) {
  return text.size > 0 && text.data[0] == letter;
}

uint64_t hash_attribute(ByteView entry, ScannedNode& node) {
  const ByteView key = field_of(entry, kKey);
  const ByteView value = field_of(entry, kValue);
  if (starts_with(key, '_')) return 0;
  const uint64_t hash = mix(kAttribute, key);
  const ByteView tensor = field_of(value, kTensor);
  if (tensor.size == 0 || key.size != 5 || std::memcmp(key.data, "value", 5) != 0) {
    return mix(hash, value);
  }
  node.tensor = tensor;
  return mix(mix(hash, field_of(tensor, kType)), field_of(tensor, kShape));
}

// A sum does not depend on the order of its terms.
bool scan_node(ByteView message, ScannedNode& node) {
  uint64_t inputs = 0;
  Fields fields(message);
  while (fields.next()) {
    const ByteView bytes = fields.bytes();
    if (fields.number() == kName) node.name = bytes;
    if (fields.number() == kOp) node.outline += mix(kOp, bytes);
    if (fields.number() == kAttribute) node.outline += hash_attribute(bytes, node);
    if (fields.number() != kInput) continue;
    node.outline += mix(mix(kInput, starts_with(bytes, '^') ? 0 : ++inputs), bytes);
  }
  return fields.is_valid();
}

bool scan_function(ByteView message, ScannedNode& function) {
  Fields fields(message);
  while (fields.next()) {
    const uint32_t number = fields.number();
    if (number == kSignature) function.name = field_of(fields.bytes(), kName);
    if (number == kSignature || number == kReturn || number == kControlReturn) {
      function.outline += mix(number, fields.bytes());
    } else if (number == kFunctionNode) {
      ScannedNode node;
      if (!scan_node(fields.bytes(), node)) return false;
      function.outline += mix(node.fingerprint(), node.name);
    }
  }
  return fields.is_valid();
}

// Appends a list's numbers to the `filled` bytes that the tensor has. Narrow types lie in varints.
bool append_numbers(ByteView list, bool are_varints, Tensor& tensor, size_t& filled) {
  const size_t size = element_size(tensor.dtype);
  CodedInputStream stream(list.data, list.size);
  for (; stream.CurrentPosition() < list.size; filled += size) {
    uint64_t number = 0;
    const bool is_read = are_varints ? stream.ReadVarint64(&number)
                                     : stream.ReadRaw(&number, static_cast<int>(size));
    if (!is_read || filled == tensor.bytes) return false;
    std::memcpy(tensor.as<char>() + filled, &number, size);
  }
  return true;
}

uint32_t list_field(DType dtype) {
  if (dtype == DType::f32) return kFloats;
  if (dtype == DType::f64) return kDoubles;
  return dtype == DType::f16 || dtype == DType::bf16 ? kHalves : uint32_t{kInts};
}

}  // namespace

uint64_t ScannedNode::fingerprint() const {
  return mix(outline, tensor);
}

bool scan_graph(ByteView graph, bool (*visit)(void*, const ScannedNode&), void* context) {
  Fields fields(graph);
  while (fields.next()) {
    if (fields.number() == kNode) {
      ScannedNode node;
      if (!scan_node(fields.bytes(), node) || !visit(context, node)) return false;
    } else if (fields.number() == kLibrary) {
      Fields library(fields.bytes());
      while (library.next()) {
        if (library.number() != kFunction) continue;
        ScannedNode function;
        if (!scan_function(library.bytes(), function) || !visit(context, function)) return false;
      }
      if (!library.is_valid()) return false;
    }
  }
  return fields.is_valid();
}

bool read_elements(ByteView proto, Tensor& tensor) {
  const uint32_t list = list_field(tensor.dtype);
  size_t filled = 0;
  Fields fields(proto);
  while (fields.next()) {
    const ByteView bytes = fields.bytes();
    if (fields.number() == kContent && bytes.size != 0) {
      filled = static_cast<size_t>(bytes.size);
      if (filled != tensor.bytes) return false;
      std::memcpy(tensor.data, bytes.data, filled);
    } else if (fields.number() == list) {
      if (!append_numbers(bytes, list != kFloats && list != kDoubles, tensor, filled)) return false;
    }
  }
  // The last element stands for all that follow it, and none for zeros.
  const size_t size = element_size(tensor.dtype);
  char* data = tensor.as<char>();
  for (; filled < tensor.bytes; ++filled) data[filled] = filled < size ? '\0' : data[filled - size];
  return fields.is_valid();
}

}  // namespace forge::rt
