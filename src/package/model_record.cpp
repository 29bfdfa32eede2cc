#include "package/model_record.h"

#include <nlohmann/json.hpp>

namespace forge::package {
namespace {

using Json = nlohmann::ordered_json;

Json encode(const std::vector<compiler::Port>& ports) {
  Json list = Json::array();
  for (const compiler::Port& port : ports) {
    const Json dims =
        port.shape ? Json(std::vector<Dim>(port.shape->begin(), port.shape->end())) : Json();
    list.push_back({{"name", port.name}, {"dtype", port.dtype}, {"shape", dims}});
  }
  return list;
}

std::vector<compiler::Port> decode_ports(const Json& list) {
  std::vector<compiler::Port> ports;
  for (const Json& item : list) {
    compiler::Port& port = ports.emplace_back();
    item.at("name").get_to(port.name);
    item.at("dtype").get_to(port.dtype);
    if (item.at("shape").is_null()) continue;
    port.shape = Shape();
    for (const Json& dim : item.at("shape")) port.shape->push(dim.get<Dim>());
  }
  return ports;
}

}  // namespace

// As CBOR, since JSON's text cannot hold a name that is not UTF-8.
std::string encode(const ModelRecord& record) {
  Json kernels = Json::array();
  for (const compiler::KernelUse& kernel : record.outline.kernels) {
    kernels.push_back(Json::array({kernel.name, kernel.symbol, kernel.source}));
  }
  Json models = Json::array();
  for (const compiler::Interface& model : record.outline.models) {
    models.push_back(Json::array({model.name, encode(model.inputs), encode(model.outputs)}));
  }
  Json errors = Json::array();
  for (const auto& [model, output, error] : record.weight_errors) {
    errors.push_back(Json::array({model, output, error}));
  }
  Json wider = Json::array();
  for (const auto& [model, node, weights] : record.outline.wider_layers) {
    wider.push_back(Json::array({model, node, weights}));
  }
  std::string bytes;
  Json::to_cbor({{"models", models},
                 {"is_external", record.outline.is_external},
                 {"takes_images", record.outline.takes_images},
                 {"takes_graphdefs", record.outline.takes_graphdefs},
                 {"weights", record.weights},
                 {"weight_errors", errors},
                 {"wider_layers", wider},
                 {"kernels", kernels},
                 {"weight_bytes", record.outline.weight_bytes},
                 {"program_sha256", record.program_sha256},
                 {"program_bytes", record.program_bytes},
                 {"source_file", record.source.file},
                 {"source_sha256", record.source.sha256},
                 {"optimize", record.optimize},
                 {"messages", record.messages}},
                bytes);
  return bytes;
}

ModelRecord decode_model_record(const std::string& bytes) {
  const Json json = Json::from_cbor(bytes);
  ModelRecord record;
  for (const Json& item : json.at("models")) {
    record.outline.models.push_back(
        {item.at(0), decode_ports(item.at(1)), decode_ports(item.at(2))});
  }
  record.outline.use(0);
  json.at("is_external").get_to(record.outline.is_external);
  json.at("takes_images").get_to(record.outline.takes_images);
  json.at("takes_graphdefs").get_to(record.outline.takes_graphdefs);
  json.at("weights").get_to(record.weights);
  for (const Json& item : json.at("weight_errors")) {
    record.weight_errors.push_back({item.at(0), item.at(1), item.at(2)});
  }
  for (const Json& item : json.at("wider_layers")) {
    record.outline.wider_layers.push_back({item.at(0), item.at(1), item.at(2)});
  }
  for (const Json& item : json.at("kernels")) {
    compiler::KernelUse& kernel = record.outline.kernels.emplace_back();
    item.at(0).get_to(kernel.name);
    item.at(1).get_to(kernel.symbol);
    item.at(2).get_to(kernel.source);
  }
  json.at("weight_bytes").get_to(record.outline.weight_bytes);
  json.at("program_sha256").get_to(record.program_sha256);
  json.at("program_bytes").get_to(record.program_bytes);
  json.at("source_file").get_to(record.source.file);
  json.at("source_sha256").get_to(record.source.sha256);
  json.at("optimize").get_to(record.optimize);
  json.at("messages").get_to(record.messages);
  return record;
}

}  // namespace forge::package
