#include "runtime/half.h"
#include "runtime/kernels/common/elementwise.h"
#include "runtime/params/elementwise_params.h"

namespace forge::rt {
namespace {

template <typename T>
T and_bits(T a, T b) {
  return a & b;
}

template <typename T>
T or_bits(T a, T b) {
  return a | b;
}

template <typename T>
T xor_bits(T a, T b) {
  return a ^ b;
}

template <typename T>
T invert_bits(T x) {
  return static_cast<T>(~x);
}

// Adds neighbouring bits, then pairs and then nibbles, and a product adds up the bytes.
template <typename T>
u8 count_bits(T x) {
  using Bits = wrapping_t<T>;
  constexpr Bits kByteOnes = ~Bits{0} / 255;
  Bits sums = x;
  sums -= sums >> 1 & kByteOnes * 0x55;
  sums = (sums & kByteOnes * 0x33) + (sums >> 2 & kByteOnes * 0x33);
  sums = (sums + (sums >> 4)) & kByteOnes * 0x0f;
  return static_cast<u8>(sums * kByteOnes >> (8 * sizeof(Bits) - 8));
}

// TensorFlow clamps it to the type's width.
template <typename T>
int shift_distance(T distance) {
  return static_cast<int>(minimum<T>(maximum<T>(distance, 0), 8 * sizeof(T) - 1));
}

template <typename T>
T shift_left(T x, T distance) {
  return static_cast<T>(static_cast<wrapping_t<T>>(x) << shift_distance(distance));
}

template <typename T>
T shift_right(T x, T distance) {
  return static_cast<T>(x >> shift_distance(distance));
}

// Before a cast to a narrower float, this makes it truncate.
template <typename T>
Status clear_low_bits(Context& c) {
  using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
  const Bits mask = ~Bits{0} << (c.params<ClearLowBitsParams>().count & (8 * sizeof(T) - 1));
  return map_elements<T>(
      c, kSimpleCost, [=](T x) { return is_nan(x) ? x : bit_cast<T>(bit_cast<Bits>(x) & mask); });
}

}  // namespace

FORGE_KERNEL(BitwiseAnd, (b1, b2, b4, b8), broadcast<and_bits<T>>)
FORGE_KERNEL(BitwiseOr, (b1, b2, b4, b8), broadcast<or_bits<T>>)
FORGE_KERNEL(BitwiseXor, (b1, b2, b4, b8), broadcast<xor_bits<T>>)
// Not b1, as an inverted bool would be neither 0 nor 1.
FORGE_KERNEL(Invert, (i8, u8, b2, b4, b8), unary<invert_bits<T>>)
FORGE_KERNEL(PopulationCount, (b1, b2, b4, b8), unary<count_bits<T>>)
FORGE_KERNEL(LeftShift, (i8, i16, i32, i64, u8, u16, u32, u64), broadcast<shift_left<T>>)
FORGE_KERNEL(RightShift, (i8, i16, i32, i64, u8, u16, u32, u64), broadcast<shift_right<T>>)
FORGE_KERNEL(ClearLowBits, (f32, f64), clear_low_bits<T>)

}  // namespace forge::rt
