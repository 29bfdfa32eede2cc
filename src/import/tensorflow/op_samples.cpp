#include "import/tensorflow/op_samples.h"

#include <algorithm>

#include "import/tensorflow/convert/converters.h"
#include "import/tensorflow/convert/importer.h"
#include "import/tensorflow/load.h"

namespace forge::tensorflow {
namespace {

using Attrs = decltype(TfNode::attrs);

TfAttr number(int64_t value) {
  return {value};
}

TfAttr text(const char* value) {
  return {std::string(value)};
}

TfAttr ones(size_t count) {
  return {TfList(count, number(1))};
}

// TensorFlow's own number for the type.
TfAttr type_attr(DType type) {
  int number = 0;
  while (to_dtype(TfType{number}) != type) ++number;
  return {TfType{number}};
}

// A value for every attribute that some op requires. Ops ignore those that they do not have.
Attrs required_attrs(std::string_view op, DType type) {
  const size_t rank = op.find("3D") != std::string_view::npos ? 5 : 4;
  Attrs attrs = {{"padding", text("SAME")},
                 {"equation", text("ab,bc->ac")},
                 {"variance_epsilon", {1.0F}},
                 {"scale_after_normalization", {true}},
                 {"shape", {TfShape{std::vector<int64_t>{1}}}}};
  for (const char* name : {"strides", "ksize", "ksizes", "rates"}) attrs[name] = ones(rank);
  for (const char* name : {"num", "num_split", "num_partitions", "block_size", "seq_dim", "k",
                           "window_size", "stride", "num_buckets"}) {
    attrs[name] = number(2);
  }
  for (const char* name : {"T", "dtype", "element_dtype", "type"}) attrs[name] = type_attr(type);
  attrs["key"] = ones(2);
  for (const char* name :
       {"concat_dim", "top_paths", "beam_width", "OUTPUT_RAGGED_RANK", "output_ragged_rank"}) {
    attrs[name] = number(1);
  }
  attrs["Tvalues"] = type_attr(type);
  attrs["batched_input"] = {true};
  attrs["output_types"] = {TfList{type_attr(type)}};
  attrs["row_partition_types"] = {TfList(2, text("ROW_SPLITS"))};
  if (op == "Dequantize") attrs.erase("dtype");
  if (op.starts_with("Quantize") || op == "Requantize") attrs["out_type"] = type_attr(DType::u8);
  return attrs;
}

std::vector<Attrs> variations() {
  return {{},
          {{"data_format", text("NCHW")}},
          {{"data_format", text("NCDHW")}},
          {{"data_format", text("CHANNELS_FIRST")}},
          {{"dtype", type_attr(DType::i32)}},
          {{"seed", number(1)}},
          {{"encoding", text("utf-8")}},
          {{"is_training", {false}}},
          {{"exponential_avg_factor", {0.5F}}},
          {{"incompatible_shape_error", {false}}},
          {{"fast", {false}}},
          {{"adjoint_b", {true}}},
          {{"squeeze_dims", ones(1)}},
          {{"desired_channels", number(1)}, {"desired_samples", number(1)}}};
}

// A letter for each input, with ? only where one type serves all such inputs.
std::string letters_of(const Converter& rule) {
  if (rule.op == "BoostedTreesBucketize") return "ff";
  if (rule.op == "QuantizedConcat") return "nTff";
  if (rule.op == "SparseConcat") return "nTn";
  if (rule.op == "RaggedTensorToTensor") return "nTTnn";
  if (rule.op.ends_with("DynamicStitch")) return "nT";
  std::string letters(rule.inputs.letters());
  if (const size_t star = letters.find('*'); star != std::string::npos) {
    letters[star] = letters[star - 1];
  }
  return letters;
}

DType type_for(char letter, DType common, DType any) {
  static const std::map<char, DType> fixed = {{'n', DType::i32},
                                              {'f', DType::f32},
                                              {'b', DType::boolean},
                                              {'t', DType::string},
                                              {'L', DType::list}};
  if (letter == '?') return any;
  return letter == 'T' ? common : fixed.at(letter);
}

std::optional<Graph> import_sample(const Converter& rule, const TfNode& node, DType type,
                                   DType any) {
  Graph graph;
  for (const char letter : letters_of(rule)) {
    graph.main.params.push_back(graph.add_value(type_for(letter, type, any)));
  }
  try {
    TfOp op({graph, graph.main.nodes, {node.name, node.op}}, node, graph.main.params,
            check_signature(rule, graph, graph.main.params), rule.target_op());
    rule.import(op);
  } catch (const Error&) {
    return std::nullopt;  // the op takes no such attributes or types
  }
  return graph;
}

std::vector<std::string> parts_of_variable_op(std::string_view op) {
  std::vector<std::string> parts = {"ReadVariable"};
  const size_t scatter = op.find("Scatter");
  if (scatter != std::string_view::npos) {
    std::string_view combine = op.substr(scatter + std::string_view("Scatter").size());
    if (combine.starts_with("Nd")) {
      combine.remove_prefix(2);
    } else {
      parts.emplace_back("ExpandDims");
    }
    parts.push_back("TensorScatter" + std::string(combine));
  }
  if (op.starts_with("AssignAdd")) parts.emplace_back("AddV2");
  if (op.starts_with("AssignSub")) parts.emplace_back("Sub");
  if (op.ends_with("SliceAssign")) parts.emplace_back("TensorStridedSliceUpdate");
  if (op == "ResourceGather") parts.emplace_back("GatherV2");
  if (op == "ResourceGatherNd") parts.emplace_back("GatherNd");
  if (op == "VariableShape") parts.emplace_back("Shape");
  if (scatter != std::string_view::npos || op.find("Assign") != std::string_view::npos) {
    parts.emplace_back("AssignVariable");
  }
  return parts;
}

// For tables of numbers and of strings. What fills a fixed table or counts it is folded.
std::vector<std::string> parts_of_table_op(std::string_view op) {
  std::vector<std::string> parts = {"TableLookup.any", "TableLookup.string"};
  if (op.starts_with("LookupTableFind")) {
    parts.insert(parts.end(), {"TablePick.any", "TablePick.string"});
  } else if (op.starts_with("LookupTableInsert") || op.starts_with("LookupTableRemove")) {
    parts.insert(
        parts.end(),
        {"TableIndex.any", "TableIndex.string", "ReadVariable", "AssignVariable", "Reshape",
         "Concat", "Unique", "Gather", "Less.i32", "Where", "Shape", "StringPositions", "StringIds",
         "StringTake", "TableInsert.any", "TableInsert.string", "TableRemove.any"});
  } else {
    parts.clear();
  }
  return parts;
}

// For features of every kind.
std::vector<std::string> parts_of_cross(std::string_view op) {
  std::vector<std::string> parts = {"IndicesToSplits", "CrossRows",  "SplitsToIndices",
                                    "EnsureShape",     "Shape",      "Reshape",
                                    "Gather",          "Range.i64",  "Add.i64",
                                    "Mul.i64",         "StringTake", "StringPositions"};
  if (op != "SparseCrossV2") parts.insert(parts.end(), {"FarmHash", "HashAfter", "HashBucket"});
  if (op == "SparseCrossHashed") {
    parts.insert(parts.end(), {"SipHash", "CastTo_i32.i64"});
  } else {
    parts.insert(parts.end(), {"AsString.i64", "StringJoin"});
  }
  return parts;
}

// For features of every kind and type.
std::vector<std::string> parts_of_example_parser(std::string_view op) {
  std::vector<std::string> parts = {
      "FindFeatures", "EnsureShape",  "RaggedTensorToSparse", "RaggedTensorToTensor", "Reshape",
      "Gather",       "StridedSlice", "CastTo_i32.i64",       "StringPositions",      "StringTake"};
  for (const std::string type : {".f32", ".i64", ".string"}) {
    parts.insert(parts.end(), {"FeatureValues" + type, "DenseFeature" + type});
  }
  if (op.find("Sequence") != std::string_view::npos) {
    parts.insert(parts.end(), {"FeatureSteps", "Sub.i64"});
  }
  return parts;
}

}  // namespace

std::vector<Graph> sample_graphs(std::string_view op, DType type) {
  std::vector<Graph> graphs;
  const Converter* rule = find_converter(op);
  if (rule == nullptr) return graphs;
  for (Attrs attrs : variations()) {
    attrs.merge(required_attrs(op, type));
    const TfNode node = {"sample", std::string(op), {}, attrs};
    for (const DType any : {type, DType::i32, DType::u64}) {
      std::optional<Graph> graph = import_sample(*rule, node, type, any);
      if (!graph) continue;
      graphs.push_back(std::move(*graph));
      break;
    }
  }
  return graphs;
}

std::vector<std::string> parts_of(std::string_view op) {
  const std::vector<std::string> branches = {"Case", "Truth", "CastTo_i32.boolean"};
  const std::vector<std::string> loops = {"While", "Truth"};
  if (op.starts_with("LookupTable")) return parts_of_table_op(op);
  if (op.starts_with("SparseCross") || op == "RaggedCross") return parts_of_cross(op);
  if (op.starts_with("Parse") && find_converter(op) != nullptr) return parts_of_example_parser(op);
  const std::map<std::string_view, std::vector<std::string>> by_op = {
      {"AsString", {"AsString.i64"}},
      {"CheckNumerics", {"CheckFinite"}},
      {"CheckNumericsV2", {"CheckFinite"}},
      {"Const", {"Fill"}},
      {"DecodeCSV", {"StringToNumber.i32", "StringToNumber.i64"}},
      {"DecodePaddedRaw", {"DecodeRaw"}},
      {"Enter", loops},
      {"Exit", loops},
      {"ExtractJpegShape",
       {"LessEqual.i32", "LogicalAnd", "LogicalNot", "LogicalOr", "SelectV2", "TruncateDiv.i32"}},
      {"FusedPadConv2D", {"MirrorPad", "Conv2D"}},
      {"FusedResizeAndPadConv2D", {"ResizeBilinear", "MirrorPad", "Conv2D"}},
      {"HostConst", {"Fill"}},
      {"If", branches},
      {"LoopCond", loops},
      {"MaxPoolGradGradV2", {"MaxPoolGradGrad"}},
      {"MaxPoolGradV2", {"MaxPoolGrad"}},
      {"Merge", branches},
      {"NextIteration", loops},
      {"RegexSplitWithOffsets", {"RegexSplit"}},
      {"RngReadAndSkip",
       {"ReadVariable", "AssignVariable", "Bitcast", "Unpack", "Pack", "Add.u64", "Mul.u64",
        "Less.u64", "CastTo_u64.boolean", "CastTo_u64.i32", "CastTo_u64.i64"}},
      {"StatelessCase", {"Case"}},
      {"StatelessIf", branches},
      {"StatelessWhile", loops},
      {"StringFormat",
       {"TensorSummary", "TensorSummary.i64", "TensorSummary.string", "StringJoin"}},
      {"Switch", branches},
      {"ToBool", {"Truth", "CastTo_boolean"}},
      {"While", loops},
      {"WordpieceTokenizeWithOffsets", {"Wordpiece", "Size", "Reshape", "Slice", "Sub.i64"}},
      {"_FusedConv2D", {"Conv2D", "BiasAdd"}},
      {"_FusedDepthwiseConv2dNative", {"DepthwiseConv2dNative", "BiasAdd"}},
      {"_FusedMatMul", {"MatMul", "BiasAdd"}},
      {"_SwitchN", {"Case"}},
      {"_UnaryOpsComposition", {"Formula"}}};
  if (op == "RngSkip") return parts_of("RngReadAndSkip");
  if (const std::string_view sampler = stateless_sampler_of(op); !sampler.empty()) {
    std::vector<std::string> parts = parts_of("RngReadAndSkip");
    parts.insert(parts.end(), {std::string(sampler), "Slice", "Prod.i32", "Prod.i64"});
    return parts;
  }
  const auto found = by_op.find(op.starts_with("Ref") ? op.substr(3) : op);
  if (found != by_op.end()) return found->second;
  const auto families = supported_ops();
  const bool is_of_variable = families.contains(op) && families.at(op) == "variable";
  return is_of_variable ? parts_of_variable_op(op) : std::vector<std::string>();
}

}  // namespace forge::tensorflow
