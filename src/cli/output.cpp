#include "cli/output.h"

#include <fmt/format.h>

#include "driver/compile_library.h"
#include "package/manifest.h"
#include "support/log.h"

namespace forge::cli {

void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

void log_errors(const std::vector<Problem>& problems) {
  for (const Problem& problem : problems) {
    log::error(problem.hint.empty() ? problem.message : problem.message + "\n  " + problem.hint);
  }
}

Json to_json(const std::vector<Problem>& problems) {
  Json list = Json::array();
  for (const Problem& problem : problems) {
    list.push_back({{"message", problem.message}, {"hint", problem.hint}});
  }
  return list;
}

namespace {

Json interface_json(const std::string& name, const compiler::Interface& model) {
  return {{"name", name},
          {"inputs", package::to_json(model.inputs)},
          {"outputs", package::to_json(model.outputs)}};
}

}  // namespace

Json ports_json(const std::string& name, const compiler::CompiledModel& model) {
  Json json = interface_json(name, model);
  for (const compiler::Interface& each : model.models) {
    if (!each.name.empty()) json["holds"].push_back(interface_json(each.name, each));
  }
  return json;
}

void print_ports(const compiler::CompiledModel& model) {
  for (const auto& [name, inputs, outputs] : model.models) {
    if (!name.empty()) fmt::print("model    {}\n", name);
    for (const compiler::Port& port : inputs) fmt::print("input    {}\n", describe(port));
    for (const compiler::Port& port : outputs) fmt::print("output   {}\n", describe(port));
  }
}

}  // namespace forge::cli
