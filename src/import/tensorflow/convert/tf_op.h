#pragma once

#include <span>
#include <string_view>

#include "graph/builder.h"
#include "import/tensorflow/format/tf_graph.h"

namespace forge::tensorflow {

// One TensorFlow node while it is turned into forge's nodes. Real files leave default attributes
// out, so each getter takes TensorFlow's default; without one, the attribute is required.
class TfOp : public GraphBuilder {
 public:
  TfOp(const GraphBuilder& out, const TfNode& node, std::vector<ValueId> inputs, DType type,
       Op target)
      : GraphBuilder(out), node_(node), inputs_(std::move(inputs)), type_(type), target_(target) {}

  const TfNode& node() const { return node_; }
  // The type of the signature's T inputs, or else of input 0.
  DType type() const { return type_; }
  // The op that the Converter names, or else the one with TensorFlow's name.
  Op target() const { return target_; }

  ValueId input(size_t i) const { return inputs_.at(i); }
  const std::vector<ValueId>& inputs() const { return inputs_; }

  bool has(std::string_view name) const;
  int64_t integer(std::string_view name, std::optional<int64_t> fallback = {}) const;
  // As integer(), for a field of a kernel's attribute struct.
  int32_t int32(std::string_view name, std::optional<int32_t> fallback = {}) const;
  float real(std::string_view name, std::optional<float> fallback = {}) const;
  bool flag(std::string_view name, std::optional<bool> fallback = {}) const;
  std::string text(std::string_view name, std::optional<std::string> fallback = {}) const;
  // The place of a string attribute among `choices`. The first is the default.
  int choice(std::string_view name, std::initializer_list<std::string_view> choices) const;
  DType type_attr(std::string_view name, std::optional<DType> fallback = {}) const;
  // As type_attr(), for an attribute that must be int32 or int64.
  DType index_type_attr(std::string_view name, DType fallback) const;
  // These give an empty list for a missing attribute.
  std::vector<int64_t> integers(std::string_view name) const;
  std::vector<float> reals(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;
  std::string function(std::string_view name) const;
  std::vector<std::string> functions(std::string_view name) const;
  // Null when the attribute is missing.
  template <typename Kind>
  const Kind* find(std::string_view name) const {
    if (!has(name)) return nullptr;
    const Kind* value = std::get_if<Kind>(&node_.attrs.find(name)->second.value);
    if (value == nullptr) refuse_attr(name, "has the wrong kind of value");
    return value;
  }

  void set_output(ValueId value) { outputs_ = {value}; }
  void set_outputs(std::vector<ValueId> values) { outputs_ = std::move(values); }
  const std::vector<ValueId>& outputs() const { return outputs_; }

  // Emits target() for type() on all the inputs, and makes its results this node's outputs.
  void lower(Params params = {}) { lower_to({type_}, std::move(params)); }
  void lower_to(const std::vector<DType>& output_types, Params params = {});

  // Gives up on this node. The importer adds its name, and goes on with the others.
  [[noreturn]] void refuse(std::string message, std::string hint = {}) const;
  // Shown only if the node is still needed once branches are folded.
  void warn(std::string message) { warning_ = std::move(message); }
  const std::string& warning() const { return warning_; }

 private:
  [[noreturn]] void refuse_attr(std::string_view name, std::string_view reason) const;
  template <typename Kind>
  Kind get(std::string_view name, std::optional<Kind> fallback) const;
  template <typename Kind>
  std::vector<Kind> list(std::string_view name) const;

  const TfNode& node_;
  std::vector<ValueId> inputs_;
  DType type_;
  Op target_;
  std::vector<ValueId> outputs_;
  std::string warning_;
};

// How one of TensorFlow's ops is imported.
struct Converter {
  std::string_view op;  // TensorFlow's name
  // The types of its inputs, in the words of runtime/signature.h. The importer checks them.
  struct Inputs {
    consteval Inputs(const char* text) : code(rt::encode_signature(text)) {}
    std::string_view letters() const { return {code.letters, code.length}; }
    rt::SignatureCode code;
  } inputs;
  void (*import)(TfOp&);
  std::optional<Op> target = {};

  Op target_op() const { return target ? *target : find_op(op).value_or(Op::unsupported); }
};

// The import of an op with no attributes and one output, of type T.
inline void direct(TfOp& op) {
  op.lower();
}

}  // namespace forge::tensorflow
