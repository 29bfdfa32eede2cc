// Kernels on the diagonals of a batch of matrices. Diagonal k > 0 lies above the main one. A band
// of diagonals is packed as the rows of a matrix, the highest first, or as a vector if it has one.
#include <algorithm>

#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/params/array_params.h"

namespace forge::rt {
namespace {

struct Band {
  Dim low = 0;
  Dim high = 0;

  Dim count() const { return high - low + 1; }
  // Of its longest diagonal.
  Dim length(Dim rows, Dim columns) const {
    return std::min(rows + std::min<Dim>(high, 0), columns - std::max<Dim>(low, 0));
  }
};

Status read_band(Context& c, const Tensor& k, Band& band) {
  if (k.rank() > 1 || k.count() < 1 || k.count() > 2) {
    return c.fail("k must hold one or two numbers, but has shape {}", {k.shape});
  }
  band = {k.index(0), k.index(k.count() - 1)};
  constexpr Dim kMaxDiagonal = kMaxDim / 4;
  if (band.low <= band.high && band.low > -kMaxDiagonal && band.high < kMaxDiagonal)
    return Status::ok;
  return c.fail("k must be a range of diagonals, but is [{}, {}]", {band.low, band.high});
}

// The shape in which a band of these matrices is packed.
Status packed_shape(Context& c, const Tensor& matrices, const Band& band, Shape& result) {
  FORGE_TRY(require_min_rank(c, matrices, 2, "the input"));
  const Dim rows = matrices.shape[matrices.rank() - 2];
  const Dim columns = matrices.shape.back();
  for (const Dim k : {band.low, band.high}) {
    if (k != 0 && (k <= -rows || k >= columns)) {
      return c.fail("matrices of shape {} have no diagonal {}", {matrices.shape, k});
    }
  }
  result = Shape();
  result.append(matrices.shape, 0, matrices.rank() - 2);
  if (band.count() > 1) result.push(band.count());
  result.push(band.length(rows, columns));
  return Status::ok;
}

template <bool kPacks>
Status copy_band(Context& c, const Tensor& from, const Tensor& k) {
  const auto params = c.params<DiagonalParams>();
  Band band;
  FORGE_TRY(read_band(c, k, band));
  const Shape& matrices = kPacks ? from.shape : c.output(0).shape;
  const Dim rows = matrices[matrices.rank - 2];
  const Dim columns = matrices.back();
  const Dim longest = band.length(rows, columns);
  for (Dim diagonal = band.high; diagonal >= band.low && longest > 0; --diagonal) {
    const Dim length = Band{diagonal, diagonal}.length(rows, columns);
    if (length <= 0) continue;
    const bool right = (diagonal < 0 || params.right_aligns_upper != 0) &&
                       (diagonal > 0 || params.right_aligns_lower != 0);
    const Dim in_matrix = diagonal >= 0 ? diagonal : -diagonal * columns;
    const Dim in_band = (band.high - diagonal) * longest + (right ? longest - length : 0);
    const Dim matrix_size = rows * columns;
    const Dim band_size = band.count() * longest;
    StridedCopy copy(from, c.output(0));
    copy.add_axis(matrices.count(0, matrices.rank - 2), kPacks ? matrix_size : band_size,
                  kPacks ? band_size : matrix_size);
    copy.add_axis(length, kPacks ? columns + 1 : 1, kPacks ? 1 : columns + 1);
    copy.skip(kPacks ? in_matrix : in_band, kPacks ? in_band : in_matrix);
    copy.run(c);
  }
  return Status::ok;
}

Status diag_part(Context& c) {
  fill_elements(c.output(0), 0, c.output(0).count(), c.input(2));
  return copy_band<true>(c, c.input(0), c.input(1));
}

Status set_diag(Context& c) {
  copy_all(c.input(0), c.output(0));
  return copy_band<false>(c, c.input(1), c.input(2));
}

Status diag(Context& c) {
  fill_elements(c.output(0), 0, c.output(0).count(), c.input(4));
  return copy_band<false>(c, c.input(0), c.input(1));
}

Status tensor_diag(Context& c) {
  fill_zeros(c.output(0));
  StridedCopy copy(c.input(0), c.output(0));
  copy.add_axis(c.input(0).count(), 1, c.input(0).count() + 1);
  copy.run(c);
  return Status::ok;
}

Status tensor_diag_part(Context& c) {
  StridedCopy copy(c.input(0), c.output(0));
  copy.add_axis(c.output(0).count(), c.output(0).count() + 1);
  copy.run(c);
  return Status::ok;
}

// MatrixBandPart(matrices, lower, upper), where a negative count keeps the whole triangle.
Status band_part(Context& c) {
  const Tensor& in = c.input(0);
  FORGE_TRY(require_min_rank(c, in, 2, "the input"));
  FORGE_TRY(require_single(c, c.input(1), "num_lower"));
  FORGE_TRY(require_single(c, c.input(2), "num_upper"));
  const Dim rows = in.shape[in.rank() - 2];
  const Dim columns = in.shape.back();
  const Dim lower = c.input(1).index(0);
  const Dim upper = c.input(2).index(0);
  if (lower > rows || upper > columns) {
    return c.fail("matrices of shape {} have no band from -{} to {}", {in.shape, lower, upper});
  }
  fill_zeros(c.output(0));
  const size_t element_bytes = element_size(in.dtype);
  for (Dim line = 0, lines = in.count() / columns; line < lines; ++line) {
    const Dim row = line % rows;
    const Dim first = lower < 0 ? 0 : std::max<Dim>(row - lower, 0);
    const Dim end = upper < 0 || row >= columns - upper ? columns : row + upper + 1;
    if (first >= end) continue;
    const size_t offset = (line * columns + first) * element_bytes;
    std::memcpy(c.output(0).as<char>() + offset, in.as<char>() + offset,
                (end - first) * element_bytes);
  }
  return Status::ok;
}

}  // namespace

// MatrixDiag(band, k, rows, columns, padding). A size of -1 is the least that holds the band, and
// two of them give a square.
Status diag_shape(Context& c) {
  Band band;
  FORGE_TRY(read_band(c, c.input(1), band));
  FORGE_TRY(require_single(c, c.input(2), "num_rows"));
  FORGE_TRY(require_single(c, c.input(3), "num_cols"));
  FORGE_TRY(require_single(c, c.input(4), "the padding value"));
  const Shape& packed = c.input(0).shape;
  const int batch_rank = packed.rank - (band.count() > 1 ? 2 : 1);
  if (batch_rank < 0 || (band.count() > 1 && packed[batch_rank] != band.count())) {
    return c.fail("shape {} does not hold {} diagonals", {packed, band.count()});
  }
  const Dim min_rows = dim_sum(packed.back(), std::max<Dim>(-band.high, 0));
  const Dim min_columns = dim_sum(packed.back(), std::max<Dim>(band.low, 0));
  Dim rows = c.input(2).index(0);
  Dim columns = c.input(3).index(0);
  if (rows == -1 && columns == -1) rows = columns = std::max(min_rows, min_columns);
  if (rows == -1) rows = min_rows;
  if (columns == -1) columns = min_columns;
  if (rows < 0 || columns < 0 || band.length(rows, columns) != packed.back()) {
    return c.fail("diagonals of shape {} do not fit {} rows and {} columns",
                  {packed, rows, columns});
  }
  Shape result;
  result.append(packed, 0, batch_rank);
  result.push(rows);
  result.push(columns);
  c.output(0).shape = result;
  return Status::ok;
}

// MatrixDiagPart(matrices, k, padding)
Status diag_part_shape(Context& c) {
  Band band;
  FORGE_TRY(read_band(c, c.input(1), band));
  FORGE_TRY(require_single(c, c.input(2), "the padding value"));
  return packed_shape(c, c.input(0), band, c.output(0).shape);
}

// MatrixSetDiag(matrices, band, k)
Status set_diag_shape(Context& c) {
  Band band;
  FORGE_TRY(read_band(c, c.input(2), band));
  Shape packed;
  FORGE_TRY(packed_shape(c, c.input(0), band, packed));
  FORGE_TRY(require_shape(c, c.input(1), packed, "the diagonals"));
  return same_shape(c);
}

// Diag and DiagPart take a tensor of shape [a, b, a, b] as one square matrix.
Status tensor_diag_shape(Context& c) {
  FORGE_TRY(require_min_rank(c, c.input(0), 1, "the diagonal"));
  Shape result = c.input(0).shape;
  result.append(c.input(0).shape, 0, c.input(0).rank());
  c.output(0).shape = result;
  return Status::ok;
}

Status tensor_diag_part_shape(Context& c) {
  Shape half;
  half.append(c.input(0).shape, 0, c.input(0).rank() / 2);
  Shape doubled = half;
  doubled.append(half, 0, half.rank);
  c.output(0).shape = half;
  return require_shape(c, c.input(0), doubled, "the input");
}

FORGE_KERNEL(MatrixDiag, (any), diag)
FORGE_KERNEL(MatrixDiagPart, (any), diag_part)
FORGE_KERNEL(MatrixSetDiag, (any), set_diag)
FORGE_KERNEL(Diag, (any), tensor_diag)
FORGE_KERNEL(DiagPart, (any), tensor_diag_part)
FORGE_KERNEL(MatrixBandPart, (any), band_part)

}  // namespace forge::rt
