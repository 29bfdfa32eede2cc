#include "runtime/microkernels/numeric/blending.h"

#include <cstring>

#include "runtime/microkernels/hints.h"

// The compiler vectorises these loops, at whichever width suits the channels.
namespace forge::rt::FORGE_ISA {
namespace {

template <typename T>
FORGE_INLINE void blend_row(const T* row, float weight, bool adds, float* out, Dim count) {
  if (adds) {
    for (Dim i = 0; i < count; ++i) out[i] += weight * static_cast<float>(row[i]);
  } else {
    for (Dim i = 0; i < count; ++i) out[i] = weight * static_cast<float>(row[i]);
  }
}

// `Width` of one pixel's channels, of which it stores no more than there is room for.
template <int Width>
FORGE_INLINE void blend_channels(const SpanTable::Tap* taps, Dim count, Dim channels,
                                 const float* row, float* out, Dim room) {
#ifdef __GNUC__  // which would otherwise try to vectorise the loop over the taps
  typedef float Floats __attribute__((vector_size(Width * sizeof(float))));
  Floats sums = {};
  for (Dim k = 0; k < count; ++k) {
    Floats values;
    std::memcpy(&values, row + taps[k].pixel * channels, sizeof values);
    sums += values * taps[k].weight;
  }
#else
  float sums[Width] = {};
  for (Dim k = 0; k < count; ++k) {
    for (int i = 0; i < Width; ++i) sums[i] += row[taps[k].pixel * channels + i] * taps[k].weight;
  }
#endif
  if (room >= Width) {
    std::memcpy(out, &sums, sizeof sums);
  } else {
    float last[Width];
    std::memcpy(last, &sums, sizeof sums);
    std::memcpy(out, last, room * sizeof(float));
  }
}

}  // namespace

void blend_float_row(const float* row, float weight, bool adds, float* out, Dim count) {
  blend_row(row, weight, adds, out, count);
}

void blend_byte_row(const uint8_t* row, float weight, bool adds, float* out, Dim count) {
  blend_row(row, weight, adds, out, count);
}

// What a pixel stores past its channels, the next one overwrites.
void blend_columns(const SpanTable& table, Dim channels, const float* row, float* out) {
#ifdef __AVX512F__
  constexpr int kWide = 16;
#elif defined(__AVX2__)
  constexpr int kWide = 8;
#else
  constexpr int kWide = 4;
#endif
  constexpr int kNarrow = kRowSlack + 1;
  const SpanTable spans = table;  // a copy, which no store can change
  for (Dim x = 0; x < spans.pixels; ++x, out += channels) {
    const SpanTable::Tap* taps = spans.taps + x * spans.max_taps;
    const Dim room = (spans.pixels - x) * channels;
    Dim i = 0;
    for (; i + kWide <= channels; i += kWide) {
      blend_channels<kWide>(taps, spans.counts[x], channels, row + i, out + i, kWide);
    }
    for (; i < channels; i += kNarrow) {
      blend_channels<kNarrow>(taps, spans.counts[x], channels, row + i, out + i, room - i);
    }
  }
}

void blend_corners(const float* const* corners, float across, float down, float* __restrict out,
                   Dim channels) {
  const float* upper_left = corners[0];
  const float* upper_right = corners[1];
  const float* lower_left = corners[2];
  const float* lower_right = corners[3];
  for (Dim i = 0; i < channels; ++i) {
    const float upper = upper_left[i] + (upper_right[i] - upper_left[i]) * across;
    const float lower = lower_left[i] + (lower_right[i] - lower_left[i]) * across;
    out[i] = upper + (lower - upper) * down;
  }
}

}  // namespace forge::rt::FORGE_ISA
