#pragma once

#include "runtime/tuned/winograd_tiles.h"

// Winograd's method gives every output of a tile an error in proportion to the tile's largest
// inputs. That is harmless only if each output's own window holds inputs of about that size. Next
// to a spike or a region of zeros it does not, and the tile must be computed directly.
namespace forge::rt::FORGE_ISA {

// Sizes here are energies: sums of squares. A window's largest pixel may fall this far below the
// pixels of its tile, and a filter's tap this far below another.
constexpr float kMaxRange = 8 * 8;
constexpr float kMaxTapRange = 16 * 16;
// What the transform along one axis makes of noise, at its two end points together.
constexpr float kAxisGain = 18.5F;

FORGE_INLINE Packet add_square(const float* from, Packet sum) {
  const Packet x = load(from);
  return pmadd(x, x, sum);
}

// The first panel stands for the filter: reading the rest twice would cost more than a small image.
inline bool measure_filter(const Winograd& conv, float* gains) {
  for (Dim channel = 0; channel < conv.channels; ++channel) gains[channel] = 0;
  float weakest = 0;
  float strongest = 0;
  const float* weights = conv.panels;
  for (Dim tap = 0; tap < conv.outer.size * conv.inner.size; ++tap) {
    float total = 0;
    FORGE_NO_UNROLL
    for (Dim channel = 0; channel < conv.channels; ++channel, weights += kPanel) {
      Packet sum = splat(0);
      for (Dim k = 0; k < kPanel; k += kLanes) sum = add_square(weights + k, sum);
      const float gain = sum_of_lanes(sum);
      gains[channel] += gain;
      total += gain;
    }
    if (tap == 0 || total < weakest) weakest = total;
    if (total > strongest) strongest = total;
  }
  return weakest * kMaxTapRange > strongest;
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

// That of an average pixel of a tile, from its transformed inputs: the corner points between them
// draw on every pixel. Of several pieces the largest counts.
FORGE_INLINE float tile_energy(const Winograd& conv, const float* transformed, Dim stride) {
  const Dim last_point = (kAxisPoints - 1) * stride;
  // With one line of points, it counts as both the first and the last.
  const Dim last_line = (conv.points - kAxisPoints) * stride;
  float largest = 0;
  for (Dim piece = 0; piece < conv.outer.pieces * conv.inner.pieces; ++piece) {
    Packet sum = splat(0);
    for (Dim first = 0; first < conv.channels; first += kWinogradDepth) {
      FORGE_NO_UNROLL
      for (Dim k = 0; k < lesser(kWinogradDepth, conv.channels - first); k += kLanes) {
        const float* top = transformed + k;
        const float* bottom = top + last_line;
        Packet corners = add_square(top + last_point, add_square(top, splat(0)));
        corners = add_square(bottom + last_point, add_square(bottom, corners));
        sum = pmadd(corners, load(conv.gains + first + k), sum);
      }
      transformed += conv.points * stride;
    }
    const float energy = sum_of_lanes(sum);
    if (energy > largest) largest = energy;
  }
  return largest / (last_line == 0 ? 2 * kAxisGain : kAxisGain * kAxisGain);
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
                                       float least) {
  const float* image = input_image(conv, corner);
  FORGE_NO_UNROLL
  for (Dim i = line + conv.outer.size - 1; i >= line; --i) {
    const Dim outer = input_offset(conv.outer, corner.outer, i);
    FORGE_NO_UNROLL
    for (Dim j = pixel + conv.inner.size - 1; outer >= 0 && j >= pixel; --j) {
      const Dim inner = input_offset(conv.inner, corner.inner, j);
      if (inner >= 0 && pixel_energy(conv, image + outer + inner) >= least) {
        return outputs_at(readers_of(conv.outer, i), readers_of(conv.inner, j));
      }
    }
  }
  return 0;
}

// In an even tile, it looks at no more than four pixels.
FORGE_NO_INLINE inline bool is_in_range(const Winograd& conv, Corner corner,
                                        const float* transformed, Dim stride) {
  const float least = tile_energy(conv, transformed, stride) / kMaxRange;
  if (least == 0) return true;
  const int lines = count_outputs(conv.outer, corner.outer, static_cast<int>(conv.outer.outputs));
  const int pixels = count_outputs(conv.inner, corner.inner, static_cast<int>(conv.inner.outputs));
  uint32_t in_doubt = outputs_at((1U << lines) - 1, (1U << pixels) - 1);
  FORGE_NO_UNROLL
  for (int output = 0; in_doubt != 0; ++output) {
    if ((in_doubt >> output & 1) == 0) continue;
    const uint32_t settled = find_large_pixel(conv, corner, output / 4, output % 4, least);
    if (settled == 0) return false;
    in_doubt &= ~settled;
  }
  return true;
}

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
