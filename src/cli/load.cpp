#include "cli/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "support/log.h"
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

model::InputChoice parse_input(const Pattern& input) {
  if (input.text.find('=') == std::string::npos) return {input.text, std::nullopt};
  const auto [name, layout] = split_pair(input, "NAME=SHAPE");
  const size_t colon = layout.find(':');
  const bool has_type = colon != std::string::npos;
  model::InputChoice choice{name, parse_shape(has_type ? layout.substr(colon + 1) : layout),
                            parse_type(layout.substr(0, colon))};
  if (!choice.shape || (has_type && choice.dtype == DType::invalid)) {
    throw Error(Fault::usage,
                fmt::format("{}: '{}' is not a shape, for input '{}'", input.place, layout, name),
                "write sizes as in 1x224x224x3, ?x10 or scalar, and any type first: uint8:1x?x?x3");
  }
  return choice;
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

model::Selection to_selection(const ModelArguments& arguments, const verify::Feeds& feeds) {
  model::Selection selection;
  selection.graph = arguments.graph;
  selection.checkpoint = arguments.checkpoint;
  selection.signature = arguments.signature;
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
    selection.settings.push_back({name, value});
  }
  return selection;
}

compiler::Options compile_options(const ModelArguments& arguments) {
  return {.goal = arguments.optimize == "size" ? compiler::Goal::size : compiler::Goal::speed};
}

LoadedModel load_model(const ModelArguments& arguments, const verify::Feeds& feeds) {
  model::LoadedGraph loaded = model::load(to_selection(arguments, feeds));
  LoadedModel model{compiler::compile(std::move(loaded.graph), compile_options(arguments)),
                    loaded.files, loaded.input_names};
  if (loaded.chose_ports) {
    if (!loaded.signature.empty()) log::info("using signature " + loaded.signature);
    for (const auto& port : model.compiled.inputs) log::info("using input  " + describe(port));
    for (const auto& port : model.compiled.outputs) log::info("using output " + describe(port));
  }
  return model;
}

std::string describe(const compiler::Port& port) {
  return fmt::format("{} {} {}", port.name, rt::dtype_name(port.dtype), to_string(port.shape));
}

}  // namespace forge::cli
