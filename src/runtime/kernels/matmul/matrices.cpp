#include "runtime/kernels/matmul/matrices.h"

#include "runtime/kernel.h"
#include "runtime/kernels/matmul/epilogue.h"

namespace forge::rt {

Status matmul_shape(Context& c) {
  const auto params = c.params<MatMulParams>();
  Shape shape;
  FORGE_TRY(product_shape(c, params, shape));
  return set_shape_with_epilogue(c, 2, shape);
}

}  // namespace forge::rt
