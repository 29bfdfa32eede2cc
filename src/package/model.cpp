#include "package/model.h"

#include <nlohmann/json.hpp>

#include "support/mapped_file.h"

namespace forge::package {
namespace {

using Json = nlohmann::ordered_json;

Json encode(const std::vector<compiler::Port>& ports) {
  Json list = Json::array();
  for (const compiler::Port& port : ports) {
    const Json dims =
        port.shape ? Json(std::vector<Dim>(port.shape->begin(), port.shape->end())) : Json();
    list.push_back({{"name", port.name},
                    {"dtype", port.dtype},
                    {"shape", dims},
                    {"alias", port.alias},
                    {"labels", port.labels},
                    {"takes_images", port.takes_images}});
    if (!port.quantization) continue;
    const auto& [scales, zero_points, axis] = *port.quantization;
    list.back()["quantization"] = Json::array({scales, zero_points, axis});
  }
  return list;
}

std::vector<compiler::Port> decode_ports(const Json& list) {
  std::vector<compiler::Port> ports;
  for (const Json& item : list) {
    compiler::Port& port = ports.emplace_back();
    item.at("name").get_to(port.name);
    item.at("dtype").get_to(port.dtype);
    item.at("alias").get_to(port.alias);
    item.at("labels").get_to(port.labels);
    item.at("takes_images").get_to(port.takes_images);
    if (const auto found = item.find("quantization"); found != item.end()) {
      port.quantization = Quantization{found->at(0), found->at(1), found->at(2)};
    }
    if (item.at("shape").is_null()) continue;
    port.shape = Shape();
    for (const Json& dim : item.at("shape")) port.shape->push(dim.get<Dim>());
  }
  return ports;
}

Json encode(const Accuracy& accuracy) {
  Json json = {{"weights", Json::array()}, {"precision", Json::array()}, {"float", Json::array()}};
  for (const auto& [model, output, error] : accuracy.weight_errors) {
    json["weights"].push_back(Json::array({model, output, error}));
  }
  for (const auto& [model, output, error, mean_error, samples] : accuracy.precision_errors) {
    json["precision"].push_back(Json::array({model, output, error, mean_error, samples}));
  }
  for (const auto& [model, node] : accuracy.float_layers) {
    json["float"].push_back(Json::array({model, node}));
  }
  return json;
}

Accuracy decode_accuracy(const Json& json) {
  Accuracy accuracy;
  for (const Json& item : json.at("weights")) {
    accuracy.weight_errors.push_back({item.at(0), item.at(1), item.at(2)});
  }
  for (const Json& item : json.at("precision")) {
    accuracy.precision_errors.push_back(
        {item.at(0), item.at(1), item.at(2), item.at(3), item.at(4)});
  }
  for (const Json& item : json.at("float")) {
    accuracy.float_layers.push_back({item.at(0), item.at(1)});
  }
  return accuracy;
}

}  // namespace

// The description is CBOR, since JSON cannot hold a name that is not UTF-8. The Programs follow it
// as they are, since they may be large.
void write_model(const fs::path& file, const Model& model) {
  const compiler::CompiledModel& compiled = model.compiled;
  Json kernels = Json::array();
  for (const auto& [name, symbol, source] : compiled.kernels) {
    kernels.push_back(Json::array({name, symbol, source}));
  }
  Json models = Json::array();
  for (const auto& [name, inputs, outputs] : compiled.models) {
    models.push_back(Json::array({name, encode(inputs), encode(outputs)}));
  }
  Json wider = Json::array();
  for (const auto& [index, node, weights] : compiled.wider_layers) {
    wider.push_back(Json::array({index, node, weights}));
  }
  std::string description;
  Json::to_cbor({{"models", models},
                 {"kernels", kernels},
                 {"wider_layers", wider},
                 {"step_count", compiled.step_count},
                 {"weight_bytes", compiled.weight_bytes},
                 {"is_external", compiled.is_external},
                 {"takes_images", compiled.takes_images},
                 {"takes_graphdefs", compiled.takes_graphdefs},
                 {"program_bytes", compiled.program.size()},
                 {"external_program_bytes", compiled.external_program.size()},
                 {"program_sha256", model.program_sha256},
                 {"source_file", model.source.file},
                 {"source_sha256", model.source.sha256},
                 {"goal", model.goal},
                 {"weights", model.weights},
                 {"precision", model.precision},
                 {"accuracy", encode(model.accuracy)},
                 {"messages", model.messages}},
                description);
  write_file_of_pieces(file, {description, compiled.program, compiled.external_program});
}

Model read_model(const fs::path& file) {
  const MappedFile mapped(file);
  const std::string_view bytes = mapped.bytes();
  const Json json = Json::from_cbor(bytes, /*strict=*/false);
  Model model;
  compiler::CompiledModel& compiled = model.compiled;
  for (const Json& item : json.at("models")) {
    compiled.models.push_back({item.at(0), decode_ports(item.at(1)), decode_ports(item.at(2))});
  }
  for (const Json& item : json.at("kernels")) {
    compiled.kernels.push_back({item.at(0), item.at(1), item.at(2)});
  }
  for (const Json& item : json.at("wider_layers")) {
    compiled.wider_layers.push_back({item.at(0), item.at(1), item.at(2)});
  }
  json.at("step_count").get_to(compiled.step_count);
  json.at("weight_bytes").get_to(compiled.weight_bytes);
  json.at("is_external").get_to(compiled.is_external);
  json.at("takes_images").get_to(compiled.takes_images);
  json.at("takes_graphdefs").get_to(compiled.takes_graphdefs);
  json.at("program_sha256").get_to(model.program_sha256);
  json.at("source_file").get_to(model.source.file);
  json.at("source_sha256").get_to(model.source.sha256);
  json.at("goal").get_to(model.goal);
  json.at("weights").get_to(model.weights);
  json.at("precision").get_to(model.precision);
  model.accuracy = decode_accuracy(json.at("accuracy"));
  json.at("messages").get_to(model.messages);

  const size_t linked = json.at("program_bytes");
  const size_t external = json.at("external_program_bytes");
  compiled.program = bytes.substr(bytes.size() - external - linked, linked);
  compiled.external_program = bytes.substr(bytes.size() - external);
  return model;
}

}  // namespace forge::package
