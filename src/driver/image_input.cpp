#include "driver/image_input.h"

#include <algorithm>

#include "runtime/extras/image_layout.h"

namespace forge::driver {
namespace {

constexpr const char* kImageHint =
    "it must be float32 or uint8, with 1 or 3 channels; set its shape as in --input "
    "NAME=1x224x224x3";

bool takes_images(const Value& input) {
  if (!input.shape) return false;
  std::vector<int64_t> dims;
  for (const Dim dim : *input.shape) dims.push_back(rt::is_known(dim) ? dim : -1);
  rt::ImageLayout layout{};
  return rt::find_image_layout(
      {"", static_cast<int32_t>(input.dtype), input.shape->rank, dims.data()}, layout);
}

}  // namespace

rt::ImageRecord image_record(ImageInput image_input, const std::optional<ImageSpec>& image,
                             const Graph& graph) {
  if (image_input == ImageInput::off) return {};
  if (std::ranges::none_of(graph.main.params,
                           [&](ValueId id) { return takes_images(graph[id]); })) {
    if (!image) return {};
    throw Error(Fault::usage, graph.source + ": no input is an image", kImageHint);
  }
  const auto [fit, is_bgr, mean, scale] = image.value_or(ImageSpec());
  return {.fit = fit,
          .is_bgr = is_bgr ? 1 : 0,
          .mean = {mean[0], mean[1], mean[2]},
          .scale = {scale[0], scale[1], scale[2]}};
}

void require_image_model(const std::vector<compiler::Part>& parts) {
  for (const compiler::Part& part : parts) {
    if (part.image.fit != rt::ImageRecord::Fit::no_images) return;
  }
  throw Error(Fault::usage, "--with image-input, but no input is an image", kImageHint);
}

}  // namespace forge::driver
