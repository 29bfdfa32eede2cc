#include "import/tflite/format/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "support/error.h"

namespace forge::tflite {
namespace {

// The numbers of the schema's fields.
// clang-format off
struct ModelField { enum : uint8_t { version, operator_codes, subgraphs, buffers = 4, metadata = 6, signatures }; };
struct CodeField { enum : uint8_t { deprecated_builtin_code, custom_code, version, builtin_code }; };
struct BufferField { enum : uint8_t { data, offset, size }; };
struct MetadataField { enum : uint8_t { name, buffer }; };
struct SignatureField { enum : uint8_t { inputs, outputs, key, subgraph = 4 }; };
struct TensorMapField { enum : uint8_t { name, tensor }; };
struct SubgraphField { enum : uint8_t { tensors, inputs, outputs, operators }; };
struct QuantizationField { enum : uint8_t { scale = 2, zero_point, details_type, details, dimension }; };
struct TensorField {
  enum : uint8_t { shape, type, buffer, name, quantization, is_variable, sparsity, shape_signature,
                   has_rank, external_buffer = 10 };
};
struct OperatorField {
  enum : uint8_t { code, inputs, outputs, options_type, options, custom_options, intermediates = 8,
                   large_options_offset, large_options_size, options_2_type, options_2 };
};
// clang-format on

constexpr uint32_t kSchemaVersion = 3;
constexpr int32_t kCustomCode = 32;
constexpr uint8_t kBlockwiseDetails = 2;

std::optional<Shape> declared_shape(const std::vector<int32_t>& dims) {
  if (dims.size() > rt::kMaxRank) return std::nullopt;
  Shape shape;
  for (const int32_t size : dims) shape.push(size < 0 ? rt::kFreeDim : size);
  return shape;
}

bool can_hold(DType type, int64_t zero_point) {
  if (type == DType::i8) return std::in_range<int8_t>(zero_point);
  if (type == DType::u8) return std::in_range<uint8_t>(zero_point);
  return type == DType::u16 ? std::in_range<uint16_t>(zero_point)
                            : std::in_range<int16_t>(zero_point);
}

void read_quantization(const FlatTable& table, Tensor& tensor) {
  // Type 1 is a note for a delegate, beside the usual scales.
  const auto details = table.scalar<uint8_t>(QuantizationField::details_type);
  if (details > kBlockwiseDetails) tensor.flaw = "is quantized along several axes";
  if (details >= kBlockwiseDetails) return;
  Quantization quantization{table.numbers<float>(QuantizationField::scale), {}, 0};
  const std::vector<float>& scales = quantization.scales;
  // Converters write a scale of zero for plain integers.
  if (scales.empty() || (scales.size() == 1 && scales[0] == 0)) return;
  if (!std::ranges::all_of(scales,
                           [](float scale) { return scale >= 0 && std::isfinite(scale); })) {
    tensor.flaw = "has a scale that is negative or not finite";
    return;
  }

  for (const int64_t zero_point : table.numbers<int64_t>(QuantizationField::zero_point)) {
    if (!can_hold(tensor.dtype, zero_point)) tensor.flaw = "has a zero point out of range";
    quantization.zero_points.push_back(static_cast<int32_t>(zero_point));
  }
  if (quantization.zero_points.size() <= 1) {
    const int32_t common = quantization.zero_points.empty() ? 0 : quantization.zero_points[0];
    quantization.zero_points.assign(scales.size(), common);
  }
  // Some files give a bias the axis of its filter.
  if (scales.size() > 1 && tensor.dims.size() > 1) {
    quantization.axis = table.scalar<int32_t>(QuantizationField::dimension);
  }
  const bool fits_axis = quantization.axis >= 0 && quantization.axis < std::ssize(tensor.dims) &&
                         tensor.dims[quantization.axis] == std::ssize(scales);
  if (quantization.zero_points.size() != scales.size() || (scales.size() > 1 && !fits_axis)) {
    tensor.flaw = "has scales or zero points that do not fit its shape";
  }
  if (tensor.flaw.empty()) tensor.quantization = std::move(quantization);
}

// Flags must be able to name any tensor, though a file may leave names out or repeat them.
void name_tensors(Subgraph& subgraph) {
  std::set<std::string> taken;
  std::vector<bool> is_named(subgraph.tensors.size());
  const auto claim = [&](size_t index, const std::string& otherwise) {
    if (is_named[index]) return;
    is_named[index] = true;
    std::string& name = subgraph.tensors[index].name;
    if (name.empty()) name = otherwise;
    while (!taken.insert(name).second) name += fmt::format("_{}", index);
  };
  for (size_t i = 0; i < subgraph.inputs.size(); ++i)
    claim(subgraph.inputs[i], fmt::format("input_{}", i));
  for (size_t i = 0; i < subgraph.outputs.size(); ++i)
    claim(subgraph.outputs[i], fmt::format("output_{}", i));
  for (size_t i = 0; i < subgraph.tensors.size(); ++i) claim(i, fmt::format("tensor_{}", i));
}

class ModelReader {
 public:
  ModelReader(std::string_view file, Allowance& allowance)
      : file_(file), allowance_(allowance), root_(FlatTable::root_of(file, allowance)) {}

  Model read() {
    if (const auto version = root_.scalar<uint32_t>(ModelField::version);
        version != kSchemaVersion) {
      throw Error(Fault::model,
                  fmt::format("the .tflite file has schema version {}, and forge reads version {}",
                              version, kSchemaVersion),
                  "convert the model again");
    }
    for (const FlatTable& table : root_.tables(ModelField::buffers)) {
      buffers_.push_back(data_of(table, BufferField::data, BufferField::offset, BufferField::size));
    }
    for (const FlatTable& table : root_.tables(ModelField::operator_codes)) {
      codes_.push_back(read_code(table));
    }

    Model model;
    for (const FlatTable& table : root_.tables(ModelField::subgraphs)) {
      model.subgraphs.push_back(read_subgraph(table));
    }
    if (model.subgraphs.empty()) refuse_as_damaged("it holds no subgraph");
    for (const FlatTable& table : root_.tables(ModelField::signatures)) {
      const std::string key = table.text(SignatureField::key);
      model.signatures.try_emplace(key.empty() ? "serving_default" : key,
                                   read_signature(table, model));
    }
    for (const FlatTable& table : root_.tables(ModelField::metadata)) {
      model.metadata[table.text(MetadataField::name)] =
          buffer(table.scalar<uint32_t>(MetadataField::buffer));
    }
    return model;
  }

 private:
  // Large models keep their data behind the flatbuffer. An offset of 1 is a placeholder.
  std::string_view data_of(const FlatTable& table, int inside, int offset_field,
                           int size_field) const {
    const auto offset = table.scalar<uint64_t>(offset_field);
    const auto size = table.scalar<uint64_t>(size_field);
    if (offset <= 1) return table.bytes(inside);
    if (offset > file_.size() || size > file_.size() - offset) {
      refuse_as_damaged("a buffer lies past its end");
    }
    return file_.substr(offset, size);
  }

  std::string_view buffer(uint32_t index) const {
    if (index == 0) return {};
    if (index >= buffers_.size()) refuse_as_damaged(fmt::format("it has no buffer {}", index));
    return buffers_[index];
  }

  static Operator read_code(const FlatTable& table) {
    // Older files fill only the deprecated field.
    const int32_t code =
        std::max<int32_t>(table.scalar<int32_t>(CodeField::builtin_code),
                          table.scalar<int8_t>(CodeField::deprecated_builtin_code));
    Operator op;
    op.is_custom = code == kCustomCode;
    op.name = op.is_custom ? table.text(CodeField::custom_code) : builtin_name(code);
    if (op.is_custom && (op.name.empty() || is_builtin_name(op.name))) op.name.insert(0, "CUSTOM:");
    op.version = table.scalar<int32_t>(CodeField::version, 1);
    return op;
  }

  Tensor read_tensor(const FlatTable& table, bool ranks_are_marked) const {
    Tensor tensor;
    tensor.name = table.text(TensorField::name);
    tensor.type = table.scalar<TensorType>(TensorField::type);
    tensor.dtype = to_dtype(tensor.type);
    tensor.dims = table.numbers<int32_t>(TensorField::shape);
    tensor.is_variable = table.flag(TensorField::is_variable);
    tensor.data = buffer(table.scalar<uint32_t>(TensorField::buffer));
    tensor.sparsity = table.table(TensorField::sparsity);

    const auto signature = table.numbers<int32_t>(TensorField::shape_signature);
    if (!tensor.dims.empty() || !ranks_are_marked || table.flag(TensorField::has_rank)) {
      tensor.shape =
          declared_shape(signature.size() == tensor.dims.size() ? signature : tensor.dims);
    }

    const bool is_integer = rt::element_size(tensor.dtype) > 0 && !is_float(tensor.dtype) &&
                            tensor.dtype != DType::boolean && tensor.dtype != DType::c64;
    if (is_integer) read_quantization(table.table(TensorField::quantization), tensor);
    if (tensor.dtype == DType::invalid && tensor.type != TensorType::resource) {
      tensor.flaw = "has the unsupported type " + type_name(tensor.type);
    } else if (tensor.dims.size() > rt::kMaxRank) {
      tensor.flaw = fmt::format("has more than {} dimensions", rt::kMaxRank);
    } else if (table.scalar<uint32_t>(TensorField::external_buffer) != 0) {
      tensor.flaw = "keeps its data in another file";
    }
    return tensor;
  }

  void read_blocks_of(Tensor& tensor, const FlatTable& table, const Subgraph& subgraph) const {
    if (table.scalar<uint8_t>(QuantizationField::details_type) != kBlockwiseDetails) return;
    tensor.blocks =
        read_blocks(table.table(QuantizationField::details), tensor.dims, subgraph, allowance_);
    if (!tensor.blocks) tensor.flaw = "has blocks or scales that do not fit its shape";
  }

  static void check_tensor_index(int64_t index, const Subgraph& subgraph) {
    if (index < 0 || index >= std::ssize(subgraph.tensors)) {
      refuse_as_damaged(fmt::format("it has no tensor {}", index));
    }
  }

  static std::vector<int32_t> tensor_indices(const FlatTable& table, int field,
                                             const Subgraph& subgraph, bool may_be_absent = false) {
    std::vector<int32_t> indices = table.numbers<int32_t>(field);
    for (const int32_t index : indices) {
      if (index != kAbsent || !may_be_absent) check_tensor_index(index, subgraph);
    }
    return indices;
  }

  Operator read_operator(const FlatTable& table, const Subgraph& subgraph) const {
    const auto code = table.scalar<uint32_t>(OperatorField::code);
    if (code >= codes_.size()) refuse_as_damaged(fmt::format("it has no operator code {}", code));
    allowance_.spend(codes_[code].name.size());
    Operator op = codes_[code];
    op.inputs = tensor_indices(table, OperatorField::inputs, subgraph, true);
    op.outputs = tensor_indices(table, OperatorField::outputs, subgraph);
    op.intermediates = tensor_indices(table, OperatorField::intermediates, subgraph);
    const int second_type = table.scalar<uint8_t>(OperatorField::options_2_type);
    op.options_table = second_type != 0 ? kSecondUnion + second_type
                                        : table.scalar<uint8_t>(OperatorField::options_type);
    op.options = table.table(second_type != 0 ? OperatorField::options_2 : OperatorField::options);
    op.custom_options =
        data_of(table, OperatorField::custom_options, OperatorField::large_options_offset,
                OperatorField::large_options_size);
    return op;
  }

  Subgraph read_subgraph(const FlatTable& table) const {
    Subgraph subgraph;
    const std::vector<FlatTable> tensors = table.tables(SubgraphField::tensors);
    // Older files do not tell a scalar from a tensor of unknown rank.
    const bool ranks_are_marked = std::ranges::any_of(
        tensors, [](const FlatTable& tensor) { return tensor.flag(TensorField::has_rank); });
    for (const FlatTable& tensor : tensors)
      subgraph.tensors.push_back(read_tensor(tensor, ranks_are_marked));
    for (size_t i = 0; i < tensors.size(); ++i) {
      read_blocks_of(subgraph.tensors[i], tensors[i].table(TensorField::quantization), subgraph);
    }
    subgraph.inputs = tensor_indices(table, SubgraphField::inputs, subgraph);
    subgraph.outputs = tensor_indices(table, SubgraphField::outputs, subgraph);
    for (const FlatTable& op : table.tables(SubgraphField::operators)) {
      subgraph.operators.push_back(read_operator(op, subgraph));
    }
    name_tensors(subgraph);
    return subgraph;
  }

  static Signature read_signature(const FlatTable& table, const Model& model) {
    const size_t index = table.scalar<uint32_t>(SignatureField::subgraph);
    if (index >= model.subgraphs.size())
      refuse_as_damaged(fmt::format("it has no subgraph {}", index));
    const auto ports = [&](int field) {
      std::vector<Signature::Port> all;
      for (const FlatTable& port : table.tables(field)) {
        const auto tensor = port.scalar<int32_t>(TensorMapField::tensor);
        check_tensor_index(tensor, model.subgraphs[index]);
        all.push_back({port.text(TensorMapField::name), tensor});
      }
      return all;
    };
    return {index, ports(SignatureField::inputs), ports(SignatureField::outputs)};
  }

  std::string_view file_;
  Allowance& allowance_;
  FlatTable root_;
  std::vector<std::string_view> buffers_;
  std::vector<Operator> codes_;
};

}  // namespace

const Subgraph& Model::subgraph_at(int32_t index) const {
  if (index < 0 || index >= std::ssize(subgraphs)) {
    refuse_as_damaged(fmt::format("it has no subgraph {}", index));
  }
  return subgraphs[index];
}

Model read_model(std::string_view file, Allowance& allowance) {
  return ModelReader(file, allowance).read();
}

}  // namespace forge::tflite
