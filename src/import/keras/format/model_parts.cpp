#include "import/keras/format/model_parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "import/file_kind.h"
#include "import/keras/format/hdf5_file.h"
#include "import/keras/format/json_files.h"
#include "support/files.h"
#include "support/text.h"
#include "support/text_file.h"

namespace forge::keras {
namespace {

constexpr const char* kConfigName = "config.json";
constexpr const char* kWeightsName = "model.weights.h5";
constexpr const char* kPickledWeightsName = "model.weights.npz";
constexpr size_t kJsonBytesToJudgeBy = 65536;

// json.dump(model.to_json(), file) wraps the object in a string, and escapes its quotes.
bool is_json_with_key(const fs::path& path, std::string_view key) {
  const auto is_object = [](std::string_view text) {
    text = without_utf8_mark(text);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    return text.starts_with('{') || text.starts_with("\"{");
  };
  if (!is_object(first_bytes(path, 64))) return false;
  const std::string head = first_bytes(path, kJsonBytesToJudgeBy);
  return head.find(fmt::format("\"{}", key)) != std::string::npos;
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

// The HDF5 files and shard indexes of a folder, without the shards.
std::set<fs::path> weights_in(const fs::path& folder) {
  std::set<fs::path> found;
  std::vector<fs::path> shards;
  std::error_code same_as_empty;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, same_as_empty)) {
    const fs::path path = entry.path().lexically_normal();
    if (is_hdf5_file(path)) found.insert(path);
    if (!is_shard_index(path)) continue;
    found.insert(path);
    append(shards, read_shard_index(path));
  }
  for (const fs::path& shard : shards) found.erase(shard);
  return found;
}

fs::path only_weights_in(const fs::path& folder) {
  const std::set<fs::path> found = weights_in(folder);
  if (found.size() == 1) return *found.begin();
  if (!found.empty()) {
    Words names;
    for (const fs::path& path : found) names.push_back(path.string());
    throw Error(Fault::usage, "several files may hold the model's weights",
                "pass --checkpoint with one of " + join(names, ", "));
  }
  if (fs::exists(folder / kPickledWeightsName)) {
    throw Error(Fault::model, "its weights are pickled in an .npz file, which only Python can read",
                "load it with the Keras that wrote it, and save it with model.save('model.keras')");
  }
  throw Error(Fault::usage,
              fmt::format("the configuration has no weights, and {} holds no HDF5 file",
                          folder == "." ? "its folder" : folder.string()),
              "pass the file that model.save_weights() wrote: --checkpoint FILE");
}

void add_assets(const fs::path& folder, ModelParts& parts) {
  parts.assets_folder = folder;
  std::error_code same_as_empty;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, same_as_empty)) {
    if (entry.is_regular_file(same_as_empty)) parts.assets.push_back(entry.path());
  }
  std::ranges::sort(parts.assets);
}

[[noreturn]] void refuse_as_weights(const fs::path& path) {
  if (importer::is_lfs_pointer(first_bytes(path, 64))) {
    throw Error(Fault::model, path.string() + " is a Git LFS pointer, not the weights",
                "run `git lfs pull` to fetch it");
  }
  if (path.extension() == ".index" || fs::exists(path.string() + ".index")) {
    throw Error(Fault::model,
                path.string() + " is a TensorFlow checkpoint, which a Keras model cannot take",
                "in Python, call model.load_weights() on it, and then model.save('model.h5')");
  }
  throw Error(fs::exists(path) ? Fault::model : Fault::usage,
              path.string() + (fs::exists(path) ? " is not an HDF5 file" : " does not exist"),
              "pass the file that model.save_weights() wrote: --checkpoint FILE");
}

// From a file, or from the folder that holds it.
void add_weights(fs::path path, ModelParts& parts) {
  if (is_model_folder(path) && fs::exists(path / kWeightsName)) {
    add_assets(path / "assets", parts);
    path /= kWeightsName;
  } else if (fs::is_directory(path)) {
    path = only_weights_in(path);
  }
  parts.weights = {path};
  if (is_shard_index(path)) {
    parts.shard_index = path;
    parts.weights = read_shard_index(path);
  }
  for (const fs::path& file : parts.weights) {
    if (!is_hdf5_file(file)) refuse_as_weights(file);
  }
}

}  // namespace

std::vector<fs::path> ModelParts::files() const {
  std::vector<fs::path> all = {config};
  if (weights != all) append(all, weights);
  append(all, {shard_index, metadata});
  append(all, assets);
  std::erase(all, fs::path());
  return all;
}

bool is_model_folder(const fs::path& path) {
  std::error_code same_as_missing;
  const auto has = [&](const char* name) { return fs::exists(path / name, same_as_missing); };
  return (has(kWeightsName) || has(kPickledWeightsName)) && !has("saved_model.pb") &&
         is_json_model(path / kConfigName);
}

bool is_json_model(const fs::path& path) {
  // TensorFlow.js wraps a configuration, and has weights of another form.
  return is_json_with_key(path, "class_name") && !is_json_with_key(path, "modelTopology");
}

bool is_json_network(const fs::path& path) {
  return is_json_model(path) &&
         (is_json_with_key(path, "layers") || is_json_with_key(path, "Sequential"));
}

bool is_shard_index(const fs::path& path) {
  return path.filename().string().ends_with(".weights.json") &&
         is_json_with_key(path, "weight_map");
}

ModelParts find_parts(const importer::Selection& selection) {
  const fs::path& model = selection.graph;
  ModelParts parts;
  parts.config = fs::is_directory(model) ? model / kConfigName : model;
  const fs::path folder = folder_of(parts.config);
  const bool is_in_model_folder = parts.config.filename() == kConfigName && is_model_folder(folder);
  if (is_in_model_folder && fs::is_regular_file(folder / "metadata.json")) {
    parts.metadata = folder / "metadata.json";
  }
  if (!selection.checkpoint.empty()) {
    add_weights(selection.checkpoint, parts);
    if (is_in_model_folder && parts.assets.empty()) add_assets(folder / "assets", parts);
  } else if (is_hdf5_file(model)) {
    parts.weights = {model};
  } else {
    add_weights(is_in_model_folder ? folder : only_weights_in(folder), parts);
  }
  return parts;
}

std::vector<fs::path> files_in_reach(const importer::Selection& selection) try {
  const fs::path& model = selection.graph;
  if (is_model_folder(model) || is_json_model(model)) return find_parts(selection).files();
  // The model may be an HDF5 file, or lie in an archive.
  ModelParts parts;
  if (!selection.checkpoint.empty()) add_weights(selection.checkpoint, parts);
  return parts.files();
} catch (const Error&) {  // for loading to report
  return {};
}

}  // namespace forge::keras
