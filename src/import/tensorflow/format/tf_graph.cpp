#include "import/tensorflow/format/tf_graph.h"

#include <fmt/format.h>

#include <array>

#include "support/error.h"

namespace forge::tensorflow {
namespace {

struct TypeFacts {
  std::string_view name;
  DType dtype;
};

// By TensorFlow's number.
constexpr std::array<TypeFacts, 24> kTypes = {{
    {"invalid", DType::invalid},
    {"float32", DType::f32},
    {"float64", DType::f64},
    {"int32", DType::i32},
    {"uint8", DType::u8},
    {"int16", DType::i16},
    {"int8", DType::i8},
    {"string", DType::string},
    {"complex64", DType::c64},
    {"int64", DType::i64},
    {"bool", DType::boolean},
    {"qint8", DType::i8},
    {"quint8", DType::u8},
    {"qint32", DType::i32},
    {"bfloat16", DType::bf16},
    {"qint16", DType::i16},
    {"quint16", DType::u16},
    {"uint16", DType::u16},
    {"complex128", DType::invalid},
    {"float16", DType::f16},
    {"resource", DType::invalid},
    {"variant", DType::invalid},
    {"uint32", DType::u32},
    {"uint64", DType::u64},
}};

[[noreturn]] void refuse(std::string message) {
  throw Error(Fault::model, std::move(message));
}

}  // namespace

DType to_dtype(TfType type) {
  const auto number = static_cast<size_t>(type);
  return number < kTypes.size() ? kTypes[number].dtype : DType::invalid;
}

std::string type_name(TfType type) {
  const auto number = static_cast<size_t>(type);
  return number < kTypes.size() ? std::string(kTypes[number].name)
                                : fmt::format("type number {}", number);
}

std::optional<Shape> to_shape(const TfShape& shape) {
  if (!shape.dims || shape.dims->size() > rt::kMaxRank) return std::nullopt;
  Shape result;
  for (const int64_t dim : *shape.dims) result.push(dim < 0 ? rt::kFreeDim : dim);
  return result;
}

const TfFunction* called_function(const TfGraph& graph, const TfNode& node) {
  const auto* name = find_attr<TfFunctionName>(node, "f");
  if (name == nullptr || !node.op.ends_with("PartitionedCall")) return nullptr;
  const auto function = graph.functions.find(name->name);
  return function != graph.functions.end() ? &function->second : nullptr;
}

Array to_array(const TfTensor& tensor, RepeatAllowance& repeats) {
  const DType dtype = to_dtype(tensor.type);
  if (dtype == DType::invalid) refuse(fmt::format("unsupported type {}", type_name(tensor.type)));
  const std::optional<Shape> shape = to_shape({tensor.dims});
  if (!shape) refuse(fmt::format("a constant has more than {} dimensions", rt::kMaxRank));
  if (!shape->is_known()) refuse("a constant has a negative size");
  if (dtype == DType::string) {
    if (shape->rank != 0) refuse("tensors of strings are unsupported; only a single string is");
    return {dtype, {}, tensor.strings.empty() ? std::string() : tensor.strings[0]};
  }

  const size_t size = rt::element_size(dtype);
  const auto wanted = static_cast<size_t>(rt::dim_product(shape->count(), static_cast<Dim>(size)));
  const std::string_view given = *tensor.elements;
  if (given.size() == wanted) return {dtype, *shape, tensor.elements};
  if (given.size() % size != 0 || tensor.is_whole) {
    refuse(fmt::format("a constant of shape {} holds {} bytes, not {}", to_string(*shape),
                       given.size(), wanted));
  }
  if (wanted > repeats.bytes_left) {
    refuse(fmt::format("with a constant of shape {}, those that repeat their last value pass {} MB",
                       to_string(*shape), RepeatAllowance::kBytes / 1'000'000));
  }
  repeats.bytes_left -= wanted;
  std::string bytes(given.substr(0, wanted));
  bytes.reserve(wanted);
  const std::string last(given.empty() ? std::string(size, '\0')
                                       : given.substr(given.size() - size));
  const size_t repeated_from = bytes.size();
  if (repeated_from < wanted) bytes += last;
  while (bytes.size() < wanted) bytes.append(bytes, repeated_from, wanted - bytes.size());
  return {dtype, *shape, std::move(bytes)};
}

}  // namespace forge::tensorflow
