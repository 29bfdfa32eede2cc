#include "runtime/kernels/matmul/compact_matrix.h"

#include "runtime/half.h"
#include "runtime/kernels/common/number.h"
#include "runtime/microkernels/widen_panels.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

bool is_valid_format(const CompactFormat& format, Dim k_size) {
  if ((format.lanes != 1 && format.lanes != kPanel) || format.group_size <= 0) return false;
  if (format.encoding == Encoding::fp16) return format.group_size >= k_size;
  return format.encoding == Encoding::int8 ||
         (format.encoding == Encoding::int4 && format.group_size % 2 == 0);
}

// For sizes that a Program gives, which may be as large as a Dim.
Dim count_pieces(Dim size, Dim unit) {
  return size == 0 ? 0 : (size - 1) / unit + 1;
}

template <typename T>
T element_at(const uint8_t* elements, Dim index) {
  T element;
  std::memcpy(&element, elements + index * sizeof(T), sizeof element);
  return element;
}

// Without strides, the compiler vectorises the loops.
template <bool kIsDense>
void widen_lane(const CompactMatrix& matrix, const uint8_t* from, Dim lane, float* to,
                Dim to_step) {
  const CompactFormat& format = matrix.format;
  const Dim lanes = kIsDense ? 1 : format.lanes;
  const Dim step = kIsDense ? 1 : to_step;
  if (format.encoding == Encoding::fp16) {
    for (Dim k = 0; k < matrix.k_size; ++k) {
      to[k * step] = to_float(element_at<f16>(from, k * lanes + lane));
    }
    return;
  }
  for (Dim left = matrix.k_size; left > 0; left -= format.group_size) {
    const Dim rows = minimum<Dim>(left, format.group_size);
    const float scale = format.has_short_scales != 0 ? to_float(element_at<bf16>(from, lane))
                                                     : element_at<float>(from, lane);
    const int zero_point =
        format.has_zero_points != 0 ? element_at<i8>(from + matrix.scale_bytes, lane) : 0;
    const auto weight = [=](int integer) {
      return static_cast<float>(integer - zero_point) * scale;
    };
    from += matrix.head_bytes;
    if (format.encoding == Encoding::int8) {
      for (Dim k = 0; k < rows; ++k) to[k * step] = weight(element_at<i8>(from, k * lanes + lane));
      from += rows * lanes;
    } else {
      for (Dim k = 0; k < rows; ++k) {
        const int bits = from[k / 2 * lanes + lane] >> (k % 2 * 4) & 15;
        to[k * step] = weight((bits ^ 8) - 8);
      }
      from += divide_up(rows, 2) * lanes;
    }
    to += rows * step;
  }
}

}  // namespace

CompactMatrix compact_matrix(const void* panels, const CompactFormat& format, Dim k_size) {
  CompactMatrix matrix{static_cast<const uint8_t*>(panels), format, k_size, 0, 0, 0};
  Dim lane_bytes = dim_product(k_size, sizeof(f16));
  if (format.encoding != Encoding::fp16) {
    const Dim scale = format.has_short_scales != 0 ? sizeof(bf16) : sizeof(float);
    const Dim head = scale + (format.has_zero_points != 0 ? 1 : 0);
    matrix.scale_bytes = scale * format.lanes;
    matrix.head_bytes = head * format.lanes;
    lane_bytes = dim_sum(dim_product(count_pieces(k_size, format.group_size), head),
                         format.encoding == Encoding::int4 ? count_pieces(k_size, 2) : k_size);
  }
  matrix.panel_bytes = dim_product(lane_bytes, format.lanes);
  return matrix;
}

CompactMatrix half_matrix(const f16* panels, Dim k_size) {
  return compact_matrix(panels, {Encoding::fp16, kPanel, INT32_MAX, 0, 0}, k_size);
}

Status read_compact(Context& c, const Tensor& tensor, Dim k_size, Dim n_size,
                    CompactMatrix& matrix) {
  const auto bytes = static_cast<Dim>(tensor.bytes);
  if (bytes < kCompactHeaderBytes || k_size <= 0 || n_size <= 0) return c.malformed();
  const auto format = element_at<CompactFormat>(tensor.as<uint8_t>(), 0);
  if (!is_valid_format(format, k_size)) return c.malformed();
  matrix = compact_matrix(tensor.as<uint8_t>() + kCompactHeaderBytes, format, k_size);
  const Dim wanted = dim_product(count_pieces(n_size, format.lanes), matrix.panel_bytes);
  return wanted == bytes - kCompactHeaderBytes ? Status::ok : c.malformed();
}

Status read_compact_panels(Context& c, const Tensor& tensor, Dim k_size, Dim n_size,
                           CompactMatrix& matrix) {
  FORGE_TRY(read_compact(c, tensor, k_size, n_size, matrix));
  return matrix.format.lanes == kPanel ? Status::ok : c.malformed();
}

void widen_column(const CompactMatrix& matrix, Dim column, float* to, Dim step) {
  const Dim lanes = matrix.format.lanes;
  const uint8_t* panel = matrix.panels + column / lanes * matrix.panel_bytes;
  if (lanes == 1 && step == 1) return widen_lane<true>(matrix, panel, 0, to, step);
  widen_lane<false>(matrix, panel, column % lanes, to, step);
}

void widen_panels(CpuFeatures cpu, const CompactMatrix& matrix, Range panels, float* to) {
  if (!is_reference(cpu)) return microkernel::widen_panels(cpu)(matrix, panels, to);
  for (Dim panel = panels.begin; panel < panels.end; ++panel, to += matrix.k_size * kPanel) {
    for (Dim lane = 0; lane < kPanel; ++lane) {
      widen_column(matrix, panel * kPanel + lane, to + lane, kPanel);
    }
  }
}

}  // namespace forge::rt
