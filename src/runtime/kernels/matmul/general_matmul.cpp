// MatMul, on operands as they lie: the reference, and all that has no packed form.
#include "runtime/kernel.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/matrices.h"
#include "runtime/kernels/matmul/sharing.h"
#include "runtime/kernels/matmul/strided_product.h"

namespace forge::rt {
namespace {

// One of the batch's products, as a whole.
template <typename T>
Product<T> product_at(Context& c, Dim index) {
  const auto params = c.params<MatMulParams>();
  const auto operand = [&](int i, int32_t transposed) {
    const T* data = matrix_for<T>(c.input(i), c.output(0).shape, index);
    const Dim width = c.input(i).shape.back();
    return transposed != 0 ? Strided<T>{data, 1, width} : Strided<T>{data, width, 1};
  };
  const MatrixSize a = size_of(c.input(0), params.transpose_a);
  const Dim columns = c.output(0).shape.back();
  return {a.rows,
          a.columns,
          columns,
          operand(0, params.transpose_a),
          operand(1, params.transpose_b),
          c.output(0).as<T>() + index * a.rows * columns,
          columns,
          Into::replace};
}

template <typename T>
Product<T> part_of(Product<T> product, Range rows, Range columns) {
  product.rows = rows.end - rows.begin;
  product.columns = columns.end - columns.begin;
  product.a.data += rows.begin * product.a.row_step;
  product.b.data += columns.begin * product.b.column_step;
  product.out += rows.begin * product.out_stride + columns.begin;
  return product;
}

// Calls multiply(product, worker) for the batch's products, or for parts of a lone one.
template <typename T, typename Multiply>
void share_products(Context& c, const Multiply& multiply) {
  const Product<T> first = product_at<T>(c, 0);
  const Dim outputs = first.rows * first.columns;
  if (outputs == c.output(0).count()) {
    share_gemm(c, first.rows, {0, first.columns}, first.depth, kMaxTileRows,
               [&](Range rows, Range columns, int worker) {
                 multiply(part_of(first, rows, columns), worker);
               });
    return;
  }
  c.parallel_for(c.output(0).count() / outputs, dim_product(outputs, first.depth),
                 [&](Dim begin, Dim end, int worker) {
                   for (Dim i = begin; i < end; ++i) multiply(product_at<T>(c, i), worker);
                 });
}

template <typename T>
Status general_matmul(Context& c) {
  using Number = wrapping_t<T>;
  share_products<Number>(
      c, [&](const Product<Number>& product, int) { compute_product(c.cpu(), product); });
  apply_epilogue<T>(c, 2, c.params<MatMulParams>());
  return Status::ok;
}

// Each of b's rows counts as one of floats, and so must be contiguous. a's real parts times those
// give the output, but for i times what its imaginary parts give, which goes to `spare` first.
void multiply_complex(CpuFeatures cpu, const Product<c64>& p, c64* spare) {
  const auto floats = [](const c64* z) { return reinterpret_cast<const float*>(z); };
  Product<float> real{p.rows,
                      p.depth,
                      2 * p.columns,
                      {floats(p.a.data), 2 * p.a.row_step, 2 * p.a.column_step},
                      {floats(p.b.data), 2 * p.b.row_step, 1},
                      reinterpret_cast<float*>(p.out),
                      2 * p.out_stride,
                      Into::replace};
  compute_product(cpu, real);
  if (p.depth == 0) return;
  ++real.a.data;
  real.out = reinterpret_cast<float*>(spare);
  real.out_stride = real.columns;
  compute_product(cpu, real);
  for (Dim row = 0; row < p.rows; ++row, spare += p.columns) {
    c64* out = p.out + row * p.out_stride;
    for (Dim n = 0; n < p.columns; ++n) out[n] = {out[n].re - spare[n].im, out[n].im + spare[n].re};
  }
}

Status complex_matmul(Context& c) {
  const Product<c64> whole = product_at<c64>(c, 0);
  const bool copies_b = c.params<MatMulParams>().transpose_b != 0;
  const Dim each = dim_product(dim_sum(whole.rows, copies_b ? whole.depth : 0), whole.columns);
  c64* memory = nullptr;
  FORGE_TRY(c.temporary(dim_product(each, c.threads()), memory));
  share_products<c64>(c, [&](Product<c64> p, int worker) {
    c64* spare = memory + worker * each;
    if (copies_b) {
      c64* copy = spare + p.rows * p.columns;
      for (Dim k = 0; k < p.depth; ++k) {
        for (Dim n = 0; n < p.columns; ++n) {
          copy[k * p.columns + n] = p.b.data[k + n * p.b.column_step];
        }
      }
      p.b = {copy, p.columns, 1};
    }
    multiply_complex(c.cpu(), p, spare);
  });
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(MatMul, (f32, f64, i32, i64), general_matmul<T>)
FORGE_KERNEL(MatMul, (c64), complex_matmul)

}  // namespace forge::rt
