// Rotates, resizes and normalises a picture straight into an input tensor.

#include <cmath>
#include <cstring>
#include <limits>

#include "runtime/extras/image_layout.h"
#include "runtime/extras/picture.h"
#include "runtime/kernels/common/number.h"
#include "runtime/platform/float_mode.h"
#include "runtime/session.h"

namespace forge::rt {
namespace {

using Fit = ImageRecord::Fit;
constexpr int kPixels = PixelBlock::kPixels;

struct Span {
  Dim first;
  Dim size;

  bool holds(Dim at) const { return at >= first && at < first + size; }
};

// Along one axis, which part of the picture goes to which part of the tensor.
struct Stretch {
  Span from;
  Span to;

  // As tf.image.resize, whose pixels' centres lie at halves. Gives the weight of `high`.
  float locate(const Picture::Axis& axis, Dim at, Picture::Offset& low,
               Picture::Offset& high) const {
    const float scale = static_cast<float>(from.size) / static_cast<float>(to.size);
    const float source = (static_cast<float>(at - to.first) + 0.5F) * scale - 0.5F;
    const float before = std::floor(source);
    const auto offset_of = [&](Dim pixel) {
      return axis.offset_of(from.first + maximum<Dim>(minimum(pixel, from.size - 1), 0));
    };
    low = offset_of(static_cast<Dim>(before));
    high = offset_of(static_cast<Dim>(before) + 1);
    return source - before;
  }
};

// Rounds where Keras's smart_resize and tf.image.resize_with_pad do.
Stretch fit_axis(Fit fit, Dim from, Dim to, Dim other_from, Dim other_to) {
  Stretch stretch{{0, from}, {0, to}};
  if (fit == Fit::crop) {
    const double kept = static_cast<double>(other_from) * to / other_to;
    stretch.from.size = static_cast<Dim>(maximum(minimum<double>(kept, from), 1.0));
    stretch.from.first = (from - stretch.from.size) / 2;
  } else if (fit == Fit::letterbox) {
    const auto ratio = [](Dim a, Dim b) { return static_cast<float>(a) / static_cast<float>(b); };
    const float size = from / maximum(ratio(from, to), ratio(other_from, other_to));
    stretch.to.size = maximum<Dim>(minimum(static_cast<Dim>(size), to), 1);
    stretch.to.first = maximum<Dim>(static_cast<Dim>((static_cast<float>(to) - size) / 2), 0);
    stretch.to.first = minimum(stretch.to.first, to - stretch.to.size);
  }
  return stretch;
}

template <typename T>
T to_element(float value) {
  if constexpr (std::is_integral_v<T>) {
    // Counted from the lowest value, so that truncation rounds down.
    constexpr int kLowest = std::is_signed_v<T> ? -std::numeric_limits<T>::max() - 1 : 0;
    constexpr float kSpan = std::numeric_limits<T>::max() - kLowest;
    const float above = value - kLowest;
    return static_cast<T>(static_cast<int>(above > 0 ? (above < kSpan ? above + 0.5F : kSpan) : 0) +
                          kLowest);
  } else {
    return value;
  }
}

class ImageResampler {
 public:
  ImageResampler(const Picture& picture, const ImageRecord& settings, const ImageLayout& layout,
                 Tensor& tensor, CpuFeatures cpu)
      : picture_(picture),
        tensor_(tensor),
        cpu_(cpu),
        height_(tensor.shape[layout.rows]),
        width_(tensor.shape[layout.rows + 1]),
        is_planar_(layout.channels < layout.rows || tensor.shape[layout.channels] == 1),
        transform_(picture.transform(settings, static_cast<int>(tensor.shape[layout.channels]))),
        down_(fit_axis(settings.fit, picture.rows().size, height_, picture.columns().size, width_)),
        across_(
            fit_axis(settings.fit, picture.columns().size, width_, picture.rows().size, height_)) {}

  void run(ThreadPool& threads) const {
    constexpr Dim kCostOfPixel = 100;
    threads.run(height_, dim_product(width_, kCostOfPixel), this,
                [](const void* self, Dim begin, Dim end, int) {
                  static_cast<const ImageResampler*>(self)->resample_rows(begin, end);
                });
  }

 private:
  // In strips, so that the columns' places are worked out once, and a rotated picture's rows stay
  // in the cache.
  void resample_rows(Dim begin, Dim end) const {
    PixelBlock block{};
    Picture::Offset columns[2][kPixels];
    for (Dim first = 0; first < width_;) {
      const bool is_inside = across_.to.holds(first);
      const Dim edge = is_inside                  ? across_.to.first + across_.to.size
                       : first < across_.to.first ? across_.to.first
                                                  : width_;
      const auto count = static_cast<int>(minimum<Dim>(edge - first, kPixels));
      for (int i = 0; is_inside && i < count; ++i) {
        block.across[i] =
            across_.locate(picture_.columns(), first + i, columns[0][i], columns[1][i]);
      }
      for (Dim row = begin; row < end; ++row) {
        if (is_inside && down_.to.holds(row)) {
          Picture::Offset rows[2];
          block.down = down_.locate(picture_.rows(), row, rows[0], rows[1]);
          for (int i = 0; i < 4; ++i) {
            picture_.gather(rows[i / 2], columns[i % 2], count, block.corners[i]);
          }
          microkernel::blend_pixels(cpu_)(transform_, block);
        } else {
          fill_black(block);
        }
        store(block, row * width_ + first, count);
      }
      first += count;
    }
  }

  void fill_black(PixelBlock& block) const {
    for (int k = 0; k < 3; ++k) {
      for (float& value : block.channels[k]) value = (0 - transform_.mean[k]) * transform_.scale[k];
    }
  }

  void store(const PixelBlock& block, Dim pixel, int count) const {
    switch (tensor_.dtype) {
      case DType::u8:
        return store_as<u8>(block, pixel, count);
      case DType::i8:
        return store_as<i8>(block, pixel, count);
      case DType::i16:
        return store_as<i16>(block, pixel, count);
      default:
        return store_as<f32>(block, pixel, count);
    }
  }

  template <typename T>
  void store_as(const PixelBlock& block, Dim pixel, int count) const {
    if (is_planar_) {
      for (int k = 0; k < transform_.channels; ++k) {
        T* out = tensor_.as<T>() + k * height_ * width_ + pixel;
        for (int i = 0; i < count; ++i) out[i] = to_element<T>(block.channels[k][i]);
      }
      return;
    }
    T* out = tensor_.as<T>() + 3 * pixel;
    for (int i = 0; i < count; ++i) {
      for (int k = 0; k < 3; ++k) out[3 * i + k] = to_element<T>(block.channels[k][i]);
    }
  }

  const Picture& picture_;
  Tensor& tensor_;
  CpuFeatures cpu_;
  Dim height_;
  Dim width_;
  bool is_planar_;
  PixelTransform transform_;
  Stretch down_;
  Stretch across_;
};

// The loader does not check an input's own record, as only libraries that take images read it.
Status find_settings(forge_session& session, int32_t index, ImageRecord& settings) {
  const Program& program = session.executor().program();
  const ModelRecord& model = program.model();
  const uint64_t own =
      program[model.values][program[model.main.params][session.input_place(index)]].image;
  settings = model.image;
  if (own == 0) return Status::ok;
  if (own > program.header().total_bytes - sizeof settings) {
    return session.resources().fail(Status::invalid_program, "the Program is malformed");
  }
  std::memcpy(&settings, program.at(own), sizeof settings);
  return Status::ok;
}

Status set_image(forge_session& session, int32_t index, const forge_image* image) {
  Resources& resources = session.resources();
  const auto refuse = [&](const char* format, Message::Parts parts) {
    return resources.fail(Status::invalid_argument, format, parts);
  };
  forge_tensor_info wanted;
  FORGE_TRY(session.input_info(index, &wanted));
  if (image == nullptr) return refuse("the argument for the image is NULL", {});
  ImageRecord settings{};
  FORGE_TRY(find_settings(session, index, settings));
  if (settings.fit == Fit::no_images) {
    return refuse("the model has no settings for images; export it --with image-input", {});
  }
  ImageLayout layout{};
  if (!find_image_layout(wanted, layout)) {
    return refuse(
        "input '{}' is not one image of float32, uint8 or quantized values, with 1 or 3 channels",
        {wanted.name});
  }
  Picture picture;
  FORGE_TRY(picture.open(*image, resources));

  int64_t dims[4] = {1};
  dims[layout.rows] = picture.rows().size;
  dims[layout.rows + 1] = picture.columns().size;
  dims[layout.channels] = 3;
  for (int axis = 0; axis < wanted.rank; ++axis) {
    if (wanted.dims[axis] >= 0) dims[axis] = wanted.dims[axis];
  }
  Tensor* input = nullptr;
  FORGE_TRY(session.reserve_input(index, {wanted.dtype, wanted.rank, dims, image->data, 0}, input));
  if (input->bytes == 0) return Status::ok;
  const FloatMode mode;
  ImageResampler(picture, settings, layout, *input, resources.cpu).run(resources.threads);
  return Status::ok;
}

}  // namespace
}  // namespace forge::rt

forge_status forge_set_image(forge_session* session, int32_t index, const forge_image* image) {
  using forge::rt::Status;
  if (session == nullptr) return static_cast<forge_status>(Status::invalid_argument);
  return session->report(forge::rt::set_image(*session, index, image));
}
