// Kernels that judge a row of scores for each example against its class number.

#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"

namespace forge::rt {
namespace {

Status per_example_shape(Context& c) {
  FORGE_TRY(c.require_rank(c.input(0), 2, "the scores"));
  const Shape examples{c.input(0).shape[0]};
  FORGE_TRY(require_shape(c, c.input(1), examples, "the labels"));
  c.output(0).shape = examples;
  return Status::ok;
}

// False when the label is out of range, or any score is not finite.
bool is_in_top_k(const float* scores, Dim classes, Dim label, Dim k) {
  if (label < 0 || label >= classes) return false;
  Dim better = 0;
  for (Dim i = 0; i < classes; ++i) {
    if (!std::isfinite(scores[i])) return false;
    if (scores[i] > scores[label]) ++better;
  }
  return better < k;
}

Status in_top_k(Context& c) {
  const Dim classes = c.input(0).shape[1];
  for (Dim row = 0; row < c.input(0).shape[0]; ++row) {
    c.output(0).as<bool>()[row] = is_in_top_k(c.input(0).as<float>() + row * classes, classes,
                                              c.input(1).index(row), c.input(2).index(0));
  }
  return Status::ok;
}

// From the logarithms of the probabilities, gives the loss and its gradient.
template <typename T>
Status sparse_cross_entropy(Context& c) {
  const Dim classes = c.input(0).shape[1];
  for (Dim row = 0; row < c.input(0).shape[0]; ++row) {
    const Dim label = c.input(1).index(row);
    FORGE_TRY(check_index(c, label, classes));
    const T* in = c.input(0).as<T>() + row * classes;
    T* gradient = c.output(1).as<T>() + row * classes;
    c.output(0).as<T>()[row] = -in[label];
    for (Dim i = 0; i < classes; ++i) gradient[i] = std::exp(in[i]) - (i == label ? 1 : 0);
  }
  return Status::ok;
}

}  // namespace

Status in_top_k_shape(Context& c) {
  FORGE_TRY(require_single(c, c.input(2), "k"));
  return per_example_shape(c);
}

Status cross_entropy_shape(Context& c) {
  c.output(1).shape = c.input(0).shape;
  return per_example_shape(c);
}

FORGE_KERNEL(InTopK, (f32), in_top_k)
FORGE_KERNEL(SparseCrossEntropy, (f32, f64), sparse_cross_entropy<T>, kUsesLibm)

}  // namespace forge::rt
