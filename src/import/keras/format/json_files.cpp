#include "import/keras/format/json_files.h"

#include <fmt/format.h>

#include <set>

#include "support/json_file.h"
#include "support/text_file.h"

namespace forge::keras {

std::string read_json_model(const fs::path& file) {
  std::string text(without_utf8_mark(read_file(file)));
  text.erase(0, text.find_first_not_of(" \t\r\n"));
  if (!text.starts_with('"')) return text;
  const auto inner = nlohmann::ordered_json::parse(text, nullptr, false);
  if (!inner.is_string()) throw Error(Fault::model, "the JSON is cut short or damaged");
  return inner.get<std::string>();
}

std::string read_keras_version(const fs::path& metadata) try {
  return read_json(metadata).value("keras_version", "");
} catch (const nlohmann::json::exception&) {
  throw Error(Fault::model, metadata.string() + " is damaged", "copy or save the model again");
}

std::vector<fs::path> read_shard_index(const fs::path& index) {
  std::set<fs::path> shards;
  try {
    const nlohmann::ordered_json contents = read_json(index);
    // A layer's entry is one name, or a list of them.
    for (const auto& names : contents.at("weight_map")) {
      for (const auto& name : names) shards.insert(name.get<std::string>());
    }
  } catch (const nlohmann::json::exception&) {
    shards.clear();
  }
  if (shards.empty()) {
    throw Error(Fault::model, index.string() + " is damaged", "copy or save the weights again");
  }
  std::vector<fs::path> paths;
  for (const fs::path& name : shards) {
    if (name != name.filename()) {
      throw Error(Fault::model, fmt::format("{} names a shard outside its folder: '{}'",
                                            index.string(), name.string()));
    }
    paths.push_back(index.parent_path() / name);
  }
  return paths;
}

}  // namespace forge::keras
