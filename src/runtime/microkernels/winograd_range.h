#pragma once

#include "runtime/microkernels/winograd_tiles.h"

// Winograd's method gives every output of a tile an error in proportion to the tile's largest
// inputs. That is harmless only if each output's own window holds inputs of about that size. Next
// to a spike or a region of zeros it does not, and the tile must be computed directly.
namespace forge::rt::FORGE_ISA {

// Sizes here are energies: sums of squares. A window's largest pixel may fall this far below the
// pixels of its tile, and a filter's kernel position this far below another.
constexpr float kMaxRange = 8 * 8;
constexpr float kMaxFilterRange = 16 * 16;
// What the transform along one axis makes of noise, at its two end points together.
constexpr float kAxisGain = 18.5F;

FORGE_INLINE Packet add_square(const float* from, Packet sum) {
  const Packet x = load(from);
  return pmadd(x, x, sum);
}

// Of some rows of a panel that lie `step` floats apart.
FORGE_INLINE float weights_energy(const float* weights, Dim rows, Dim step) {
  constexpr int kPackets = kPanel / kLanes;
  Packet sums[kPackets];
  FORGE_UNROLL
  for (int k = 0; k < kPackets; ++k) sums[k] = splat(0);
  FORGE_NO_UNROLL
  for (Dim row = 0; row < rows; ++row, weights += step) {
    FORGE_UNROLL
    for (int k = 0; k < kPackets; ++k) sums[k] = add_square(weights + k * kLanes, sums[k]);
  }
  FORGE_UNROLL
  for (int k = 1; k < kPackets; ++k) sums[0] = padd(sums[0], sums[k]);
  return sum_of_lanes(sums[0]);
}

// The first panel stands for the filter, and its first channels for a kernel position: to read all
// the weights twice would cost more than a small image does.
inline bool measure_filter(const Winograd& conv, float* gains) {
  const Dim kernel_size = conv.outer.size * conv.inner.size;
  const Dim position_step = conv.channels * kPanel;
  for (Dim channel = 0; channel < conv.channels; ++channel) {
    gains[channel] = weights_energy(conv.panels + channel * kPanel, kernel_size, position_step);
  }
  float min_energy = 0;
  float max_energy = 0;
  for (Dim position = 0; position < kernel_size; ++position) {
    const float energy =
        weights_energy(conv.panels + position * position_step, min(conv.channels, kPanel), kPanel);
    if (position == 0 || energy < min_energy) min_energy = energy;
    if (energy > max_energy) max_energy = energy;
  }
  return min_energy * kMaxFilterRange > max_energy;
}

// Each channel is weighted by its gain.
FORGE_INLINE float pixel_energy(const Winograd& conv, const float* pixel) {
  Packet sum = splat(0);
  Dim k = 0;
  FORGE_NO_UNROLL
  for (; k + kLanes <= conv.channels; k += kLanes) {
    sum = pmadd(add_square(pixel + k, splat(0)), load(conv.gains + k), sum);
  }
  if (k < conv.channels) {
    const Packet rest = load_part(pixel + k, conv.channels - k);
    sum = pmadd(pmul(rest, rest), load(conv.gains + k), sum);
  }
  return sum_of_lanes(sum);
}

// The corner points of a tile's transformed inputs between them draw on every pixel. With one line
// of points, that counts as both the first and the last.
FORGE_INLINE Packet corner_squares(const float* top, Dim last_point, Dim last_line) {
  const float* bottom = top + last_line;
  return padd(add_square(top + last_point, add_square(top, splat(0))),
              add_square(bottom + last_point, add_square(bottom, splat(0))));
}

// From the energy at a tile's corner points to the minimum that a pixel of each window must have.
FORGE_INLINE float min_energy_share(const Winograd& conv) {
  return conv.points == kAxisPoints ? 1 / (2 * kAxisGain * kMaxRange)
                                    : 1 / (kAxisGain * kAxisGain * kMaxRange);
}

// Of several pieces the largest counts.
FORGE_INLINE float corner_energy(const Winograd& conv, const float* transformed, Dim stride) {
  float largest = 0;
  for (Dim piece = 0; piece < conv.outer.pieces * conv.inner.pieces; ++piece) {
    Packet sum = splat(0);
    for (Dim first = 0; first < conv.channels; first += kWinogradK) {
      FORGE_NO_UNROLL
      for (Dim k = 0; k < min(kWinogradK, conv.channels - first); k += kLanes) {
        const Packet squares = corner_squares(transformed + k, (kAxisPoints - 1) * stride,
                                              (conv.points - kAxisPoints) * stride);
        sum = pmadd(squares, load(conv.gains + first + k), sum);
      }
      transformed += conv.points * stride;
    }
    const float energy = sum_of_lanes(sum);
    if (energy > largest) largest = energy;
  }
  return largest;
}

// The input at a place along an axis, counted from the first that the tile reads. In floats, or -1
// for padding.
FORGE_INLINE Dim input_offset(const WinogradAxis& axis, Dim corner, Dim place) {
  const Dim at = corner - axis.before + place * axis.dilation;
  return at >= 0 && at < axis.input ? at * axis.input_step : -1;
}

// A bit for each of a tile's outputs along an axis whose window holds the input at that place.
FORGE_INLINE uint32_t readers_of(const WinogradAxis& axis, Dim place) {
  const uint32_t up_to_place = place >= 3 ? 0xF : (2U << place) - 1;
  const Dim first = place - axis.size + 1;
  return first <= 0 ? up_to_place : up_to_place >> first << first;
}

// A tile's outputs are a set of 4 x 4 bits.
FORGE_INLINE uint32_t outputs_at(uint32_t lines, uint32_t pixels) {
  return ((lines & 1) | (lines & 2) << 3 | (lines & 4) << 6 | (lines & 8) << 9) * pixels;
}

// Looks for a pixel with at least that energy in an output's window. Gives the outputs that read
// it, or none. The last pixels come first, as they serve the most of the later outputs.
FORGE_INLINE uint32_t find_large_pixel(const Winograd& conv, Corner corner, Dim line, Dim pixel,
                                       float min_energy) {
  const float* image = input_image(conv, corner);
  FORGE_NO_UNROLL
  for (Dim i = line + conv.outer.size - 1; i >= line; --i) {
    const Dim outer = input_offset(conv.outer, corner.outer, i);
    FORGE_NO_UNROLL
    for (Dim j = pixel + conv.inner.size - 1; outer >= 0 && j >= pixel; --j) {
      const Dim inner = input_offset(conv.inner, corner.inner, j);
      if (inner >= 0 && pixel_energy(conv, image + outer + inner) >= min_energy) {
        return outputs_at(readers_of(conv.outer, i), readers_of(conv.inner, j));
      }
    }
  }
  return 0;
}

FORGE_NO_INLINE inline bool is_in_range(const Winograd& conv, Corner corner,
                                        const float* transformed, Dim stride) {
  const float min_energy = corner_energy(conv, transformed, stride) * min_energy_share(conv);
  if (min_energy == 0) return true;
  const int lines = count_outputs(conv.outer, corner.outer, static_cast<int>(conv.outer.outputs));
  const int pixels = count_outputs(conv.inner, corner.inner, static_cast<int>(conv.inner.outputs));
  uint32_t in_doubt = outputs_at((1U << lines) - 1, (1U << pixels) - 1);
  FORGE_NO_UNROLL
  for (int output = 0; in_doubt != 0; ++output) {
    if ((in_doubt >> output & 1) == 0) continue;
    const uint32_t settled = find_large_pixel(conv, corner, output / 4, output % 4, min_energy);
    if (settled == 0) return false;
    in_doubt &= ~settled;
  }
  return true;
}

// Passes most tiles of a 3x3 window in a quarter of the time of is_in_range(). Each of their
// windows holds one of the four pixels in the middle, so it is enough that those are large.
class QuickRangeCheck {
 public:
  FORGE_INLINE QuickRangeCheck(const Winograd& conv, Dim stride)
      : conv_(conv),
        stride_(stride),
        outer_(conv.outer.dilation * conv.outer.input_step),
        inner_(conv.inner.dilation * conv.inner.input_step),
        applies_(conv.outer.size == 3 && conv.inner.size == 3 && conv.points > kAxisPoints) {}

  FORGE_INLINE bool passes(Corner corner, const float* transformed) const {
    const Dim line = corner.outer - conv_.outer.before + 2 * conv_.outer.dilation;
    const Dim pixel = corner.inner - conv_.inner.before + 2 * conv_.inner.dilation;
    if (!applies_ || (line | pixel) < 0 || line + conv_.outer.dilation >= conv_.outer.input ||
        pixel + conv_.inner.dilation >= conv_.inner.input) {
      return false;
    }
    const float* middle =
        input_image(conv_, corner) + line * conv_.outer.input_step + pixel * conv_.inner.input_step;
    const Dim last_point = (kAxisPoints - 1) * stride_;
    Packet corners = splat(0);
    Packet pixels[4] = {corners, corners, corners, corners};
    FORGE_NO_UNROLL
    for (Dim k = 0; k < conv_.channels; k += kLanes) {
      const Packet gains = load(conv_.gains + k);
      const float* points =
          transformed + k / kWinogradK * kAxisPoints * kAxisPoints * stride_ + k % kWinogradK;
      corners = pmadd(corner_squares(points, last_point, kAxisPoints * last_point), gains, corners);
      if (k + kLanes > conv_.channels) break;
      FORGE_UNROLL
      for (int i = 0; i < 4; ++i) {
        const Packet x = load(middle + i / 2 * outer_ + i % 2 * inner_ + k);
        pixels[i] = pmadd(pmul(x, x), gains, pixels[i]);
      }
    }
    // The minimum in each lane bounds all four sums, for the price of one.
    const auto lane_min = [](Packet a, Packet b) { return clamp(a, splat(0), b); };
    const Packet lowest = lane_min(lane_min(pixels[0], pixels[1]), lane_min(pixels[2], pixels[3]));
    return sum_of_lanes(pmadd(corners, splat(-min_energy_share(conv_)), lowest)) >= 0;
  }

 private:
  const Winograd& conv_;
  Dim stride_;
  // In floats, between the middle pixels.
  Dim outer_;
  Dim inner_;
  bool applies_;
};

FORGE_NO_INLINE inline void mark_inexact(const Winograd& conv, Corner corner) {
  const int lines = count_outputs(conv.outer, corner.outer, static_cast<int>(conv.outer.outputs));
  const int pixels = count_outputs(conv.inner, corner.inner, static_cast<int>(conv.inner.outputs));
  FORGE_NO_UNROLL
  for (Dim i = 0; i < lines * pixels; ++i) {
    const Corner pixel{corner.image, corner.outer + i / pixels * conv.outer.dilation,
                       corner.inner + i % pixels * conv.inner.dilation};
    conv.inexact[first_output(conv, pixel) / conv.output.stride] = 1;
  }
}

}  // namespace forge::rt::FORGE_ISA
