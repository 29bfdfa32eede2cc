#include "runtime/extras/picture.h"

#include <cstring>

namespace forge::rt {
namespace {

// Up to here, float32 tells every pixel's centre from its edges.
constexpr int32_t kMaxImageSide = 1 << 22;
// Of red, green and blue, as in tf.image.rgb_to_grayscale.
constexpr float kGreyShares[3] = {0.2989F, 0.5870F, 0.1140F};

bool is_yuv(int32_t format) {
  return format == FORGE_IMAGE_NV12 || format == FORGE_IMAGE_NV21;
}

Dim pixel_bytes(int32_t format) {
  if (format == FORGE_IMAGE_BGRA || format == FORGE_IMAGE_RGBA) return 4;
  return format == FORGE_IMAGE_RGB ? 3 : 1;
}

Status read_stride(Resources& resources, size_t given, Dim min_stride, Dim rows, Dim& stride) {
  stride = given == 0 ? min_stride : static_cast<Dim>(given);
  if (stride >= min_stride && dim_product(stride, rows) < kMaxDim) return Status::ok;
  return resources.fail(Status::invalid_argument,
                        "an image's rows take {} bytes, and cannot lie {} apart",
                        {min_stride, stride});
}

// From the shares of red and blue in the luma, which ITU-R BT.601 and BT.709 give.
void set_yuv(int32_t yuv, bool has_v_first, PixelTransform& transform) {
  const bool is_709 = yuv == FORGE_YUV_709_VIDEO || yuv == FORGE_YUV_709_FULL;
  const bool is_full = yuv == FORGE_YUV_601_FULL || yuv == FORGE_YUV_709_FULL;
  const float red = is_709 ? 0.2126F : 0.299F;
  const float blue = is_709 ? 0.0722F : 0.114F;
  const float green = 1 - red - blue;
  const float chroma_gain = is_full ? 2 : 2 * 255.F / 224;
  const int u = has_v_first ? 2 : 1;
  const int v = 3 - u;

  transform.is_yuv = true;
  transform.yuv_zero[0] = is_full ? 0 : 16;
  transform.yuv_zero[u] = transform.yuv_zero[v] = 128;
  for (float* row : transform.yuv_to_rgb) row[0] = is_full ? 1 : 255.F / 219;
  transform.yuv_to_rgb[0][v] = chroma_gain * (1 - red);
  transform.yuv_to_rgb[2][u] = chroma_gain * (1 - blue);
  transform.yuv_to_rgb[1][v] = -transform.yuv_to_rgb[0][v] * red / green;
  transform.yuv_to_rgb[1][u] = -transform.yuv_to_rgb[2][u] * blue / green;
}

}  // namespace

Status Picture::open(const forge_image& image, Resources& resources) {
  const auto refuse = [&](const char* format, Message::Parts parts) {
    return resources.fail(Status::invalid_argument, format, parts);
  };
  if (image.format < FORGE_IMAGE_BGRA || image.format > FORGE_IMAGE_NV21) {
    return refuse("unsupported image format {}", {image.format});
  }
  if (image.yuv < 0 || image.yuv > FORGE_YUV_601_VIDEO) {
    return refuse("unsupported YUV encoding {}", {image.yuv});
  }
  if (image.yuv == 0 && is_yuv(image.format)) {
    return refuse(
        "an NV12 or NV21 image needs its yuv: choose BT.601 or BT.709, in the video range or the "
        "full one, as the frame's source says",
        {});
  }
  if (image.width < 1 || image.height < 1 || image.width > kMaxImageSide ||
      image.height > kMaxImageSide) {
    return refuse("an image cannot be {} by {} pixels", {image.width, image.height});
  }
  if (image.rotation % 90 != 0) {
    return refuse("an image's rotation must be a multiple of 90, not {}", {image.rotation});
  }
  if (image.data == nullptr) return refuse("the image has NULL for its data", {});

  format_ = image.format;
  yuv_ = image.yuv;
  pixels_ = static_cast<const uint8_t*>(image.data);
  Axis down{image.height, {}, false};
  Axis across{image.width, {pixel_bytes(format_), 2}, false};
  FORGE_TRY(read_stride(resources, image.row_bytes, across.size * across.step.pixel, down.size,
                        down.step.pixel));
  if (is_yuv(format_)) {
    const size_t stride = image.chroma_row_bytes != 0 ? image.chroma_row_bytes : image.row_bytes;
    FORGE_TRY(
        read_stride(resources, stride, (across.size + 1) / 2 * 2, down.size, down.step.chroma));
    chroma_ = image.chroma != nullptr ? static_cast<const uint8_t*>(image.chroma)
                                      : pixels_ + down.size * down.step.pixel;
  }

  const int quarters = (image.rotation / 90 % 4 + 4) % 4;
  down.is_reversed = quarters == 1 || quarters == 2;
  across.is_reversed = quarters == 2 || quarters == 3;
  rows_ = quarters % 2 == 0 ? down : across;
  columns_ = quarters % 2 == 0 ? across : down;
  return Status::ok;
}

void Picture::gather(Offset row, const Offset* columns, int count, uint32_t* words) const {
  const uint8_t* pixels = pixels_ + row.pixel;
  if (is_yuv(format_)) {
    const uint8_t* chroma = chroma_ + row.chroma;
    for (int i = 0; i < count; ++i) {
      uint16_t pair = 0;
      std::memcpy(&pair, chroma + columns[i].chroma, sizeof pair);
      words[i] = pixels[columns[i].pixel] | uint32_t{pair} << 8;
    }
  } else if (format_ == FORGE_IMAGE_GREY) {
    for (int i = 0; i < count; ++i) words[i] = pixels[columns[i].pixel];
  } else if (format_ == FORGE_IMAGE_RGB) {
    for (int i = 0; i < count; ++i) {
      const uint8_t* pixel = pixels + columns[i].pixel;
      words[i] = pixel[0] | uint32_t{pixel[1]} << 8 | uint32_t{pixel[2]} << 16;
    }
  } else {
    for (int i = 0; i < count; ++i) std::memcpy(words + i, pixels + columns[i].pixel, 4);
  }
}

PixelTransform Picture::transform(const ImageRecord& wanted, int channels) const {
  PixelTransform transform{};
  if (is_yuv(format_)) set_yuv(yuv_, format_ == FORGE_IMAGE_NV21, transform);
  transform.channels = channels;
  const auto byte_of = [&](int colour) {
    return format_ == FORGE_IMAGE_BGRA ? 2 - colour : colour;
  };
  for (int k = 0; k < 3; ++k) {
    transform.mean[k] = wanted.mean[k];
    transform.scale[k] = wanted.scale[k];
    if (format_ == FORGE_IMAGE_GREY) {
      transform.mix[k][0] = 1;
    } else if (channels == 1) {
      transform.mix[0][byte_of(k)] = kGreyShares[k];
    } else {
      transform.mix[k][byte_of(wanted.is_bgr != 0 ? 2 - k : k)] = 1;
    }
  }
  return transform;
}

}  // namespace forge::rt
