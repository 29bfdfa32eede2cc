// Kernels that sort values into bins.

#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/common/indices.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/params/reduction_params.h"

namespace forge::rt {
namespace {

Status read_bins(Context& c, const Tensor& tensor, Dim min_bins, Dim& bins) {
  FORGE_TRY(require_single(c, tensor, "the number of bins"));
  bins = tensor.index(0);
  return bins < min_bins ? c.fail("the number of bins is {}", {bins}) : Status::ok;
}

template <typename T>
Status bincount(Context& c) {
  const bool binary = c.params<BincountParams>().binary != 0;
  const bool weighted = c.input(2).count() > 0;
  const Dim bins = c.output(0).shape.back();
  const Dim count = c.input(0).count();
  const Dim length = count / (c.output(0).count() / bins);
  T* out = c.output(0).as<T>();
  std::memset(out, 0, c.output(0).count() * sizeof(T));
  const Indices values(c.input(0));
  const T* weights = c.input(2).as<T>();
  for (Dim first = 0; first < count; first += length, out += bins) {
    for (Dim i = first; i < first + length; ++i) {
      const Dim bin = values[i];
      if (bin < 0) return c.fail("cannot count the negative value {}", {bin});
      if (bin >= bins) continue;
      out[bin] = binary ? number<T>(1) : add(out[bin], weighted ? weights[i] : number<T>(1));
    }
  }
  return Status::ok;
}

// Values outside the range go to the first or the last bin.
template <typename T>
Status fixed_width(Context& c) {
  const T low = c.input(1).as<T>()[0];
  const T high = c.input(1).as<T>()[1];
  if (!(low < high)) return c.fail("the range is empty");
  Tensor& out = c.output(0);
  const Dim last = out.count() - 1;
  const double width =
      static_cast<double>(high) / (last + 1) - static_cast<double>(low) / (last + 1);
  std::memset(out.data, 0, out.count() * element_size(out.dtype));
  for (Dim i = 0, count = c.input(0).count(); i < count; ++i) {
    const T x = c.input(0).as<T>()[i];
    if (is_nan(x)) return c.fail("a value is NaN");
    const double place = (static_cast<double>(maximum(x, low)) - static_cast<double>(low)) / width;
    const Dim bin = place >= 0 && place < last ? static_cast<Dim>(place) : last;
    out.set_index(bin, out.index(bin) + 1);
  }
  return Status::ok;
}

// Counts the sorted float32 boundaries of input 1 that are not above each value.
template <typename T>
Status bucketize(Context& c) {
  const auto* boundaries = c.input(1).as<float>();
  const auto count = static_cast<i32>(c.input(1).count());
  return map_elements<T>(c, kLibmCost, [=](T x) {
    i32 low = 0;
    for (i32 high = count; low < high;) {
      const i32 middle = low + (high - low) / 2;
      if (static_cast<std::common_type_t<T, float>>(x) < boundaries[middle]) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  });
}

}  // namespace

// The inputs are the bin numbers, the number of bins, and weights, which may be empty.
Status bincount_shape(Context& c) {
  Dim bins = 0;
  FORGE_TRY(read_bins(c, c.input(1), 0, bins));
  const Shape& shape = c.input(0).shape;
  if (!may_equal(c.input(2).count(), 0)) {
    FORGE_TRY(require_shape(c, c.input(2), shape, "the weights"));
  }
  const bool by_row = c.params<BincountParams>().by_row != 0;
  if (by_row && shape.rank > 2) return c.fail("the input has too many axes: {}", {shape});
  c.output(0).shape = by_row && shape.rank == 2 ? Shape{shape[0], bins} : Shape{bins};
  return Status::ok;
}

Status histogram_shape(Context& c) {
  FORGE_TRY(require_shape(c, c.input(1), {2}, "the range"));
  Dim bins = 0;
  FORGE_TRY(read_bins(c, c.input(2), 1, bins));
  c.output(0).shape = {bins};
  return Status::ok;
}

FORGE_KERNEL(Bincount, (f32, f64, i32, i64, u64, c64), bincount<T>)
FORGE_KERNEL(HistogramFixedWidth, (f32, f64, i32, i64, u64), fixed_width<T>)
FORGE_KERNEL(Bucketize, (f32, f64, i32, i64), bucketize<T>)

}  // namespace forge::rt
