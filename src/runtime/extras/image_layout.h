#pragma once

#include "runtime/api.h"
#include "runtime/dtype.h"

namespace forge::rt {

// Which axes of an input hold a picture.
struct ImageLayout {
  int rows;      // the columns follow
  int channels;  // before the rows, or after the columns
};

// False unless the input is float32, uint8, or quantized int8 or int16, has 1 or 3 channels, and
// has room for just one image.
inline bool find_image_layout(const forge_tensor_info& input, ImageLayout& layout) {
  const auto dtype = static_cast<DType>(input.dtype);
  const bool is_quantized = (dtype == DType::i8 || dtype == DType::i16) && input.scale != 0;
  if (dtype != DType::f32 && dtype != DType::u8 && !is_quantized) return false;
  if (input.rank < 3 || input.rank > 4) return false;
  const int first = input.rank - 3;
  const int last = input.rank - 1;
  if (first > 0 && input.dims[0] != 1 && input.dims[0] != -1) return false;
  const auto has_channels = [&](int axis) {
    return input.dims[axis] == 1 || input.dims[axis] == 3;
  };
  const bool channels_first = !has_channels(last) && has_channels(first);
  layout = channels_first ? ImageLayout{first + 1, first} : ImageLayout{first, last};
  return has_channels(layout.channels) || input.dims[last] == -1;
}

}  // namespace forge::rt
