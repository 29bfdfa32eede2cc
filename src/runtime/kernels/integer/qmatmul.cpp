// Integer matrix multiplication on operands as the Graph holds them: the reference, and all of
// int16.
#include "runtime/kernel.h"
#include "runtime/kernels/integer/reference_epilogue.h"
#include "runtime/kernels/matmul/matrices.h"

namespace forge::rt {
namespace {

// Sets a row of accumulators for each worker aside.
Status set_qmatmul_shape(Context& c) {
  MatMulParams params{};
  params.batched = 1;
  Shape& shape = c.output(0).shape;
  FORGE_TRY(product_shape(c, params, shape));
  c.reserve_scratch(dim_product(shape.back(), c.threads() * sizeof(int64_t)));
  return Status::ok;
}

// Calls finish(row, accumulators) for each row of the output.
template <typename A, typename B, typename ZeroPoint, typename Finish>
void accumulate_rows(Context& c, const ZeroPoint& zero_point_of_row, const Finish& finish) {
  const int32_t b_zero = c.params<QGemmParams>().filter_zero_point;
  const MatrixSize a = size_of(c.input(0), 0);
  const Shape& shape = c.output(0).shape;
  const Dim columns = shape.back();
  c.parallel_for(shape.count() / columns, a.columns * columns, [&](Dim begin, Dim end, int worker) {
    int64_t* sums = c.scratch<int64_t>() + worker * columns;
    for (Dim row = begin; row < end; ++row) {
      const A* left = matrix_for<A>(c.input(0), shape, row / a.rows) + row % a.rows * a.columns;
      const B* right = matrix_for<B>(c.input(1), shape, row / a.rows);
      const int32_t a_zero = zero_point_of_row(row);
      for (Dim n = 0; n < columns; ++n) sums[n] = 0;
      for (Dim k = 0; k < a.columns; ++k, right += columns) {
        const A value = left[k];
        for (Dim n = 0, last = columns; n < last; ++n) {
          sums[n] += centered_product(value, a_zero, right[n], b_zero);
        }
      }
      finish(row, sums);
    }
  });
}

template <typename T>
Status qmatmul(Context& c) {
  const auto params = c.params<QGemmParams>();
  const Dim columns = c.output(0).shape.back();
  ReferenceEpilogue epilogue;
  FORGE_TRY(epilogue.prepare(c, params.output, columns));
  const auto zero_point = [&](Dim) { return params.input_zero_point; };
  const auto finish = [&](Dim row, const int64_t* sums) {
    epilogue.finish(sums, c.output(0).as<T>() + row * columns);
  };
  if (c.input(1).dtype == DType::i8) {
    accumulate_rows<T, i8>(c, zero_point, finish);
  } else {
    accumulate_rows<T, T>(c, zero_point, finish);
  }
  return Status::ok;
}

Status matmul_integer(Context& c) {
  const Dim columns = c.output(0).shape.back();
  accumulate_rows<i8, i8>(
      c, [&](Dim row) { return zero_point_of(c.input(2), row); },
      [&](Dim row, const int64_t* sums) {
        i32* out = c.output(0).as<i32>() + row * columns;
        for (Dim n = 0; n < columns; ++n) out[n] = wrap_to_int32(sums[n]);
      });
  return Status::ok;
}

}  // namespace

Status qmatmul_shape(Context& c) {
  const DType b_type = c.input(1).dtype;
  if (b_type != DType::i8 && b_type != c.input(0).dtype) {
    return c.fail("cannot multiply {} by {}", {dtype_name(c.input(0).dtype), dtype_name(b_type)});
  }
  FORGE_TRY(set_qmatmul_shape(c));
  return check_bias_and_scales(c, c.output(0).shape.back());
}

Status matmul_integer_shape(Context& c) {
  FORGE_TRY(set_qmatmul_shape(c));
  const Shape& shape = c.output(0).shape;
  return check_zero_points(c, c.input(2), shape.count(0, shape.rank - 1));
}

FORGE_KERNEL(QMatMul, (i8, i16), qmatmul<T>)
FORGE_KERNEL(MatMulInteger, (i8), matmul_integer)

}  // namespace forge::rt
