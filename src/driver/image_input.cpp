#include "driver/image_input.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "runtime/extras/image_layout.h"
#include "support/log.h"

namespace forge::driver {
namespace {

using Channels = std::array<float, 3>;

constexpr const char* kImageHint =
    "it must be float32, uint8, or quantized int8 or int16, with 1 or 3 channels; set its shape as "
    "in --input NAME=1x224x224x3";
constexpr const char* kNormaliseHint =
    "pass --image-mean and --image-scale, as the model was trained";

Channels for_each_channel(const std::vector<float>& values) {
  if (values.size() == 3) return {values[0], values[1], values[2]};
  return values.size() == 1 ? Channels{values[0], values[0], values[0]} : Channels{NAN, NAN, NAN};
}

// Fills in what the settings leave out.
void apply_metadata(const Graph& graph, const std::string& input, ImageSpec& image) {
  const auto found = graph.metadata.normalization.find(input);
  if (found == graph.metadata.normalization.end() || (image.mean && image.scale)) return;
  const Normalization& stated = found->second;
  Words taken;
  if (!image.mean) {
    image.mean = for_each_channel(stated.mean);
    taken.push_back(fmt::format("--image-mean {}", fmt::join(stated.mean, ",")));
  }
  if (!image.scale) {
    image.scale = for_each_channel(stated.std);
    for (float& scale : *image.scale) scale = 1 / scale;
    taken.push_back(fmt::format("--image-scale 1/{}", fmt::join(stated.std, ",1/")));
  }
  log::info(fmt::format("input '{}' takes {} from the model's metadata", input, join(taken, " ")));
}

// With nothing to say what a pixel stands for, the 256 values of a pixel become those of a byte.
void use_raw_pixels(const Graph& graph, const compiler::Port& input, ImageSpec& image) {
  if (input.dtype == DType::i16) {
    throw Error(Fault::usage,
                fmt::format("{}: input '{}' is quantized to int16, and the model does not say how "
                            "to normalise its pixels",
                            graph.source, input.name),
                kNormaliseHint);
  }
  const bool is_signed = input.dtype == DType::i8;
  if (is_signed) image.mean = {128, 128, 128};
  log::info(fmt::format("input '{}' gets raw pixels{}; to normalise and quantize them instead, {}",
                        input.name, is_signed ? " less 128" : "", kNormaliseHint));
}

rt::ImageRecord record_for(const Graph& graph, const compiler::Port& input, ImageSpec image) {
  // Metadata describes real numbers, which bytes with no scale are not.
  if (input.quantization || input.dtype == DType::f32) apply_metadata(graph, input.name, image);
  const bool is_normalised = image.mean || image.scale;
  if (input.quantization && !is_normalised) use_raw_pixels(graph, input, image);

  rt::ImageRecord record = {image.fit, image.is_bgr ? 1 : 0, {}, {}};
  for (size_t k = 0; k < 3; ++k) {
    double mean = image.mean ? (*image.mean)[k] : 0;
    double scale = image.scale ? (*image.scale)[k] : 1;
    if (input.quantization && is_normalised) {
      scale /= input.quantization->scale();
      mean -= input.quantization->zero_point() / scale;
    }
    record.mean[k] = static_cast<float>(mean);
    record.scale[k] = static_cast<float>(scale);
    if (std::isfinite(record.mean[k]) && std::isfinite(record.scale[k])) continue;
    throw Error(Fault::usage,
                fmt::format("{}: input '{}' has no usable mean and scale for its pixels",
                            graph.source, input.name),
                kNormaliseHint);
  }
  return record;
}

}  // namespace

bool takes_images(const compiler::Port& input) {
  if (!input.shape || (input.quantization && !input.has_one_scale())) return false;
  std::vector<int64_t> dims;
  for (const Dim dim : *input.shape) dims.push_back(rt::is_known(dim) ? dim : -1);
  rt::ImageLayout layout{};
  return rt::find_image_layout(
      {"", static_cast<int32_t>(input.dtype), input.shape->rank, dims.data(),
       input.quantization ? input.quantization->scale() : 0, 0},
      layout);
}

void add_image_records(ImageInput image_input, const std::optional<ImageSpec>& image,
                       compiler::Part& part) {
  if (image_input == ImageInput::off) return;
  const Graph& graph = part.graph;
  std::vector<compiler::Port> inputs = compiler::input_ports(graph);
  std::erase_if(inputs, std::not_fn(takes_images));
  if (image_input == ImageInput::if_usable && !image) {
    std::erase_if(inputs, [&](const compiler::Port& input) {
      return input.dtype == DType::i16 && !graph.metadata.normalization.contains(input.name);
    });
  }
  if (inputs.empty() && image) {
    throw Error(Fault::usage, graph.source + ": no input is an image", kImageHint);
  }
  for (const compiler::Port& input : inputs) {
    const rt::ImageRecord record = record_for(graph, input, image.value_or(ImageSpec()));
    part.image_inputs.push_back(input.name);
    if (&input == inputs.data()) part.image = record;
    if (!std::ranges::equal(record.mean, part.image.mean) ||
        !std::ranges::equal(record.scale, part.image.scale)) {
      part.own_images[input.name] = record;
    }
  }
}

rt::ImageRecord image_record(const Graph& graph, const compiler::Port& input,
                             const ImageSpec& image) {
  if (takes_images(input)) return record_for(graph, input, image);
  throw Error(Fault::usage,
              fmt::format("input {} is fed an image, but is not one", describe(input)), kImageHint);
}

void require_image_model(const std::vector<compiler::Part>& parts) {
  for (const compiler::Part& part : parts) {
    if (part.image.fit != rt::ImageRecord::Fit::no_images) return;
  }
  throw Error(Fault::usage, "--with image-input, but no input is an image", kImageHint);
}

}  // namespace forge::driver
