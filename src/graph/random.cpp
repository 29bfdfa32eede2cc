#include "graph/random.h"

#include "runtime/params/variable_params.h"

namespace forge {

ValueId emit_draw(GraphBuilder& out, int64_t seed, int64_t stream, const Sampler& sample,
                  const CounterStep& advance) {
  if (seed == 0 && stream == 0) {
    const std::vector<ValueId> state =
        out.emit_node(Op::RandomSeed, DType::u64, {}, {DType::u64, DType::u64});
    return sample(state[0], state[1]);
  }
  const rt::VariableParams variable{static_cast<int32_t>(out.graph().variables.size())};
  out.graph().variables.push_back(out.constant(Array::of<int64_t>(DType::u64, {2}, {0, stream})));
  const ValueId counter =
      out.emit_node(Op::ReadVariable, DType::u64, {}, {DType::u64}, variable)[0];
  const ValueId drawn = sample(out.constant(Array::of<int64_t>(DType::u64, {1}, {seed})), counter);
  out.emit_node(Op::AssignVariable, DType::u64, {advance(counter, drawn)}, {}, variable);
  return drawn;
}

}  // namespace forge
