#include "cli/output.h"

#include <fmt/core.h>

#include "cli/load.h"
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

Json to_json(const compiler::Port& port) {
  Json dims = port.shape ? Json::array() : Json();
  for (const Dim dim : port.shape.value_or(Shape{})) dims.push_back(rt::is_known(dim) ? dim : -1);
  return {{"name", port.name}, {"dtype", rt::dtype_name(port.dtype)}, {"shape", dims}};
}

namespace {

Json interface_json(const std::string& name, const compiler::Interface& model) {
  Json json = {{"name", name}, {"inputs", Json::array()}, {"outputs", Json::array()}};
  for (const compiler::Port& port : model.inputs) json["inputs"].push_back(to_json(port));
  for (const compiler::Port& port : model.outputs) json["outputs"].push_back(to_json(port));
  return json;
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
