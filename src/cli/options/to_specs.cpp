#include "cli/options/to_specs.h"

#include <charconv>

#include "cli/options/common_flags.h"
#include "driver/execute.h"
#include "driver/parse.h"
#include "driver/parse_user_code.h"
#include "package/features.h"
#include "package/names.h"
#include "support/host.h"

namespace forge::cli {
namespace {

template <class Value>
std::vector<Value> parse_each(const Patterns& values, Value (*parse)(const Pattern&)) {
  std::vector<Value> parsed;
  parsed.reserve(values.size());
  for (const Pattern& value : values) parsed.push_back(parse(value));
  return parsed;
}

importer::Selection selection_of(const Settings& model) {
  importer::Selection selection;
  selection.graph = model.text("--graph");
  selection.checkpoint = model.text("--checkpoint");
  selection.signature = model.text("--signature");
  selection.inputs = parse_each(model.values("--input"), driver::parse_input);
  selection.outputs = parse_each(model.values("--output"), driver::parse_output);
  selection.fixed_inputs = parse_each(model.values("--set"), driver::parse_fixed_input);
  selection.training_ops = importer::parse_training_ops(model.text("--training-ops"));
  selection.states = parse_each(model.values("--state"), driver::parse_state);
  selection.labels = parse_each(model.values("--labels"), driver::parse_labels);
  return selection;
}

std::optional<driver::ImageSpec> image_spec(const Settings& model) {
  const Words flags = {"--image-fit", "--image-order", "--image-mean", "--image-scale"};
  if (std::ranges::none_of(flags, [&](const std::string& flag) { return model.has(flag); }))
    return std::nullopt;
  driver::ImageSpec image;
  if (model.text("--image-fit") == "crop") image.fit = rt::ImageRecord::Fit::crop;
  if (model.text("--image-fit") == "letterbox") image.fit = rt::ImageRecord::Fit::letterbox;
  image.is_bgr = model.text("--image-order") == "bgr";
  if (model.has("--image-mean")) image.mean = driver::parse_channels(model.values("--image-mean"));
  if (model.has("--image-scale"))
    image.scale = driver::parse_channels(model.values("--image-scale"));
  return image;
}

builder::UserCode user_code_of(const std::string& library, const std::vector<Settings>& models) {
  Patterns sources;
  Words dependencies;
  for (const Settings& model : models) {
    append(sources, model.values("--source"));
    append(dependencies, model.words("--dependency"));
  }
  return driver::parse_user_code(library, sources, models.at(0).values("--custom-op"),
                                 dependencies);
}

// --name overrides `name`. With neither, it comes from the graph.
driver::LibrarySpec library_spec(const Settings& settings, std::string name,
                                 std::vector<driver::ModelSpec> models,
                                 const std::vector<Settings>& of_models) {
  driver::LibrarySpec library = {.models = std::move(models),
                                 .graphdef_loader = has_feature(settings, package::kGraphDefLoader),
                                 .extra_ops = settings.words("--extra-ops"),
                                 .external_weights = settings.is_on("--external-weights")};
  if (settings.has("--name")) name = settings.text("--name");
  const fs::path& graph = library.models.at(0).selection.graph;
  if (!name.empty() || !graph.empty()) library.name = package::library_name(name, graph);
  library.code = user_code_of(library.name, of_models);

  if (has_feature(settings, package::kImageInput)) {
    library.image_input = settings.project().has_several_models ? driver::ImageInput::if_usable
                                                                : driver::ImageInput::required;
  } else if (std::ranges::any_of(library.models,
                                 [](const auto& model) { return model.image.has_value(); })) {
    // The settings may be meant for the samples alone, which can feed more kinds of input.
    const auto is_calibrated = [](const auto& model) { return !model.calibration.empty(); };
    library.image_input = std::ranges::any_of(library.models, is_calibrated)
                              ? driver::ImageInput::if_usable
                              : driver::ImageInput::required;
  }
  return library;
}

int thread_count(const Settings& settings) {
  if (settings.text("--threads") == "fast") return driver::kFastCores;
  return settings.number("--threads").value_or(1);
}

void require_target_for_runner(const Settings& settings) {
  const Words targets = settings.words("--target");
  if (settings.is_typed("--runner") && (targets.empty() || contains(targets, driver::kInProcess))) {
    throw Error(Fault::usage, "--runner needs a --target",
                "without one, forge runs the model itself");
  }
}

}  // namespace

std::vector<Settings> each_model(const Settings& settings) {
  std::vector<Settings> models;
  for (const ProjectLayers::Model& model : settings.project().models)
    models.push_back(settings.of_model(model));
  if (models.empty()) models.push_back(settings);
  return models;
}

// For tests and benchmarks, so it is no flag.
std::optional<int32_t> forced_band_rows() {
  const std::string text = host::variable("FORGE_BAND_ROWS").value_or("");
  if (text.empty()) return std::nullopt;
  int32_t rows = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, rows).ptr == end && rows >= 0) return rows;
  throw Error(Fault::usage, "FORGE_BAND_ROWS is '" + text + "'",
              "set it to a number of rows, or to 0 for no bands");
}

driver::ModelSpec model_spec(const Settings& model) {
  driver::ModelSpec spec = {.selection = selection_of(model), .image = image_spec(model)};
  if (model.text("--optimize") == "size") spec.goal = compiler::Goal::size;
  if (model.text("--weights") == "fp16") spec.weights = compiler::Weights::f16;
  if (model.text("--weights") == "int8") spec.weights = compiler::Weights::i8;
  if (model.text("--weights") == "int4") spec.weights = compiler::Weights::i4;
  if (model.text("--precision") == "fp16") spec.precision = compiler::Precision::f16;
  if (model.text("--precision") == "int8") spec.precision = compiler::Precision::i8;
  if (!model.text("--max-error").empty())
    spec.max_error = driver::parse_number(model.values("--max-error").back());
  spec.band_rows = forced_band_rows();
  if (spec.is_approximate()) {
    spec.calibration = parse_each(model.values("--calibrate"), driver::parse_feed);
    if (spec.calibration.empty()) spec.samples = feed_files(model);
  } else if (model.is_typed("--calibrate") && !model.has("--precision")) {
    throw Error(Fault::usage, "--calibrate needs --precision int8",
                "it also gives the samples that --precision fp16 and --weights are measured on");
  }
  return spec;
}

std::vector<driver::LibrarySpec> library_specs(const Settings& settings) {
  const std::vector<ProjectLayers::Model>& models = settings.project().models;
  if (models.empty()) return {library_spec(settings, "", {model_spec(settings)}, {settings})};

  const std::string shared_library = settings.text("--library");
  std::vector<driver::LibrarySpec> libraries;
  std::vector<driver::ModelSpec> members;
  for (const ProjectLayers::Model& model : models) {
    driver::ModelSpec spec = model_spec(settings.of_model(model));
    if (shared_library.empty()) {
      libraries.push_back(library_spec(settings, model.name, {spec}, {settings.of_model(model)}));
    } else {
      spec.name = model.name;
      members.push_back(spec);
    }
  }
  if (!members.empty())
    libraries.push_back(library_spec(settings, shared_library, members, each_model(settings)));
  return libraries;
}

bool has_feature(const Settings& settings, const char* feature) {
  return contains(settings.words("--with"), feature);
}

Words recipes_to_lock(const Settings& settings) {
  return driver::recipes_in_use(has_feature(settings, package::kGraphDefLoader),
                                settings.words("--dependency"));
}

driver::BuildSpec build_spec(const Settings& settings) {
  return {.targets = settings.words("--target"),
          .config_folders = settings.words("--config"),
          .toolchain = settings.per_target("--toolchain"),
          .sysroot = settings.per_target("--sysroot"),
          .min_os = settings.per_target("--min-os"),
          .cpu = settings.per_target("--cpu"),
          .debug_info = settings.is_on("--debug-info"),
          .imports = settings.words_by_target("--allow-import"),
          .runner = settings.per_target("--runner"),
          .jobs = settings.number("--jobs").value_or(0),
          .offline = settings.is_on("--offline"),
          .explain = settings.is_on("--explain"),
          .launcher = settings.text("--launcher")};
}

driver::LockSpec lock_spec(const Settings& settings) {
  return {settings.project().file, settings.is_on("--locked")};
}

std::vector<driver::FeedFile> feed_files(const Settings& settings) {
  return parse_each(settings.values("--feed"), driver::parse_feed);
}

verify::RuleLayers rule_layers(const Settings& model) {
  std::vector<verify::WrittenRule> in_project;
  std::vector<verify::WrittenRule> typed;
  for (const std::string& key : verify::rule_keys()) {
    const std::string flag = rule_flag_name(key);
    for (const Pattern& value : model.values(flag)) {
      (model.is_typed(flag) ? typed : in_project).push_back({key, value.text, value.place});
    }
  }
  return {in_project, typed};
}

driver::VerifySpec verify_spec(const Settings& settings,
                               const std::vector<driver::LibrarySpec>& libraries) {
  require_target_for_runner(settings);
  driver::VerifySpec spec = {.feeds = feed_files(settings),
                             .threads = thread_count(settings),
                             .update = settings.text("--update")};
  const std::vector<Settings> models = each_model(settings);
  auto model = models.begin();
  for (const driver::LibrarySpec& library : libraries) {
    for (size_t i = 0; i < library.models.size(); ++i, ++model) {
      spec.checks[library.label(i)] = {model->paths("--case"), rule_layers(*model)};
    }
  }
  return spec;
}

driver::RunRequest run_request(const Settings& settings) {
  require_target_for_runner(settings);
  return {.library = library_specs(settings).at(0),
          .build = build_spec(settings),
          .feeds = feed_files(settings),
          .threads = thread_count(settings),
          .update = settings.text("--update")};
}

}  // namespace forge::cli
