// tf.random.Generator, whose variable holds Philox's counter in two words, and then its key.

#include "import/tensorflow/convert/importer.h"
#include "runtime/params/array_params.h"
#include "runtime/params/random_params.h"

namespace forge::tensorflow {
namespace {

// TensorFlow leaves this many counter values for each number that is drawn.
constexpr int kCountsPerDraw = 256;
// On a CPU, this algorithm is Philox too.
constexpr int kAutoSelect = 3;

void import_read_and_skip(Importer& importer, TfOp& op) {
  const std::optional<Array>& algorithm = op.graph()[op.input(1)].constant;
  const bool is_known = algorithm && is_index(algorithm->dtype()) && algorithm->count() == 1;
  const int64_t number = is_known ? algorithm->integers()[0] : 0;
  if (number != rt::kPhiloxAlgorithm && number != kAutoSelect) {
    op.refuse("the generator's algorithm must be Philox", "make it with alg='philox'");
  }
  const auto part = [&](const char* name, std::vector<ValueId> inputs) {
    return importer.import_part(op, {op.node().name, name, {}, {}}, std::move(inputs));
  };
  const ValueId state = part("ReadVariableOp", {op.input(0)});
  const ValueId draws = importer.as_tensor(op, op.input(2));
  if (importer.is_unsupported(state) || importer.is_unsupported(draws)) {
    op.set_output(op.emit_unsupported({state, draws}, {.problem = {}, .has_effect = true}));
    return;
  }
  const std::vector<ValueId> words =
      op.emit_node(Op::Unpack, DType::u64, {op.emit_as(DType::u64, Op::Bitcast, {state})},
                   std::vector(3, DType::u64), rt::NewAxisParams{0});
  const ValueId step =
      op.emit(Op::Mul, {op.cast(draws, DType::u64), op.scalar(DType::u64, kCountsPerDraw)});
  const ValueId low = op.emit(Op::Add, {words[0], step});
  const ValueId carry = op.cast(op.emit_as(DType::boolean, Op::Less, {low, words[0]}), DType::u64);
  const ValueId next =
      op.emit(Op::Pack, {low, op.emit(Op::Add, {words[1], carry}), words[2]}, rt::NewAxisParams{0});
  part("AssignVariableOp", {op.input(0), op.emit_as(DType::i64, Op::Bitcast, {next})});
  op.set_output(state);
}

constexpr StructuralRule kGeneratorRules[] = {
    {"RngReadAndSkip", 3, import_read_and_skip},
};

}  // namespace

std::span<const StructuralRule> generator_rules() {
  return kGeneratorRules;
}

}  // namespace forge::tensorflow
