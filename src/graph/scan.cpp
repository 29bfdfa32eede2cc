#include "graph/scan.h"

#include "graph/control_flow.h"

namespace forge {

ValueId emit_scan(GraphBuilder& out, const std::vector<ValueId>& sequences,
                  std::vector<ValueId>& states, const ScanStep& step) {
  const ValueId zero = out.scalar(DType::i32, 0);
  const ValueId any_shape = out.scalar(DType::i32, -1);
  const ValueId sizes = out.emit_as(DType::i32, Op::Shape, {sequences.at(0)});
  const ValueId timesteps = out.emit(Op::Gather, {sizes, zero, zero});

  // The loop's variables are the timestep, the outputs so far, and the states.
  std::vector<ValueId> first = {zero,
                                out.emit_as(DType::list, Op::ListReserve, {any_shape, timesteps})};
  first.insert(first.end(), states.begin(), states.end());
  WhileBuilder loop(out, first);
  const ValueId goes_on = loop.condition().emit_as(DType::boolean, Op::Less,
                                                   {loop.condition_variables()[0], timesteps});

  GraphBuilder body = loop.body();
  const std::vector<ValueId>& now = loop.body_variables();
  std::vector<ValueId> items;
  items.reserve(sequences.size());
  for (const ValueId sequence : sequences)
    items.push_back(body.emit(Op::Gather, {sequence, now[0], zero}));
  states.assign(now.begin() + 2, now.end());
  const ValueId output = step(body, items, states);
  std::vector<ValueId> next = {body.emit(Op::Add, {now[0], body.scalar(DType::i32, 1)}),
                               body.emit(Op::ListSet, {now[1], now[0], output, zero})};
  next.insert(next.end(), states.begin(), states.end());

  const std::vector<ValueId> last = loop.finish(goes_on, std::move(next));
  states.assign(last.begin() + 2, last.end());
  return out.emit_as(out.dtype(output), Op::ListStack, {last[1], any_shape});
}

}  // namespace forge
