#include "runtime/microkernels/vector_math.h"

#include "runtime/microkernels/interleave.h"
#include "runtime/microkernels/packet_functions.h"

namespace forge::rt::FORGE_ISA {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// One loop with a test in it, as a second for the tail would double the code of each function.
template <typename Function>
FORGE_INLINE void map(const float* in, float* out, Dim count, Function function) {
  for (; count > 0; count -= kLanes, in += kLanes, out += kLanes) {
    const bool whole = count >= kLanes;
    const Packet result = function(whole ? load(in) : load_part(in, count));
    if (!whole) return store_part(out, result, count);
    store(out, result);
  }
}

// One operand's packets along a row. A repeated value is read again and again from a copy.
class RowReader {
 public:
  FORGE_INLINE RowReader(const BroadcastRows::Operand& operand, Dim row, float* copy)
      : next_(static_cast<const float*>(operand.data) + row * operand.row_step),
        step_(operand.step * kLanes) {
    if (step_ != 0) return;
    store(copy, splat(*next_));
    next_ = copy;
  }
  FORGE_INLINE Packet read() {
    next_ += step_;
    return load(next_ - step_);
  }
  FORGE_INLINE Packet read_last(Dim count) const { return load_part(next_, count); }

 private:
  const float* next_;
  Dim step_;
};

template <typename Function>
FORGE_INLINE void combine_rows(const BroadcastRows& piece, Function function) {
  auto* out = static_cast<float*>(piece.out);
  float copies[2][kLanes];
  for (Dim row = 0; row < piece.rows; ++row) {
    RowReader a(piece.in[0], row, copies[0]);
    RowReader b(piece.in[1], row, copies[1]);
    Dim left = piece.length;
    for (; left >= kLanes; left -= kLanes, out += kLanes) store(out, function(a.read(), b.read()));
    if (left > 0) store_part(out, function(a.read_last(left), b.read_last(left)), left);
    out += left;
  }
}

template <typename Function>
FORGE_INLINE void combine_three_rows(const BroadcastRows& piece, Function function) {
  auto* out = static_cast<float*>(piece.out);
  float copies[3][kLanes];
  for (Dim row = 0; row < piece.rows; ++row) {
    RowReader a(piece.in[0], row, copies[0]);
    RowReader b(piece.in[1], row, copies[1]);
    RowReader c(piece.in[2], row, copies[2]);
    Dim left = piece.length;
    for (; left >= kLanes; left -= kLanes, out += kLanes) {
      store(out, function(a.read(), b.read(), c.read()));
    }
    if (left > 0) {
      store_part(out, function(a.read_last(left), b.read_last(left), c.read_last(left)), left);
    }
    out += left;
  }
}

template <typename Floats>
FORGE_INLINE void transpose_square(Floats first, const float* in, Dim in_stride, float* out,
                                   Dim out_stride) {
  Eigen::internal::PacketBlock<Floats, kLanes> square;
  square.packet[0] = first;
  FORGE_UNROLL
  for (int i = 1; i < kLanes; ++i) square.packet[i] = load(in + i * in_stride);
  Eigen::internal::ptranspose(square);
  FORGE_UNROLL
  for (int i = 0; i < kLanes; ++i) store(out + i * out_stride, square.packet[i]);
}

struct Sum {
  static constexpr float kStart = 0;
  static FORGE_INLINE Packet combine(Packet a, Packet b) { return padd(a, b); }
  static FORGE_INLINE float across(Packet x) { return Eigen::internal::predux(x); }
};

// A sum of magnitudes finds a NaN sooner than a walk over the lanes would.
FORGE_INLINE float unless_nan(Packet x, float otherwise) {
  const float probe = Sum::across(pabs(x));
  return probe >= 0 ? otherwise : probe;
}

struct Max {
  static constexpr float kStart = -kInfinity;
  static FORGE_INLINE Packet combine(Packet a, Packet b) { return maximum(a, b); }
  static FORGE_INLINE float across(Packet x) {
    return unless_nan(x, Eigen::internal::predux_max(x));
  }
};

struct Min {
  static constexpr float kStart = kInfinity;
  static FORGE_INLINE Packet combine(Packet a, Packet b) { return minimum(a, b); }
  static FORGE_INLINE float across(Packet x) {
    return unless_nan(x, Eigen::internal::predux_min(x));
  }
};

// For a softmax, which comes upon any NaN later.
struct MaxOfNumbers {
  static constexpr float kStart = -kInfinity;
  static FORGE_INLINE Packet combine(Packet a, Packet b) { return max_ignoring_nan(a, b); }
  static FORGE_INLINE float across(Packet x) { return Eigen::internal::predux_max(x); }
};

// A longer run of additions into one accumulator is split in halves.
constexpr Dim kMaxSerialSum = 128;

template <typename Fold>
Packet fold_row(const float* in, Dim length) {
  if (length > 2 * kMaxSerialSum * kLanes) {
    const Dim half = length / (2 * kLanes) * kLanes;
    return Fold::combine(fold_row<Fold>(in, half), fold_row<Fold>(in + half, length - half));
  }
  const Packet start = splat(Fold::kStart);
  Packet even = start;
  Packet odd = start;
  for (; length >= 2 * kLanes; length -= 2 * kLanes, in += 2 * kLanes) {
    even = Fold::combine(even, load(in));
    odd = Fold::combine(odd, load(in + kLanes));
  }
  for (; length > 0; length -= kLanes, in += kLanes) {
    const Dim count = length < kLanes ? length : kLanes;
    const Packet used = pcmp_lt(Eigen::internal::plset<Packet>(0), splat(count));
    even = Fold::combine(even, pselect(used, load_part(in, count), start));
  }
  return Fold::combine(even, odd);
}

// Folds rows of `width` floats, `stride` apart, into one. It walks whole rows to spare the cache.
template <typename Fold>
void fold_columns(const float* in, Dim rows, Dim stride, Dim width, float* out) {
  float second_half[ReductionSlab::kMaxWidth];
  // Rows of whole packets are added four at a time.
  if (rows > (width % kLanes == 0 ? 4 : 1) * kMaxSerialSum) {
    fold_columns<Fold>(in, rows / 2, stride, width, out);
    fold_columns<Fold>(in + rows / 2 * stride, rows - rows / 2, stride, width, second_half);
    in = second_half;
    rows = 1;
  } else {
    for (Dim i = 0; i < width; i += kLanes) store(out + i, splat(Fold::kStart));
  }
  Dim row = 0;
  for (; row + 4 <= rows && width % kLanes == 0; row += 4) {
    for (Dim i = 0; i < width; i += kLanes) {
      const float* from = in + row * stride + i;
      const Packet upper = Fold::combine(load(from), load(from + stride));
      const Packet lower = Fold::combine(load(from + 2 * stride), load(from + 3 * stride));
      store(out + i, Fold::combine(load(out + i), Fold::combine(upper, lower)));
    }
  }
  for (; row < rows; ++row) {
    const float* from = in + row * stride;
    Dim i = 0;
    for (; i + kLanes <= width; i += kLanes) {
      store(out + i, Fold::combine(load(out + i), load(from + i)));
    }
    if (i < width) store(out + i, Fold::combine(load(out + i), load_part(from + i, width - i)));
  }
}

template <typename Fold>
FORGE_INLINE void fold_slab(const ReductionSlab& slab) {
  for (Dim i = 0; i < slab.outer; ++i) {
    const float* in = static_cast<const float*>(slab.in) + i * slab.length * slab.inner;
    float* out = static_cast<float*>(slab.out) + i * slab.inner;
    if (slab.inner == 1) {
      *out = Fold::across(fold_row<Fold>(in, slab.length));
    } else {
      float whole_packets[ReductionSlab::kMaxWidth];
      fold_columns<Fold>(in, slab.length, slab.inner, slab.width, whole_packets);
      std::memcpy(out, whole_packets, slab.width * sizeof(float));
    }
  }
}

// Rows that would leave packets mostly empty, as a segmentation's few classes do, share them.
constexpr Dim kShortRow = 8;

void softmax_short_rows(const float* in, float* out, Dim count, Dim length) {
  for (Dim first = 0; first < count; first += length) {
    float largest = in[first];
    for (Dim i = first + 1; i < first + length; ++i) largest = in[i] > largest ? in[i] : largest;
    for (Dim i = first; i < first + length; ++i) out[i] = in[i] - largest;
  }
  exp_floats(out, out, count);
  for (Dim first = 0; first < count; first += length) {
    float sum = 0;
    for (Dim i = first; i < first + length; ++i) sum += out[i];
    const float scale = 1 / sum;
    for (Dim i = first; i < first + length; ++i) out[i] *= scale;
  }
}

}  // namespace

void add_rows(const BroadcastRows& piece) {
  combine_rows(piece, [](Packet a, Packet b) { return padd(a, b); });
}

void subtract_rows(const BroadcastRows& piece) {
  combine_rows(piece, [](Packet a, Packet b) { return psub(a, b); });
}

void multiply_rows(const BroadcastRows& piece) {
  combine_rows(piece, [](Packet a, Packet b) { return pmul(a, b); });
}

void divide_rows(const BroadcastRows& piece) {
  combine_rows(piece, [](Packet a, Packet b) { return divide(a, b); });
}

void maximum_rows(const BroadcastRows& piece) {
  combine_rows(piece, [](Packet a, Packet b) { return maximum(a, b); });
}

void minimum_rows(const BroadcastRows& piece) {
  combine_rows(piece, [](Packet a, Packet b) { return minimum(a, b); });
}

void squared_difference_rows(const BroadcastRows& piece) {
  combine_rows(piece, [](Packet a, Packet b) { return pmul(psub(a, b), psub(a, b)); });
}

void less_rows(const BroadcastRows& piece) {
  combine_rows(piece,
               [](Packet a, Packet b) { return pselect(pcmp_lt(a, b), splat(1), splat(0)); });
}

void less_equal_rows(const BroadcastRows& piece) {
  combine_rows(piece, [](Packet a, Packet b) {
    return pselect(Eigen::internal::pcmp_le(a, b), splat(1), splat(0));
  });
}

void multiply_add_rows(const BroadcastRows& piece, float low, float high) {
  combine_three_rows(piece, [=](Packet a, Packet b, Packet c) {
    return clamp(padd(pmul(a, b), c), splat(low), splat(high));
  });
}

void select_rows(const BroadcastRows& piece) {
  combine_three_rows(piece, [](Packet a, Packet b, Packet c) {
    return pselect(Eigen::internal::pcmp_eq(a, splat(0)), c, b);
  });
}

void negate_floats(const float* in, float* out, Dim count) {
  // Eigen's pnegate() subtracts from zero on some processors, which loses the sign of a zero.
  map(in, out, count, [](Packet x) { return pmul(x, splat(-1)); });
}

void absolute_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return pabs(x); });
}

void clamp_floats(const float* in, float* out, Dim count, float low, float high) {
  map(in, out, count, [=](Packet x) { return clamp(x, splat(low), splat(high)); });
}

void leaky_relu_floats(const float* in, float* out, Dim count, float alpha) {
  map(in, out, count,
      [=](Packet x) { return pselect(pcmp_lt(splat(0), x), x, pmul(x, splat(alpha))); });
}

void elu_floats(const float* in, float* out, Dim count, float below, float above) {
  map(in, out, count, [=](Packet x) {
    const Packet curve = pmul(splat(below), psub(exponential(x), splat(1)));
    return pselect(pcmp_lt(x, splat(0)), curve, pmul(splat(above), x));
  });
}

void exp_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return exponential(x); });
}

void sigmoid_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return sigmoid(x); });
}

void tanh_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return hyperbolic_tangent(x); });
}

void erf_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return error_function(x); });
}

void softplus_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return soft_plus(x); });
}

void swish_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return swish(x); });
}

void hard_swish_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return hard_swish(x); });
}

void gelu_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return gelu(x); });
}

void gelu_tanh_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return gelu_tanh(x); });
}

void mish_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return mish(x); });
}

void fake_quant_floats(const float* in, float* out, Dim count, FakeQuantGrid grid) {
  map(in, out, count, [=](Packet x) {
    const Packet offset = psub(clamp(x, splat(grid.min), splat(grid.max)), splat(grid.min));
    const Packet steps =
        grid.divides ? divide(offset, splat(grid.step)) : pmul(offset, splat(grid.inverse_step));
    const Packet quantized = padd(psub(steps, splat(grid.zero_point)), splat(0.5F));
    return pmul(Eigen::internal::pfloor(quantized), splat(grid.step));
  });
}

void sum_slab(const ReductionSlab& slab) {
  fold_slab<Sum>(slab);
}

void max_slab(const ReductionSlab& slab) {
  fold_slab<Max>(slab);
}

void min_slab(const ReductionSlab& slab) {
  fold_slab<Min>(slab);
}

void softmax_rows(const float* in, float* out, Dim rows, Dim length) {
  if (length < kShortRow) return softmax_short_rows(in, out, rows * length, length);
  // Each pass over a row waits for the one before, so several rows go through each together.
  constexpr Dim kMaxTogether = 8;
  const Dim together = length > 1024 ? 1 : kMaxTogether;
  for (; rows > 0; rows -= together, in += together * length, out += together * length) {
    const Dim count = rows < together ? rows : together;
    float folded[kMaxTogether];
    for (Dim i = 0; i < count; ++i) {
      folded[i] = MaxOfNumbers::across(fold_row<MaxOfNumbers>(in + i * length, length));
    }
    for (Dim i = 0; i < count; ++i) {
      map(in + i * length, out + i * length, length, [largest = splat(folded[i])](Packet x) {
        return power_of_two(pmul(psub(x, largest), splat(kLog2E)));
      });
    }
    for (Dim i = 0; i < count; ++i) {
      folded[i] = 1 / Sum::across(fold_row<Sum>(out + i * length, length));
    }
    for (Dim i = 0; i < count; ++i) {
      map(out + i * length, out + i * length, length,
          [scale = splat(folded[i])](Packet x) { return pmul(x, scale); });
    }
  }
}

void normalize_rows(const float* in, float* out, Dim rows, const RowNorm& norm) {
  const Dim length = norm.length;
  const auto mean_of = [=](const float* row) {
    return Sum::across(fold_row<Sum>(row, length)) / static_cast<float>(length);
  };
  for (Dim row = 0; row < rows; ++row, in += length, out += length) {
    const Packet mean = splat(norm.centers ? mean_of(in) : 0);
    map(in, out, length, [=](Packet x) { return pmul(psub(x, mean), psub(x, mean)); });
    const Packet factor = splat(1 / sqrtf(mean_of(out) + norm.epsilon));
    const BroadcastRows piece{
        {{in, 0, 1}, {norm.scale, 0, 1}, {norm.offset, 0, 1}}, out, 1, length, nullptr};
    combine_three_rows(piece, [=](Packet x, Packet scale, Packet offset) {
      return pmadd(pmul(psub(x, mean), factor), scale, offset);
    });
  }
}

void transpose_floats(const float* in, Dim in_stride, float* out, Dim out_stride, Dim rows,
                      Dim columns) {
  if (transpose_few_planes(in, in_stride, out, out_stride, rows, columns)) return;
  for (Dim row = 0; row < rows; row += kLanes) {
    const Dim height = rows - row < kLanes ? rows - row : kLanes;
    const float* from = in + row * in_stride;
    Dim column = 0;
    for (; height == kLanes && column + kLanes <= columns; column += kLanes) {
      transpose_square(load(from + column), from + column, in_stride,
                       out + column * out_stride + row, out_stride);
    }
    for (Dim i = 0; i < height; ++i) {
      for (Dim k = column; k < columns; ++k)
        out[k * out_stride + row + i] = from[i * in_stride + k];
    }
  }
}

}  // namespace forge::rt::FORGE_ISA
