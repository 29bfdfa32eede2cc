#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "builder/link/user_code.h"
#include "compiler/compile.h"
#include "config/variables.h"
#include "import/selection.h"
#include "support/files.h"

// What the driver is asked to work on. Nothing here says whether a flag or forge.yaml gave it.
namespace forge::driver {

// A file with the value of one input.
struct FeedFile {
  std::string input;  // may be empty
  fs::path file;
};

// How an image becomes an input.
struct ImageSpec {
  rt::ImageRecord::Fit fit = rt::ImageRecord::Fit::stretch;
  bool is_bgr = false;
  // None for what the model's metadata says, or else for 0 and 1.
  std::optional<std::array<float, 3>> mean = {};
  std::optional<std::array<float, 3>> scale = {};
};

// One model, and how to compile it.
struct ModelSpec {
  std::string name = {};  // within a library that is made for several; otherwise empty
  importer::Selection selection = {};
  compiler::Goal goal = compiler::Goal::speed;
  compiler::Weights weights = compiler::Weights::f32;
  compiler::Precision precision = compiler::Precision::f32;
  std::vector<FeedFile> calibration = {};  // files of samples, and folders of them
  // How far compact weights or a lower precision may move an output, as a share of its largest
  // value. With no limit, the layers that would move one too far stay wider.
  std::optional<double> max_error = {};
  std::vector<FeedFile> samples = {};  // to measure on with no calibration; other inputs are seeded
  std::optional<ImageSpec> image = {};    // none for the defaults
  bool streams_samples = false;           // they hold consecutive runs, as for `run --stream`
  bool uses_older_kernels = false;        // see compiler::Options; no flag sets it
  std::optional<int32_t> band_rows = {};  // likewise

  // Every command compiles with these, so that what is verified is what is built.
  compiler::Options compiler_options() const {
    return {.goal = goal,
            .weights = weights,
            .precision = precision,
            .uses_older_kernels = uses_older_kernels,
            .band_rows = band_rows};
  }
  bool has_samples() const { return !samples.empty() || !calibration.empty(); }
  // Whether its results differ from the graph's by design.
  bool is_approximate() const {
    return weights != compiler::Weights::f32 || precision != compiler::Precision::f32;
  }
};

enum class ImageInput {
  off,
  required,     // it is an error if no model takes images
  if_usable,    // for a setting that serves several models, of which only some may take images
  if_labelled,  // as if_usable if an output has labels, and otherwise off
};

// What a library holds. It is the same for every target.
struct LibrarySpec {
  std::string name = "model";          // the start of every C name
  std::vector<ModelSpec> models = {};  // the default one first
  ImageInput image_input = ImageInput::off;
  bool graphdef_loader = false;
  Words extra_ops = {};
  bool external_weights = false;
  builder::UserCode code = {};

  // What a model's results are filed under.
  const std::string& label(size_t model) const {
    return models[model].name.empty() ? name : models[model].name;
  }
};

// A setting that may differ between targets: `--cpu X` for all, and `--cpu rpi=X` for one.
struct PerTarget {
  std::map<std::string, config::Pattern> values;  // by target; "" for the others

  // Empty if it is not set.
  std::string of(const std::string& target) const {
    const auto value = values.find(values.contains(target) ? target : "");
    return value == values.end() ? "" : value->second.text;
  }
};

// What to build for, and with what. All of it that can change an archive reaches the commands of
// the build, and the builder keys each step on its command.
struct BuildSpec {
  Words targets = {};
  Words config_folders = {};  // with the user's own profiles, toolchains and recipes
  // These are laid over the targets' profiles.
  PerTarget toolchain = {};
  PerTarget sysroot = {};
  PerTarget min_os = {};
  PerTarget cpu = {};
  bool debug_info = false;
  std::map<std::string, Words> imports = {};  // to allow, by target; "" for all

  PerTarget runner = {};
  int jobs = 0;  // 0 for one a core
  bool offline = false;
  bool explain = false;
  std::string launcher = {};
};

}  // namespace forge::driver
