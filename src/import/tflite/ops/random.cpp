// Random ops, which give LiteRT's numbers for equal seeds.

#include <span>

#include "graph/random.h"
#include "import/tflite/convert/operands.h"
#include "runtime/params/array_params.h"
#include "runtime/params/random_params.h"

namespace forge::tflite {
namespace {

ValueId philox_algorithm(LiteOp& op) {
  return op.scalar(DType::i32, rt::kPhiloxAlgorithm);
}

// Moves a counter on by the blocks of four words that the elements took.
ValueId after_blocks(LiteOp& op, ValueId counter, ValueId drawn) {
  const ValueId count = op.emit_as(DType::i64, Op::Size, {drawn});
  const ValueId blocks = op.emit(Op::FloorDiv, {op.emit(Op::Add, {count, op.scalar(DType::i64, 3)}),
                                                op.scalar(DType::i64, 4)});
  const ValueId step = op.emit(Op::Pack, {blocks, op.scalar(DType::i64, 0)});
  return op.emit(Op::Add, {counter, op.cast(step, DType::u64)});
}

void seeded_draw(LiteOp& op) {
  const bool is_multinomial = op.target() == Op::Multinomial;
  const auto sample = [&](ValueId key, ValueId counter) {
    std::vector<ValueId> inputs = {op.input(0), key, counter, philox_algorithm(op)};
    if (is_multinomial) inputs.push_back(op.input(1));
    op.lower_for(DType::f32, inputs);
    return op.outputs()[0];
  };
  const auto advance = [&](ValueId counter, ValueId drawn) {
    if (!is_multinomial) return after_blocks(op, counter, drawn);
    return op.emit(Op::RandomAdvance, {counter, drawn},
                   rt::RandomAdvanceParams{rt::RandomUse::multinomial});
  };
  emit_draw(op, op.option(RandomOptions::kSeed), op.option(RandomOptions::kSeed2), sample, advance);
}

std::vector<ValueId> halves_of(LiteOp& op, ValueId pairs) {
  return op.emit_node(Op::Unpack, DType::u32, {op.emit_as(DType::u32, Op::Bitcast, {pairs})},
                      {DType::u32, DType::u32}, rt::NewAxisParams{-1});
}

// Threefry 2x32 with 20 rounds, by Salmon, Moraes, Dror and Shaw: two words for each counter.
ValueId threefry(LiteOp& op, ValueId key, ValueId counters) {
  constexpr int kRotations[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
  const auto word = [&](double value) { return op.scalar(DType::u32, value); };
  const auto add = [&](ValueId a, ValueId b) { return op.emit(Op::Add, {a, b}); };
  const auto mix = [&](ValueId a, ValueId b) { return op.emit(Op::BitwiseXor, {a, b}); };
  std::vector<ValueId> keys = halves_of(op, key);
  keys.push_back(mix(mix(keys[0], keys[1]), word(0x1bd11bda)));

  std::vector<ValueId> x = halves_of(op, counters);
  for (int group = 0; group <= 5; ++group) {
    x = {add(x[0], keys[group % 3]), add(x[1], add(keys[(group + 1) % 3], word(group)))};
    if (group == 5) break;
    for (const int bits : kRotations[group % 2]) {
      const ValueId high = op.emit(Op::LeftShift, {x[1], word(bits)});
      const ValueId rotated = mix(high, op.emit(Op::RightShift, {x[1], word(32 - bits)}));
      x[0] = add(x[0], x[1]);
      x[1] = mix(rotated, x[0]);
    }
  }
  return op.reshape(op.emit(Op::Pack, x, rt::NewAxisParams{-1}), {-1});
}

// Its state is a key and a counter, whose high half is the key again unless the state has a third
// element.
void rng_bit_generator(LiteOp& op) {
  constexpr int8_t kThreefry = 2;
  const Dim state_size = op.input_shape(0, 1)[0];
  const std::optional<Shape>& shape = op.output_tensor(1).shape;
  const auto words_per_element = static_cast<Dim>(rt::element_size(op.output_type(1)) / 4);
  if (op.type() != DType::u64 || (state_size != 2 && state_size != 3))
    op.refuse("its state must be 2 or 3 of uint64");
  if (!shape || !shape->is_known() || shape->count() > INT32_MAX / 4 || words_per_element == 0) {
    op.refuse("its result must have a fixed shape, and elements of 32 or 64 bits");
  }
  std::vector<ValueId> state =
      op.emit_node(Op::Unpack, DType::u64, {op.input(0)}, std::vector(state_size, DType::u64));
  const Dim count = shape->count() * words_per_element;
  const bool is_threefry = op.option(StablehloRngBitGeneratorOptions::kAlgorithm) == kThreefry;
  const Dim blocks = is_threefry ? (count + 1) / 2 : (count + 3) / 4;
  const ValueId block_count = op.scalar(DType::i64, static_cast<double>(blocks));

  ValueId words = 0;
  if (is_threefry) {
    const ValueId steps =
        op.emit(Op::Range, {op.scalar(DType::i64, 0), block_count, op.scalar(DType::i64, 1)});
    words = threefry(op, state[0], op.emit(Op::Add, {state[1], op.cast(steps, DType::u64)}));
    words = op.emit(Op::Slice, {words, op.ints({0}), op.ints({count})});
  } else {
    const ValueId counter = op.emit(Op::Pack, {state[1], state[state_size == 3 ? 2 : 0]});
    words =
        op.emit_node(Op::RandomBits, DType::u32,
                     {op.ints({count}), state[0], counter, philox_algorithm(op)}, {DType::u32})[0];
  }
  if (words_per_element == 2) words = op.reshape(words, {-1, 2});
  const ValueId elements = op.emit_as(op.output_type(1), Op::Bitcast, {words});
  state[1] = op.emit(Op::Add, {state[1], op.cast(block_count, DType::u64)});
  op.set_outputs({op.emit(Op::Pack, state), op.reshape(elements, {shape->begin(), shape->end()})});
}

constexpr Converter kRandomConverters[] = {
    {"MULTINOMIAL", seeded_draw, Op::Multinomial},
    {"RANDOM_STANDARD_NORMAL", seeded_draw, Op::RandomNormal},
    {"RANDOM_UNIFORM", seeded_draw, Op::RandomUniform},
    {"STABLEHLO_RNG_BIT_GENERATOR", rng_bit_generator},
};

}  // namespace

std::span<const Converter> random_ops() {
  return kRandomConverters;
}

}  // namespace forge::tflite
