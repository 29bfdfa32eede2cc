// Reads a case.json, whose keys docs/commands.md describes.

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "verify/npy.h"
#include "verify/trial.h"

namespace forge::verify {
namespace {

using Json = nlohmann::ordered_json;

struct Case {
  model::Selection selection;
  Feeds feeds;
  std::vector<Array> expected;
  Tolerance tolerance;
};

Case parse_case(const Json& json, const fs::path& folder) {
  Case result;
  result.selection.graph = folder / json.at("graph").get<std::string>();
  if (json.contains("checkpoint")) {
    result.selection.checkpoint = folder / json.at("checkpoint").get<std::string>();
  }
  result.selection.signature = json.value("signature", "");
  const Json inputs = json.value("inputs", Json::object());
  for (const auto& [name, file] : inputs.items()) {
    result.feeds.emplace_back(name, read_tensor_file(folder / file.get<std::string>()));
  }
  for (const auto& [name, file] : json.at("outputs").items()) {
    result.selection.outputs.push_back({{}, name});
    result.expected.push_back(read_tensor_file(folder / file.get<std::string>()));
  }
  result.tolerance.of_mean = json.contains("mean_tolerance");
  result.tolerance.limit =
      json.value(result.tolerance.of_mean ? "mean_tolerance" : "tolerance", result.tolerance.limit);
  return result;
}

Case read_case(const fs::path& file) {
  const auto refuse = [&](std::string_view reason) {
    return Error(Fault::usage, fmt::format("{}: {}", file.string(), reason),
                 "a case names its \"graph\", and maps its \"inputs\" and \"outputs\" to files");
  };
  try {
    Case result = parse_case(Json::parse(read_file(file)), file.parent_path());
    if (result.expected.empty()) throw refuse("the case has no outputs, so it would prove nothing");
    return result;
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw refuse(what.substr(what.find("] ") + 2));
  }
}

}  // namespace

Trial load_case(const fs::path& folder) {
  Case parsed = read_case(fs::is_directory(folder) ? folder / "case.json" : folder);
  select_feeds(parsed.feeds, parsed.selection);
  model::LoadedGraph loaded = model::load(parsed.selection);
  Trial trial{compiler::compile(std::move(loaded.graph)), {}, parsed.expected, parsed.tolerance};
  trial.inputs =
      arrange_inputs(trial.model.inputs, loaded.input_names, parsed.feeds, Unfed::refuse);
  return trial;
}

}  // namespace forge::verify
