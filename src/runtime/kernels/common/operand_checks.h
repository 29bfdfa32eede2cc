#pragma once

#include "runtime/context.h"

// Checks that the shape rules of array and image kernels share.
namespace forge::rt {

// Old graphs write a scalar as a vector of one element, so any tensor of one element passes.
inline Status require_single(Context& c, const Tensor& tensor, const char* what) {
  if (may_equal(tensor.count(), 1)) return Status::ok;
  return c.fail("{} must be one value, but has shape {}", {what, tensor.shape});
}

inline Status require_shape(Context& c, const Tensor& tensor, const Shape& shape,
                            const char* what) {
  if (may_equal(tensor.shape, shape)) return Status::ok;
  return c.fail("{} must have shape {}, but has {}", {what, shape, tensor.shape});
}

inline Status require_min_rank(Context& c, const Tensor& tensor, int rank, const char* what) {
  if (tensor.rank() >= rank) return Status::ok;
  return c.fail("{} must have at least {} dimensions, but has shape {}",
                {what, rank, tensor.shape});
}

// Reads the one value of `tensor` as an axis in [0, rank).
inline Status read_axis(Context& c, const Tensor& tensor, int rank, int& axis) {
  FORGE_TRY(require_single(c, tensor, "the axis"));
  return c.resolve_axis(tensor.index(0), rank, axis);
}

inline Status check_index(Context& c, Dim index, Dim limit) {
  if (index >= 0 && index < limit) return Status::ok;
  return c.fail("index {} is not in [0, {})", {index, limit});
}

// Reads the one value of `tensor` as a size, which at build time may be free.
inline Status read_size(Context& c, const Tensor& tensor, const char* what, Dim& size) {
  FORGE_TRY(require_single(c, tensor, what));
  size = tensor.index(0);
  if (size >= 0 || !is_known(size)) return Status::ok;
  return c.fail("{} is {}, but may not be negative", {what, size});
}

// The shape with one more dimension, at `axis`.
inline Shape with_dim(const Shape& shape, int axis, Dim dim) {
  Shape result;
  result.append(shape, 0, axis);
  result.push(dim);
  result.append(shape, axis, shape.rank);
  return result;
}

// Of two dimensions that must be equal, the one that tells more.
inline Dim better_known(Dim a, Dim b) {
  return is_known(a) || !is_known(b) ? a : b;
}

// Divides a dimension that may be free by a positive number that must go into it evenly.
inline Status divide_dim(Context& c, Dim dim, Dim divisor, Dim& quotient) {
  if (is_known(dim) && dim % divisor != 0) {
    return c.fail("a dimension of {} is not a multiple of {}", {dim, divisor});
  }
  quotient = is_known(dim) || divisor == 1 ? dim / divisor : kFreeDim;
  return Status::ok;
}

}  // namespace forge::rt
