#pragma once

#include "runtime/microkernels/pixels.h"
#include "runtime/program.h"
#include "runtime/resources.h"

namespace forge::rt {

// A caller's image, as it stands after its rotation.
class Picture {
 public:
  // A place along an axis, in bytes. Those of a row and a column add up to a pixel's.
  struct Offset {
    Dim pixel;
    Dim chroma;
  };

  struct Axis {
    Dim size;
    Offset step;
    bool is_reversed;

    Offset offset_of(Dim at) const {
      if (is_reversed) at = size - 1 - at;
      return {at * step.pixel, at / 2 * step.chroma};
    }
  };

  Status open(const forge_image& image, Resources& resources);

  const Axis& rows() const { return rows_; }
  const Axis& columns() const { return columns_; }

  // Reads `count` pixels of one row, as PixelBlock takes them.
  void gather(Offset row, const Offset* columns, int count, uint32_t* words) const;
  PixelTransform transform(const ImageRecord& wanted, int channels) const;

 private:
  int32_t format_ = 0;
  int32_t yuv_ = 0;
  const uint8_t* pixels_ = nullptr;
  const uint8_t* chroma_ = nullptr;
  Axis rows_{};
  Axis columns_{};
};

}  // namespace forge::rt
