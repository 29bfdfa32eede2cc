#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/builder.h"
#include "import/tflite/format/model.h"

namespace forge::tflite {

// One operator of a .tflite file while it is turned into forge's nodes. A getter refuses the op if
// it lacks what is asked for. Each input's Value has its tensor's quantization, and the importer
// gives the outputs theirs.
class LiteOp : public GraphBuilder {
 public:
  LiteOp(GraphBuilder& out, const Model& model, const Subgraph& subgraph, const Operator& source,
         std::vector<std::optional<ValueId>> inputs, Op target, bool signs_bytes)
      : GraphBuilder(out),
        values_(out.graph()),
        model_(model),
        subgraph_(subgraph),
        source_(source),
        inputs_(std::move(inputs)),
        target_(target),
        signs_bytes_(signs_bytes) {}

  const Operator& source() const { return source_; }
  const std::string& name() const { return source_.name; }
  const Model& model() const { return model_; }
  // The op that the Converter names.
  Op target() const { return target_; }

  // With the absent ones.
  size_t input_count() const { return inputs_.size(); }
  bool has_input(size_t i) const { return i < inputs_.size() && inputs_[i]; }
  // For a variable tensor, its present value.
  ValueId input(size_t i) const;
  std::optional<ValueId> optional_input(size_t i) const {
    return has_input(i) ? inputs_[i] : std::nullopt;
  }
  // At least one, and none may be absent.
  std::vector<ValueId> inputs() const;
  // Of input 0.
  DType type() const { return dtype(input(0)); }
  // The inferred shape of an input that must have that rank. Its sizes may be free.
  Shape input_shape(size_t i, int rank) const;
  int input_rank(size_t i) const;
  // Of an input that must be a constant.
  const Array& constant_input(size_t i) const;

  // What the file declares.
  size_t output_count() const { return source_.outputs.size(); }
  const Tensor& input_tensor(size_t i) const;
  const Tensor& output_tensor(size_t i = 0) const;
  const Tensor& intermediate(size_t i) const;
  // int8 in place of uint8, if the op is given signed bytes: see unsigned_bytes.h.
  DType output_type(size_t i = 0) const {
    const DType declared = output_tensor(i).dtype;
    return signs_bytes_ && declared == DType::u8 ? DType::i8 : declared;
  }

  // As in option(Conv2DOptions::kStrideW).
  template <typename T>
  T option(const Option<T>& wanted) const {
    return source_.option(wanted);
  }

  // They must have the declared types.
  void set_output(ValueId value) { outputs_ = {value}; }
  void set_outputs(std::vector<ValueId> values) { outputs_ = std::move(values); }
  const std::vector<ValueId>& outputs() const { return outputs_; }

  // Emits target() for type() on all the inputs, and makes its results the outputs.
  void lower(Params params = {}) { lower_for(type(), inputs(), std::move(params)); }
  void lower_for(DType type, std::vector<ValueId> inputs, Params params = {});

  // Gives input i, a variable tensor, its value for later ops and runs.
  void assign(size_t i, ValueId value);
  const std::map<int32_t, ValueId>& assignments() const { return assignments_; }

  // Gives up on this op. The importer adds its name, and goes on with the others.
  [[noreturn]] void refuse(std::string message, std::string hint = {}) const;

  // Shown only if the op is still needed once branches are folded.
  void warn(std::string message) { warning_ = std::move(message); }
  const std::string& warning() const { return warning_; }

 private:
  const Tensor& tensor_at(const std::vector<int32_t>& indices, size_t i,
                          std::string_view kind) const;

  const Graph& values_;
  const Model& model_;
  const Subgraph& subgraph_;
  const Operator& source_;
  std::vector<std::optional<ValueId>> inputs_;
  Op target_;
  bool signs_bytes_;
  std::vector<ValueId> outputs_;
  std::map<int32_t, ValueId> assignments_;  // by tensor
  std::string warning_;
};

// How one of LiteRT's ops is imported.
struct Converter {
  std::string_view op;  // the builtin's name, or the custom op's
  void (*import)(LiteOp&);
  Op target = Op::unsupported;
  // It serves quantized tensors too, as an op that only moves elements does.
  bool takes_quantized = false;
};

constexpr bool kAlsoQuantized = true;

// The import of an op with no options, whose inputs and outputs are those of its target.
inline void direct(LiteOp& op) {
  op.lower();
}

}  // namespace forge::tflite
