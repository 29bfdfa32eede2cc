#include "inspect/step_cost.h"

#include <algorithm>

#include "graph/op.h"

namespace forge::inspect {
namespace {

double bytes_of(const rt::Tensor& tensor) {
  return tensor.dtype == rt::DType::list ? 0 : static_cast<double>(tensor.bytes);
}

double bytes_moved(Op op, const rt::Kernel& kernel, rt::Context& step) {
  const bool only_passes_on = is_one_of(op, {Op::While, Op::Case, Op::ListGet});
  if (kernel.run == nullptr || has_trait(op, rt::kShapeOnly) || only_passes_on) return 0;
  double written = 0;
  for (int i = 0; i < step.output_count(); ++i) written += bytes_of(step.output(i));
  // A slice or a gather reads no more than it writes.
  const bool picks =
      has_trait(op, rt::kRearranges) || is_one_of(op, {Op::GatherNd, Op::CompactGather});
  double read = 0;
  for (int i = 0; i < step.input_count(); ++i) read += bytes_of(step.input(i));
  return written + (picks ? std::min(read, written) : read);
}

}  // namespace

StepCost cost_of(std::string_view name, const rt::Kernel& kernel, rt::Context& step) {
  const Op op = find_op(name.substr(0, name.find('.'))).value();
  const auto macs = op_info(op).macs;
  return {macs != nullptr ? macs(step) : 0, bytes_moved(op, kernel, step)};
}

}  // namespace forge::inspect
