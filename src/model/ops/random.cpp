// Random ops. A sampler's kernel takes a key and a counter, and its kinds of op differ only in
// where those come from: the session, a variable, a seed, or inputs of their own.
#include "model/op.h"
#include "runtime/kernels/random_params.h"
#include "runtime/kernels/variable_params.h"

namespace forge::model {
namespace {

using rt::RandomUse;

ValueId philox(Op& op) {
  return op.scalar(DType::i32, rt::kPhiloxAlgorithm);
}

// The inputs are the shape or tensor, the key, the counter, the algorithm, and the sampler's own.
ValueId sample(Op& op, const std::vector<ValueId>& inputs) {
  const std::string kernel = op.kernel();
  if (kernel == "RandomShuffle") return op.emit(kernel, inputs);
  if (kernel == "Multinomial") {
    return op.emit_as(op.index_type_attr("output_dtype", DType::i64), kernel, inputs);
  }
  const DType usual = kernel == "RandomBits" ? DType::u64 : DType::f32;
  const DType type = kernel == "RandomIntegers" ? op.type() : op.type_attr("dtype", usual);
  return op.emit_node(kernel, type, inputs, {type})[0];
}

// Puts a generator after the first of the inputs.
std::vector<ValueId> with_generator(Op& op, std::vector<ValueId> inputs, ValueId key,
                                    ValueId counter) {
  inputs.insert(inputs.begin() + 1, {key, counter, philox(op)});
  return inputs;
}

ValueId words(Op& op, const std::vector<int64_t>& elements) {
  return op.constant(Array::of(DType::u64, {static_cast<Dim>(elements.size())}, elements));
}

template <RandomUse kUse>
void stateful(Op& op) {
  const int64_t key = op.integer("seed", 0);
  const int64_t stream = op.integer("seed2", 0);
  if (key == 0 && stream == 0) {
    const std::vector<ValueId> state =
        op.emit_node("RandomSeed", DType::u64, {}, {DType::u64, DType::u64});
    op.set_output(sample(op, with_generator(op, op.inputs(), state[0], state[1])));
    return;
  }
  const rt::VariableParams variable{static_cast<int32_t>(op.graph().variables.size())};
  op.graph().variables.push_back(words(op, {0, stream}));

  const ValueId counter = op.emit_node("ReadVariable", DType::u64, {}, {DType::u64}, variable)[0];
  const ValueId drawn = sample(op, with_generator(op, op.inputs(), words(op, {key}), counter));
  const ValueId next = op.emit("RandomAdvance", {counter, drawn}, rt::RandomAdvanceParams{kUse});
  op.emit_node("AssignVariable", DType::u64, {next}, {}, variable);
  op.set_output(drawn);
}

std::vector<ValueId> key_and_counter(Op& op, ValueId seed) {
  return op.emit_node("RandomKeyCounter", DType::i64, {op.cast(seed, DType::i64)},
                      {DType::u64, DType::u64});
}

template <int kSeedInput>
void seeded(Op& op) {
  const std::vector<ValueId> state = key_and_counter(op, op.input(kSeedInput));
  std::vector<ValueId> inputs = op.inputs();
  inputs.erase(inputs.begin() + kSeedInput);
  op.set_output(sample(op, with_generator(op, inputs, state[0], state[1])));
}

void keyed(Op& op) {
  if (op.dtype(op.input(1)) != DType::u64 || op.dtype(op.input(2)) != DType::u64) {
    op.refuse("its key and counter must be uint64");
  }
  op.set_output(sample(op, op.inputs()));
}

void get_key_counter(Op& op) {
  op.set_outputs(key_and_counter(op, op.input(0)));
}

void get_key_counter_algorithm(Op& op) {
  std::vector<ValueId> outputs = key_and_counter(op, op.input(0));
  outputs.push_back(philox(op));
  op.set_outputs(outputs);
}

void get_algorithm(Op& op) {
  op.set_output(philox(op));
}

constexpr OpRule kRules[] = {
    {"RandomUniform", "I", stateful<RandomUse::elements>},
    {"RandomUniformInt", "ITT", stateful<RandomUse::elements>, "RandomIntegers"},
    {"RandomStandardNormal", "I", stateful<RandomUse::elements>, "RandomNormal"},
    {"TruncatedNormal", "I", stateful<RandomUse::elements>},
    {"Multinomial", "TI", stateful<RandomUse::multinomial>},
    {"RandomShuffle", "T", stateful<RandomUse::shuffle>},
    {"StatelessRandomUniform", "II", seeded<1>, "RandomUniform"},
    {"StatelessRandomUniformInt", "IITT", seeded<1>, "RandomIntegers"},
    {"StatelessRandomUniformFullInt", "II", seeded<1>, "RandomBits"},
    {"StatelessRandomNormal", "II", seeded<1>, "RandomNormal"},
    {"StatelessTruncatedNormal", "II", seeded<1>, "TruncatedNormal"},
    {"StatelessMultinomial", "TII", seeded<2>, "Multinomial"},
    {"StatelessRandomUniformV2", "IAAI", keyed, "RandomUniform"},
    {"StatelessRandomUniformIntV2", "IAAITT", keyed, "RandomIntegers"},
    {"StatelessRandomUniformFullIntV2", "IAAI", keyed, "RandomBits"},
    {"StatelessRandomNormalV2", "IAAI", keyed, "RandomNormal"},
    {"StatelessTruncatedNormalV2", "IAAI", keyed, "TruncatedNormal"},
    {"StatelessShuffle", "TAAI", keyed, "RandomShuffle"},
    {"StatelessRandomGetKeyCounter", "I", get_key_counter},
    {"StatelessRandomGetKeyCounterAlg", "I", get_key_counter_algorithm},
    {"StatelessRandomGetAlg", "", get_algorithm},
};

}  // namespace

std::span<const OpRule> random_ops() {
  return kRules;
}

}  // namespace forge::model
