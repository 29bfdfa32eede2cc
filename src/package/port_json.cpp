#include "package/port_json.h"

#include <nlohmann/json.hpp>

namespace forge::package {
namespace {

using Json = nlohmann::ordered_json;

}  // namespace

Json to_json(const compiler::Port& port) {
  Json dims = port.shape ? Json::array() : Json();
  for (const Dim dim : port.shape.value_or(Shape{})) dims.push_back(rt::is_known(dim) ? dim : -1);
  return {{"name", port.name}, {"dtype", rt::dtype_name(port.dtype)}, {"shape", dims}};
}

Json to_json(const std::vector<compiler::Port>& ports) {
  Json list = Json::array();
  for (const compiler::Port& port : ports) list.push_back(to_json(port));
  return list;
}

Json to_json(const compiler::Interface& model) {
  return {
      {"name", model.name}, {"inputs", to_json(model.inputs)}, {"outputs", to_json(model.outputs)}};
}

std::vector<compiler::Port> read_ports(const Json& list) {
  std::vector<compiler::Port> ports;
  for (const Json& item : list) {
    compiler::Port& port = ports.emplace_back();
    port.name = item.at("name");
    port.dtype = compiler::dtype_named(item.at("dtype").get<std::string>());
    if (item.at("shape").is_null()) continue;
    port.shape = Shape();
    for (const Dim dim : item.at("shape")) port.shape->push(dim < 0 ? rt::kFreeDim : dim);
  }
  return ports;
}

}  // namespace forge::package
