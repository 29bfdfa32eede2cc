#include "cli/options/image_settings.h"

#include <fmt/format.h>

#include "driver/compile_library.h"
#include "package/manifest.h"
#include "runtime/extras/image_layout.h"

namespace forge::cli {
namespace {

using Fit = rt::ImageRecord::Fit;

constexpr const char* kImageHint =
    "it must be float32 or uint8, with 1 or 3 channels; set its shape as in --input "
    "NAME=1x224x224x3";

bool takes_pictures(const Value& input) {
  if (!input.shape) return false;
  std::vector<int64_t> dims;
  for (const Dim dim : *input.shape) dims.push_back(rt::is_known(dim) ? dim : -1);
  rt::ImageLayout layout{};
  return rt::find_image_layout(
      {"", static_cast<int32_t>(input.dtype), input.shape->rank, dims.data()}, layout);
}

void read_channels(const Words& given, const std::string& flag, float (&numbers)[3]) {
  if (given.empty()) return;
  if (given.size() != 1 && given.size() != 3) {
    throw Error(Fault::usage, fmt::format("{} has {} numbers", flag, given.size()),
                "give one for all channels, or three; in forge.yaml, write [X, Y, Z]");
  }
  for (size_t i = 0; i < 3; ++i) {
    numbers[i] = static_cast<float>(parse_number(given[i % given.size()], flag));
  }
}

}  // namespace

rt::ImageRecord image_settings(const Arguments& arguments, const Graph& graph) {
  const auto& [fit, order, mean, scale] = arguments.model.image;
  const bool is_set = !fit.empty() || !order.empty() || !mean.empty() || !scale.empty();
  if (!arguments.library.has(package::kImageInput)) {
    if (!is_set) return {};
    throw Error(Fault::usage, "the image settings need --with image-input",
                "in forge.yaml, write  with: [image-input]");
  }
  if (std::ranges::none_of(graph.main.params,
                           [&](ValueId id) { return takes_pictures(graph[id]); })) {
    if (!is_set) return {};
    throw Error(Fault::usage, graph.source + ": no input is an image", kImageHint);
  }
  rt::ImageRecord settings = {.fit = fit == "crop"        ? Fit::crop
                                     : fit == "letterbox" ? Fit::letterbox
                                                          : Fit::stretch,
                              .is_bgr = order == "bgr" ? 1 : 0,
                              .mean = {0, 0, 0},
                              .scale = {1, 1, 1}};
  read_channels(mean, "--image-mean", settings.mean);
  read_channels(scale, "--image-scale", settings.scale);
  return settings;
}

void require_image_model(const Arguments& arguments, const std::vector<compiler::Part>& parts) {
  const auto has_settings = [](const compiler::Part& part) {
    return part.image.fit != Fit::no_images;
  };
  // The key serves all of a project's models, of which only some may take pictures.
  if (!arguments.library.has(package::kImageInput) || arguments.has_several_models ||
      std::ranges::any_of(parts, has_settings)) {
    return;
  }
  throw Error(Fault::usage, "--with image-input, but no input is an image", kImageHint);
}

}  // namespace forge::cli
