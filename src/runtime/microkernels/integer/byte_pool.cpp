#include "runtime/microkernels/integer/byte_pool.h"

#include "runtime/microkernels/integer/fixed_width.h"

namespace forge::rt::FORGE_ISA {
namespace {

// So many bytes add up within 16 bits.
constexpr Dim kMaxShortSum = 256;

// Calls pool(the window's first pixel, its columns, the output pixel).
template <typename Pool>
inline void for_each_byte_window(const BytePoolRow& row, const Pool& pool) {
  for (Dim x = 0; x < row.output_width; ++x) {
    const Dim left = x * row.stride - row.before;
    const Dim first = at_least<Dim>(left, 0);
    pool(row.input + first * row.channels, at_most(left + row.size, row.input_width) - first,
         row.output + x * row.channels);
  }
}

template <int kWidth>
inline void add_short_rows(const int8_t* in, Dim rows, Dim step, int16_t (&sums)[kWidth]) {
  FORGE_OUTER_LOOP
  for (Dim row = 0; row < rows; ++row, in += step) {
    for (int i = 0; i < kWidth; ++i) sums[i] = static_cast<int16_t>(sums[i] + in[i]);
  }
}

template <int kWidth>
inline void add_byte_rows(const int8_t* in, Dim rows, Dim step, uint32_t (&sums)[kWidth]) {
  for (Dim first = 0; first < rows; first += kMaxShortSum) {
    int16_t parts[kWidth] = {};
    add_short_rows(in + first * step, at_most(rows - first, kMaxShortSum), step, parts);
    for (int i = 0; i < kWidth; ++i) sums[i] += static_cast<uint32_t>(parts[i]);
  }
}

// `divide` takes a number of at most 256 * count.
template <typename Divide>
inline int8_t average_byte(const BytePoolRow& row, int32_t sum, int32_t count,
                           const Divide& divide) {
  // From the lowest byte up, a negative average's tie goes down if less than half is added.
  const int32_t half = (count + (sum >> 31 & (row.ties_upwards ? 0 : -1))) >> 1;
  const auto raised = static_cast<uint32_t>(sum + 128 * count + half);
  const auto average = static_cast<int8_t>(static_cast<int32_t>(divide(raised)) - 128);
  return at_most(at_least(average, row.low), row.high);
}

// Up to 256 pixels, a multiplication divides exactly.
inline void average_small_window(const BytePoolRow& row, const int8_t* in, Dim columns,
                                 int8_t* out) {
  const auto count = static_cast<int32_t>(row.rows * columns);
  const uint32_t inverse = ((1U << 24) - 1) / static_cast<uint32_t>(count) + 1;
  const auto divide = [=](uint32_t x) { return x * inverse >> 24; };
  for_each_fixed_block<32, 8, 1>(row.channels, [&](Dim first, auto width) {
    constexpr int kWidth = decltype(width)::kValue;
    int16_t sums[kWidth] = {};
    FORGE_OUTER_LOOP
    for (Dim y = 0; y < row.rows; ++y) {
      add_short_rows(in + y * row.input_width * row.channels + first, columns, row.channels, sums);
    }
    int8_t results[kWidth];
    for (int i = 0; i < kWidth; ++i) results[i] = average_byte(row, sums[i], count, divide);
    store_block(results, out + first);
  });
}

inline void average_large_window(const BytePoolRow& row, const int8_t* in, Dim columns,
                                 int8_t* out) {
  constexpr Dim kWidth = 64;
  const auto count = static_cast<int32_t>(row.rows * columns);
  const auto divide = [=](uint32_t x) { return x / static_cast<uint32_t>(count); };
  // Whole rows follow each other.
  const Dim runs = columns == row.input_width ? 1 : row.rows;
  for (Dim first = 0; first < row.channels; first += kWidth) {
    const Dim width = at_most(row.channels - first, kWidth);
    int32_t sums[kWidth] = {};
    int32_t parts[kWidth] = {};
    for (Dim y = 0; y < runs; ++y) {
      sum_byte_columns(in + y * row.input_width * row.channels + first, count / runs, row.channels,
                       width, parts);
      FORGE_OUTER_LOOP
      for (Dim i = 0; i < kWidth; ++i) sums[i] += parts[i];
    }
    FORGE_OUTER_LOOP
    for (Dim i = 0; i < width; ++i) out[first + i] = average_byte(row, sums[i], count, divide);
  }
}

}  // namespace

void max_pool_bytes(const BytePoolRow& given) {
  const BytePoolRow row = given;  // a copy, which no store can change
  for_each_byte_window(row, [&](const int8_t* in, Dim columns, int8_t* out) {
    for_each_fixed_block<32, 16, 8, 1>(row.channels, [&](Dim first, auto width) {
      constexpr int kWidth = decltype(width)::kValue;
      int8_t results[kWidth];
      for (int i = 0; i < kWidth; ++i) results[i] = row.low;
      FORGE_OUTER_LOOP
      for (Dim y = 0; y < row.rows; ++y) {
        const int8_t* pixel = in + y * row.input_width * row.channels + first;
        FORGE_OUTER_LOOP
        for (Dim x = 0; x < columns; ++x, pixel += row.channels) {
          for (int i = 0; i < kWidth; ++i) results[i] = at_least(results[i], pixel[i]);
        }
      }
      for (int i = 0; i < kWidth; ++i) results[i] = at_most(results[i], row.high);
      store_block(results, out + first);
    });
  });
}

void average_pool_bytes(const BytePoolRow& given) {
  const BytePoolRow row = given;
  for_each_byte_window(row, [&](const int8_t* in, Dim columns, int8_t* out) {
    if (row.rows * columns > kMaxShortSum) return average_large_window(row, in, columns, out);
    average_small_window(row, in, columns, out);
  });
}

void sum_byte_columns(const int8_t* in, Dim rows, Dim step, Dim width, int32_t* sums) {
  if (step == 1 && width == 1) {
    uint32_t sum = 0;
    for (Dim i = 0; i < rows; ++i) sum += static_cast<uint32_t>(in[i]);
    *sums = static_cast<int32_t>(sum);
    return;
  }
  for_each_fixed_block<32, 8, 1>(width, [&](Dim first, auto block) {
    uint32_t results[decltype(block)::kValue] = {};
    add_byte_rows(in + first, rows, step, results);
    std::memcpy(sums + first, results, sizeof results);
  });
}

}  // namespace forge::rt::FORGE_ISA
