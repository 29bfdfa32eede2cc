#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

// Bands(table) is the last step of a model that may meet large images. The table has a RowRule for
// each step before it. docs/internals/bands.md says what it does with them.
struct BandParams {
  // For tests. Above 0, images of any size run in bands, of that many rows where they are coarsest.
  int32_t forced_rows;
  FORGE_FIELDS(forced_rows)
};

// How the rows of a step's outputs follow from those of its inputs. Programs store it as int32.
struct RowRule {
  enum class Kind : int32_t {
    none,
    pointwise,      // a row follows from the same row of each image, and images broadcast
    transpose,      // input 1 is the permutation
    view,           // the same bytes in another shape
    shuffle,        // a row becomes several, or several become one
    window,         // see WindowParams
    transposed,     // a window that slides over the output
    pad,            // input 1 is the paddings
    mirror_pad,     // likewise
    slice,          // inputs 1 and 2 are the beginnings and the sizes
    strided_slice,  // with strides of 1, and no axis added or dropped
    resize,         // input 1 starts with the new size of `axis`
    placed_resize,  // likewise, for a kernel that can be told of a ResizedBand
  };

  Kind kind = Kind::none;
  // So many of the first inputs are images. So is a last one, past the third, that has the output's
  // shape: a residual.
  int32_t images = 1;
  // The axes that the step needs whole. Bit a is axis a, and bit 8 + a is axis -1 - a.
  int32_t whole_axes = 0;

  // Of a window. Its attributes hold a series of WindowParams, the first at `window_offset` bytes.
  int32_t windows = 1;
  int32_t window_offset = 0;
  int32_t window_stride = 0;
  int32_t has_filter = 0;  // input 1 gives the window's size
  // Of a transposed one: the input that holds the output's sizes, and where the height is in that.
  int32_t sizes = 0;
  int32_t height_index = 0;

  // Of a resize. It reads `halo` rows on each side of the nearest. With none, it only repeats rows.
  int32_t axis = 0;
  int32_t halo = 0;
};

inline bool has_window(const RowRule& rule) {
  return rule.kind == RowRule::Kind::window || rule.kind == RowRule::Kind::transposed;
}

// Whether the step shows by itself that its images' rows are on axis 1.
inline bool shows_rows(const RowRule& rule) {
  return has_window(rule) || rule.kind == RowRule::Kind::placed_resize;
}

// The most bytes of attributes that a step with a window may have.
constexpr int kMaxBandedParamsBytes = 4096;

}  // namespace forge::rt
