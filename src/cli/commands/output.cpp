#include "cli/commands/output.h"

#include <fmt/format.h>

#include "package/port_json.h"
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

Json error_json(const Error& error) {
  return {{"status", static_cast<int>(error.fault())}, {"errors", to_json(error.problems())}};
}

Json library_json(const driver::LibraryReport& library) {
  Json json = package::to_json(library.models.at(0));
  json["name"] = library.name;
  for (const compiler::Interface& model : library.models) {
    if (!model.name.empty()) json["holds"].push_back(package::to_json(model));
  }
  for (const auto& [model, output, error] : library.accuracy.weight_errors) {
    json["weight_errors"].push_back(
        {{"model", library.models[model].name}, {"output", output}, {"error", error}});
  }
  for (const auto& [model, node, weights] : library.wider_layers) {
    json["wider_layers"].push_back(
        {{"model", library.models[model].name}, {"node", node}, {"weights", name_of(weights)}});
  }
  for (const auto& [model, output, error, mean, samples] : library.accuracy.precision_errors) {
    json["precision_errors"].push_back({{"model", library.models[model].name},
                                        {"output", output},
                                        {"error", error},
                                        {"mean_error", mean},
                                        {"samples", samples}});
  }
  for (const auto& [model, node] : library.accuracy.float_layers) {
    json["float_layers"].push_back({{"model", library.models[model].name}, {"node", node}});
  }
  return json;
}

void print_ports(const driver::LibraryReport& library) {
  for (const auto& [name, inputs, outputs] : library.models) {
    if (!name.empty()) fmt::print("model    {}\n", name);
    for (const compiler::Port& port : inputs) fmt::print("input    {}\n", describe(port));
    for (const compiler::Port& port : outputs) fmt::print("output   {}\n", describe(port));
  }
}

}  // namespace forge::cli
