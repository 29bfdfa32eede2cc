#include "driver/compile_library.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "cli/options/image_settings.h"
#include "compiler/passes/share_variables.h"
#include "driver/extra_ops.h"
#include "driver/weight_error.h"
#include "package/manifest.h"
#include "support/log.h"
#include "support/text.h"
#include "verify/npy.h"

namespace forge::cli {
namespace {

std::pair<std::string, std::string> split_pair(const Pattern& pair, std::string_view form) {
  const std::string& text = pair.text;
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw Error(Fault::usage, fmt::format("{}: '{}' is not {}", pair.place, text, form));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::optional<Shape> parse_shape(std::string text) {
  Shape shape;
  if (text == "scalar") return shape;
  std::ranges::replace_if(text, [](char c) { return c == ',' || c == 'X'; }, 'x');
  std::istringstream sizes(text + 'x');
  for (std::string size; std::getline(sizes, size, 'x');) {
    Dim dim = rt::kFreeDim;
    if (size != "?" && size != "-1") {
      const auto parsed = std::from_chars(size.data(), size.data() + size.size(), dim);
      if (parsed.ptr != size.data() + size.size() || dim < 0) return std::nullopt;
    }
    shape.push(dim);
  }
  return shape.too_many_dims ? std::nullopt : std::optional(shape);
}

DType parse_type(std::string_view name) {
  for (auto number = static_cast<int>(DType::string); number > 0; --number) {
    if (name == rt::dtype_name(static_cast<DType>(number))) return static_cast<DType>(number);
  }
  return DType::invalid;
}

importer::InputChoice parse_input(const Pattern& input) {
  if (input.text.find('=') == std::string::npos) return {input.text, std::nullopt};
  const auto [name, layout] = split_pair(input, "NAME=SHAPE");
  const size_t colon = layout.find(':');
  const bool has_type = colon != std::string::npos;
  importer::InputChoice choice{name, parse_shape(has_type ? layout.substr(colon + 1) : layout),
                               parse_type(layout.substr(0, colon))};
  if (!choice.shape || (has_type && choice.dtype == DType::invalid)) {
    throw Error(Fault::usage,
                fmt::format("{}: '{}' is not a shape, for input '{}'", input.place, layout, name),
                "write sizes as in 1x224x224x3, ?x10 or scalar, and any type first: uint8:1x?x?x3");
  }
  return choice;
}

void log_ports(const importer::LoadedGraph& loaded) {
  const Graph& graph = loaded.graph;
  if (!loaded.signature.empty()) log::info("using signature " + loaded.signature);
  for (const auto& port : compiler::ports_of(graph, graph.input_names, graph.main.params)) {
    log::info("using input  " + describe(port));
  }
  for (const auto& port : compiler::ports_of(graph, graph.output_names, graph.main.results)) {
    log::info("using output " + describe(port));
  }
}

// Models that were read from the same graph and checkpoint have the same variables.
void share_variables(std::vector<importer::LoadedGraph>& models) {
  std::map<std::vector<fs::path>, size_t> group_of_files;
  std::vector<std::vector<Graph*>> groups;  // in the models' order, whatever the paths are
  for (importer::LoadedGraph& loaded : models) {
    std::vector<fs::path> files = loaded.files;
    for (fs::path& file : files) file = fs::weakly_canonical(fs::absolute(file));
    const auto [group, is_new] = group_of_files.try_emplace(files, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(&loaded.graph);
  }
  uint16_t last_number = 0;
  for (const std::vector<Graph*>& group : groups) compiler::share_variables(group, last_number);
}

}  // namespace

verify::Feeds read_feeds(const ModelArguments& arguments) {
  verify::Feeds feeds;
  for (const std::string& feed : arguments.feeds) {
    const auto [name, file] = split_pair({feed, "--feed"}, "NAME=FILE");
    feeds.emplace_back(name, verify::read_tensor_file(file));
  }
  return feeds;
}

importer::Selection to_selection(const ModelArguments& arguments, const verify::Feeds& feeds) {
  importer::Selection selection;
  selection.graph = arguments.graph;
  selection.checkpoint = arguments.checkpoint;
  selection.signature = arguments.signature;
  selection.training_ops = importer::parse_training_ops(arguments.training_ops);
  for (const Pattern& input : arguments.inputs) selection.inputs.push_back(parse_input(input));
  verify::select_feeds(feeds, selection);
  for (const Pattern& output : arguments.outputs) {
    if (output.text.find('=') == std::string::npos) {
      selection.outputs.push_back({{}, output.text});
    } else {
      const auto [alias, name] = split_pair(output, "ALIAS=NAME");
      selection.outputs.push_back({alias, name});
    }
  }
  for (const Pattern& setting : arguments.settings) {
    const auto [name, value] = split_pair(setting, "NAME=VALUE");
    selection.fixed_inputs.push_back({name, value});
  }
  return selection;
}

compiler::Options compile_options(const ModelArguments& arguments) {
  using compiler::Weights;
  return {.goal = arguments.optimize == "size" ? compiler::Goal::size : compiler::Goal::speed,
          .weights = arguments.weights == "fp16"   ? Weights::f16
                     : arguments.weights == "int8" ? Weights::i8
                                                   : Weights::f32};
}

LoadedLibrary load_library(const Arguments& arguments, const verify::Feeds& feeds) {
  const std::vector<compiler::KernelUse> extra = extra_kernels(arguments.library.extra_ops);
  const std::vector<Arguments> models = each_model(arguments);
  std::vector<importer::LoadedGraph> graphs;
  graphs.reserve(models.size());
  for (const Arguments& one : models)
    graphs.push_back(importer::load(to_selection(one.model, feeds)));
  share_variables(graphs);

  LoadedLibrary library;
  std::vector<compiler::Part> parts;
  for (size_t index = 0; index < models.size(); ++index) {
    const Arguments& one = models[index];
    importer::Selection selection = to_selection(one.model, feeds);
    compiler::Options options = compile_options(one.model);
    importer::LoadedGraph& loaded = graphs[index];
    options.weights = compiler::Weights::f32;  // until it is known what rounding them costs
    compiler::lower(loaded.graph, options);
    if (loaded.chose_ports) log_ports(loaded);
    const rt::ImageRecord image = image_settings(one, loaded.graph);
    parts.push_back({one.model.name, std::move(loaded.graph), image});
    append(library.files, loaded.files);
    library.models.push_back({one.model, loaded.input_names});

    if (!arguments.library.has(package::kGraphDefLoader)) continue;
    selection.leaves_weights_out = true;
    parts.push_back({one.model.name, importer::load(selection).graph, image});
    compiler::lower(parts.back().graph, options);
  }
  require_image_model(arguments, parts);
  const Rounding rounding = round_weights(parts, library.models);
  library.weight_errors = rounding.errors;
  library.compiled = compiler::link(parts, arguments.library.external_weights);
  library.compiled.wider_layers = rounding.wider_layers;
  compiler::add_kernels(library.compiled, extra);
  return library;
}

verify::Subject load_subject(importer::Selection selection, const ModelArguments& arguments) {
  if (!arguments.training_ops.empty()) {
    selection.training_ops = importer::parse_training_ops(arguments.training_ops);
  }
  const compiler::Options options = compile_options(arguments);
  importer::LoadedGraph loaded = importer::load(selection);
  std::vector<compiler::Part> parts;
  parts.push_back({"", std::move(loaded.graph)});
  compiler::lower(parts[0].graph, {.goal = options.goal});
  round_weights(parts, {{arguments, loaded.input_names}});
  return {selection, options, compiler::link(parts), loaded.input_names};
}

verify::Subject subject_of(const compiler::CompiledModel& library, size_t model,
                           const LoadedModel& loaded, const verify::Feeds& feeds) {
  verify::Subject subject = {to_selection(loaded.arguments, feeds),
                             compile_options(loaded.arguments), library, loaded.input_names};
  subject.model.use(model);
  return subject;
}

double parse_number(const std::string& text, const std::string& flag) {
  std::istringstream stream(text);
  double number = 0;
  double divisor = 1;
  char slash = '/';
  stream >> number;
  if (stream && !stream.eof()) stream >> slash >> divisor;
  if (stream && stream.eof() && slash == '/' &&
      std::isfinite(static_cast<float>(number / divisor))) {
    return number / divisor;
  }
  throw Error(Fault::usage, fmt::format("{}: '{}' is not a number", flag, text),
              "write it as in 0.5, 1e-3 or 1/255");
}

std::string describe(const compiler::Port& port) {
  return fmt::format("{} {} {}", port.name, rt::dtype_name(port.dtype), to_string(port.shape));
}

}  // namespace forge::cli
