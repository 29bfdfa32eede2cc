#include "package/port_json.h"

#include <nlohmann/json.hpp>

namespace forge::package {
namespace {

using Json = nlohmann::ordered_json;

void add_quantization(const Quantization& quantization, Json& port) {
  const auto& [scales, zero_points, axis] = quantization;
  if (quantization.is_per_channel()) {
    port.update({{"scales", scales}, {"zero_points", zero_points}, {"quantized_axis", axis}});
  } else {
    port.update({{"scale", quantization.scale()}, {"zero_point", quantization.zero_point()}});
  }
}

std::optional<Quantization> read_quantization(const Json& port) {
  if (port.contains("scales")) {
    return Quantization{port.at("scales"), port.at("zero_points"), port.at("quantized_axis")};
  }
  if (!port.contains("scale")) return std::nullopt;
  return Quantization{{port.at("scale").get<float>()}, {port.at("zero_point").get<int32_t>()}};
}

}  // namespace

Json to_json(const compiler::Port& port) {
  Json dims = port.shape ? Json::array() : Json();
  for (const Dim dim : port.shape.value_or(Shape{})) dims.push_back(rt::is_known(dim) ? dim : -1);
  Json json = {{"name", port.name}, {"dtype", rt::dtype_name(port.dtype)}, {"shape", dims}};
  if (port.quantization) add_quantization(*port.quantization, json);
  if (!port.labels.empty()) json["labels"] = port.labels;
  return json;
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
    port.quantization = read_quantization(item);
    port.labels = item.value("labels", std::vector<std::string>());
    if (item.at("shape").is_null()) continue;
    port.shape = Shape();
    for (const Dim dim : item.at("shape")) port.shape->push(dim < 0 ? rt::kFreeDim : dim);
  }
  return ports;
}

}  // namespace forge::package
