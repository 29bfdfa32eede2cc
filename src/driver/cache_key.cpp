#include "driver/cache_key.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "builder/engine/cache_entry.h"
#include "feed/sample_files.h"
#include "import/fingerprint.h"
#include "package/features.h"
#include "support/hash.h"

namespace forge::driver {
namespace {

// Each add_flags() binds all the fields of its spec by position. So a new field does not compile
// until it is named here.

void add_flags(const ImageSpec& image, Words& flags) {
  const auto& [fit, is_bgr, mean, scale] = image;
  using Fit = rt::ImageRecord::Fit;
  const char* fit_name = fit == Fit::crop        ? "crop"
                         : fit == Fit::letterbox ? "letterbox"
                                                 : "stretch";
  flags.push_back(fmt::format("--image-fit {}", fit_name));
  flags.push_back(fmt::format("--image-order {}", is_bgr ? "bgr" : "rgb"));
  if (mean) flags.push_back(fmt::format("--image-mean {}", fmt::join(*mean, ",")));
  if (scale) flags.push_back(fmt::format("--image-scale {}", fmt::join(*scale, ",")));
}

void add_flags(const ModelSpec& model, Words& flags) {
  const auto& [name, selection, goal, weights, precision, calibration, max_error, samples, image,
               streams_samples, uses_older_kernels, band_rows] = model;
  if (!name.empty()) flags.push_back("--model " + name);
  append(flags, importer::to_words(selection));
  flags.push_back(fmt::format("--optimize {}", name_of(goal)));
  if (weights != compiler::Weights::f32)
    flags.push_back(fmt::format("--weights {}", name_of(weights)));
  if (precision != compiler::Precision::f32)
    flags.push_back(fmt::format("--precision {}", name_of(precision)));
  for (const auto& [input, path] : calibration) {
    flags.push_back(fmt::format("--calibrate {}={}", input, path.string()));
  }
  if (max_error) flags.push_back(fmt::format("--max-error {}", *max_error));
  for (const auto& [input, file] : samples) {
    flags.push_back(fmt::format("--feed {}={}", input, file.string()));
  }
  if (streams_samples) flags.emplace_back("--stream");
  if (uses_older_kernels) flags.emplace_back("with older kernels");
  if (band_rows) flags.push_back(fmt::format("FORGE_BAND_ROWS={}", *band_rows));
  if (image) add_flags(*image, flags);
}

void add_flags(const LibrarySpec& library, Words& flags) {
  // The name is not in the Program, so libraries of several names share one entry.
  const auto& [name, models, image_input, graphdef_loader, extra_ops, external_weights, code] =
      library;
  for (const ModelSpec& model : models) add_flags(model, flags);
  if (image_input != ImageInput::off) {
    const char* condition = image_input == ImageInput::if_usable     ? " (if usable)"
                            : image_input == ImageInput::if_labelled ? " (if labelled)"
                                                                     : "";
    flags.push_back(fmt::format("--with {}{}", package::kImageInput, condition));
  }
  if (graphdef_loader) flags.push_back(fmt::format("--with {}", package::kGraphDefLoader));
  for (const std::string& op : extra_ops) flags.push_back("--extra-ops " + op);
  if (external_weights) flags.emplace_back("--external-weights");
  // Of the user's code, only what the ops' shape functions say is in the Program.
  for (const auto& [op, file] : code.custom_ops)
    flags.push_back(fmt::format("--custom-op {}={}", op, file.string()));
}

}  // namespace

std::vector<fs::path> input_files(const LibrarySpec& library) {
  std::vector<fs::path> files;
  for (const ModelSpec& model : library.models) {
    append(files, importer::files_in_reach(model.selection));
    for (const FeedFile& sample : model.samples) files.push_back(sample.file);
    for (const FeedFile& source : model.calibration)
      append(files, feed::sample_files(source.file).samples);
  }
  return files;
}

builder::Provenance provenance_of(const LibrarySpec& library) {
  builder::Provenance provenance = {"compile " + library.models.at(0).selection.graph.string()};
  add_flags(library, provenance.flags);
  // By their contents: a checkout or a restored cache gives files any time at all.
  for (const fs::path& file : input_files(library)) {
    std::string& hash = provenance.inputs[file.string()];
    if (hash.empty()) hash = sha256_of_file(file);
  }
  return provenance;
}

std::string cache_key(const builder::Provenance& provenance) {
  Words fields = provenance.flags;
  for (const auto& [title, key] : provenance.inputs) append(fields, {title, key});
  return sha256_of_fields(fields).substr(0, builder::kKeyDigits);
}

}  // namespace forge::driver
