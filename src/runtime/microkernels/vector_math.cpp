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

// Up to twice as fast as map(), for five times the code. The function takes a PacketGroup too.
template <typename Function>
FORGE_INLINE void map_groups(const float* in, float* out, Dim count, Function function) {
  Dim done = 0;
  FORGE_NO_UNROLL
  for (; done + kGroupFloats <= count; done += kGroupFloats) {
    store(out + done, function(load_group(in + done)));
  }
  map(in + done, out + done, count - done, function);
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
  FORGE_INLINE explicit RowReader(const float* row) : next_(row), step_(kLanes) {}
  FORGE_INLINE Packet read() {
    next_ += step_;
    return load(next_ - step_);
  }
  FORGE_INLINE Packet read_last(Dim count) const { return load_part(next_, count); }

 private:
  const float* next_;
  Dim step_;
};

// For the ops that networks use most.
constexpr int kRowUnroll = 4;

template <int Unroll, typename Function, typename... Readers>
FORGE_INLINE void combine_row(float* out, Dim left, Function function, Readers... in) {
  if constexpr (Unroll > 1) {
    FORGE_NO_UNROLL
    for (; left >= Unroll * kLanes; left -= Unroll * kLanes, out += Unroll * kLanes) {
      Packet results[Unroll];
      FORGE_UNROLL
      for (int i = 0; i < Unroll; ++i) results[i] = function(in.read()...);
      FORGE_UNROLL
      for (int i = 0; i < Unroll; ++i) store(out + i * kLanes, results[i]);
    }
  }
  FORGE_NO_UNROLL
  for (; left >= kLanes; left -= kLanes, out += kLanes) store(out, function(in.read()...));
  if (left > 0) store_part(out, function(in.read_last(left)...), left);
}

template <int Unroll = 1, typename Function>
FORGE_INLINE void combine_rows(const BroadcastRows& piece, Function function) {
  float copies[2][kLanes];
  for (Dim row = 0; row < piece.rows; ++row) {
    combine_row<Unroll>(static_cast<float*>(piece.out) + row * piece.length, piece.length, function,
                        RowReader(piece.in[0], row, copies[0]),
                        RowReader(piece.in[1], row, copies[1]));
  }
}

template <int Unroll = 1, typename Function>
FORGE_INLINE void combine_three_rows(const BroadcastRows& piece, Function function) {
  float copies[3][kLanes];
  for (Dim row = 0; row < piece.rows; ++row) {
    combine_row<Unroll>(static_cast<float*>(piece.out) + row * piece.length, piece.length, function,
                        RowReader(piece.in[0], row, copies[0]),
                        RowReader(piece.in[1], row, copies[1]),
                        RowReader(piece.in[2], row, copies[2]));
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

// The first `count` lanes of x, and then those of `rest`.
FORGE_INLINE Packet first_of(Dim count, Packet x, Packet rest) {
  return pselect(pcmp_lt(Eigen::internal::plset<Packet>(0), splat(count)), x, rest);
}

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
    even = Fold::combine(even, first_of(count, load_part(in, count), start));
  }
  return Fold::combine(even, odd);
}

// The sums of (x - mean)^2, by lane.
Packet squared_deviations(const float* in, Dim length, Packet mean) {
  if (length > kMaxSerialSum * kGroupFloats) {
    const Dim half = length / (2 * kLanes) * kLanes;
    return padd(squared_deviations(in, half, mean),
                squared_deviations(in + half, length - half, mean));
  }
  PacketGroup sums = splat(0);
  for (; length >= kGroupFloats; length -= kGroupFloats, in += kGroupFloats) {
    const PacketGroup deviations = psub(load_group(in), mean);
    sums = pmadd(deviations, deviations, sums);
  }
  Packet sum = sums.at[0];
  FORGE_UNROLL
  for (int i = 1; i < kGroupPackets; ++i) sum = padd(sum, sums.at[i]);
  for (; length > 0; length -= kLanes, in += kLanes) {
    const Dim count = length < kLanes ? length : kLanes;
    const Packet deviation = first_of(count, psub(load_part(in, count), mean), splat(0));
    sum = pmadd(deviation, deviation, sum);
  }
  return sum;
}

// Folds Vectors packets of each row into those at `out`. A lone packet has only `lanes` floats.
// Four rows at a time round much as ONNX Runtime's sums do, which shows in a model that takes a
// variance as a difference of squares.
template <typename Fold, int Vectors>
FORGE_INLINE void fold_strip(const float* in, Dim rows, Dim stride, Dim lanes, float* out) {
  const auto read = [&](Dim row, int v) {
    return Vectors == 1 ? load_part(in + row * stride, lanes)
                        : load(in + row * stride + v * kLanes);
  };
  Packet folded[Vectors];
  FORGE_UNROLL
  for (int v = 0; v < Vectors; ++v) folded[v] = load(out + v * kLanes);
  Dim row = 0;
  FORGE_NO_UNROLL
  for (; row + 4 <= rows; row += 4) {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Packet upper = Fold::combine(read(row, v), read(row + 1, v));
      const Packet lower = Fold::combine(read(row + 2, v), read(row + 3, v));
      folded[v] = Fold::combine(folded[v], Fold::combine(upper, lower));
    }
  }
  FORGE_NO_UNROLL
  for (; row < rows; ++row) {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) folded[v] = Fold::combine(folded[v], read(row, v));
  }
  FORGE_UNROLL
  for (int v = 0; v < Vectors; ++v) store(out + v * kLanes, folded[v]);
}

// Folds rows of `width` floats, `stride` apart, into one. It walks a few whole rows at a time, to
// spare the cache.
template <typename Fold>
void fold_columns(const float* in, Dim rows, Dim stride, Dim width, float* out) {
  constexpr Dim kStripRows = 32;
  float second_half[ReductionSlab::kMaxWidth];
  if (rows > 4 * kMaxSerialSum) {
    fold_columns<Fold>(in, rows / 2, stride, width, out);
    fold_columns<Fold>(in + rows / 2 * stride, rows - rows / 2, stride, width, second_half);
    in = second_half;
    rows = 1;
  } else {
    for (Dim i = 0; i < width; i += kLanes) store(out + i, splat(Fold::kStart));
  }
  for (Dim row = 0; row < rows; row += kStripRows) {
    const Dim count = rows - row < kStripRows ? rows - row : kStripRows;
    const float* from = in + row * stride;
    Dim i = 0;
    for (; i + 4 * kLanes <= width; i += 4 * kLanes) {
      fold_strip<Fold, 4>(from + i, count, stride, kLanes, out + i);
    }
    for (; i + 2 * kLanes <= width; i += 2 * kLanes) {
      fold_strip<Fold, 2>(from + i, count, stride, kLanes, out + i);
    }
    for (; i < width; i += kLanes) {
      fold_strip<Fold, 1>(from + i, count, stride, width - i < kLanes ? width - i : kLanes,
                          out + i);
    }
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

// Each pass over a row waits for the one before, so several short rows go through each together.
constexpr Dim kMaxTogether = 8;

constexpr Dim rows_together(Dim length) {
  return length > 1024 ? 1 : kMaxTogether;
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
  combine_rows<kRowUnroll>(piece, [](Packet a, Packet b) { return padd(a, b); });
}

void subtract_rows(const BroadcastRows& piece) {
  combine_rows(piece, [](Packet a, Packet b) { return psub(a, b); });
}

void multiply_rows(const BroadcastRows& piece) {
  combine_rows<kRowUnroll>(piece, [](Packet a, Packet b) { return pmul(a, b); });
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
  combine_three_rows<kRowUnroll>(piece, [=](Packet a, Packet b, Packet c) {
    return clamp(padd(pmul(a, b), c), splat(low), splat(high));
  });
}

void prelu_rows(const BroadcastRows& piece, float sign) {
  combine_rows<kRowUnroll>(piece, [=](Packet x, Packet slope) {
    return pmadd(at_most(x, splat(0)), pmul(slope, splat(sign)), at_least(x, splat(0)));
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
  map_groups(in, out, count, [=](const auto& x) { return clamp(x, splat(low), splat(high)); });
}

void leaky_relu_floats(const float* in, float* out, Dim count, float alpha) {
  map_groups(in, out, count, [=](const auto& x) {
    return pselect(pcmp_lt(splat(0), x), x, pmul(x, splat(alpha)));
  });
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
  map_groups(in, out, count, [](const auto& x) { return sigmoid(x); });
}

void compact_sigmoid_floats(const float* in, float* out, Dim count) {
  map(in, out, count, [](Packet x) { return divide(splat(1), logistic_divisor(x, kLog2E)); });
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
  map_groups(in, out, count, [](const auto& x) { return swish(x); });
}

void hard_swish_floats(const float* in, float* out, Dim count) {
  map_groups(in, out, count, [](const auto& x) { return hard_swish(x); });
}

void gelu_floats(const float* in, float* out, Dim count) {
  map_groups(in, out, count, [](const auto& x) { return gelu(x); });
}

void gelu_tanh_floats(const float* in, float* out, Dim count) {
  map_groups(in, out, count, [](const auto& x) { return gelu_tanh(x); });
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
  const Dim together = rows_together(length);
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
  const auto mean_of = [=](Packet sums) { return Sum::across(sums) / static_cast<float>(length); };
  const Dim together = rows_together(length);
  for (; rows > 0; rows -= together, in += together * length, out += together * length) {
    const Dim count = rows < together ? rows : together;
    float means[kMaxTogether];
    float factors[kMaxTogether];
    for (Dim i = 0; i < count; ++i) {
      means[i] = norm.centers ? mean_of(fold_row<Sum>(in + i * length, length)) : 0;
    }
    for (Dim i = 0; i < count; ++i) {
      const float variance = mean_of(squared_deviations(in + i * length, length, splat(means[i])));
      factors[i] = 1 / sqrtf(variance + norm.epsilon);
    }
    for (Dim i = 0; i < count; ++i) {
      const auto normalize = [mean = splat(means[i]), factor = splat(factors[i])](
                                 Packet x, Packet scale, Packet offset) {
        return pmadd(pmul(psub(x, mean), factor), scale, offset);
      };
      combine_row<kRowUnroll>(out + i * length, length, normalize, RowReader(in + i * length),
                              RowReader(norm.scale), RowReader(norm.offset));
    }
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
