#include "runtime/microkernels/integer/byte_resize.h"

#include "runtime/microkernels/integer/fixed_width.h"

namespace forge::rt::FORGE_ISA {

void stretch_byte_row(const int8_t* in, const FixedNeighbours* columns, Dim width, Dim channels,
                      int32_t* out) {
  for (Dim x = 0; x < width; ++x, out += channels) {
    const int8_t* left = in + columns[x].low * channels;
    const int8_t* right = in + columns[x].high * channels;
    const int16_t weight = columns[x].weight;
    fill_in_fixed_blocks<16, 8, 1>(out, channels, [=](Dim i) {
      return left[i] * kWholePixel + static_cast<int16_t>(right[i] - left[i]) * weight;
    });
  }
}

void blend_byte_rows(const int32_t* top, const int32_t* bottom, int32_t weight, Dim count,
                     int8_t* out) {
  fill_in_fixed_blocks<32, 1>(out, count, [=](Dim i) {
    const int32_t sum = top[i] * kWholePixel + (bottom[i] - top[i]) * weight;
    return static_cast<int8_t>((sum + (sum >> 31) + (1 << 19)) >> 20);
  });
}

}  // namespace forge::rt::FORGE_ISA
