#include "verify/case_file.h"

#include <fmt/format.h>

#include <set>

#include "support/json_file.h"
#include "support/log.h"
#include "support/suggest.h"
#include "support/text.h"
#include "verify/npy.h"

namespace forge::verify {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kCaseFile = "case.json";
// Rises only if a key changes its meaning.
constexpr int kCaseVersion = 1;

// As a flag would spell it.
std::string to_text(const Json& value) {
  if (!value.is_array()) return value.is_string() ? value.get<std::string>() : value.dump();
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(to_text(item));
  return join(items, ",");
}

class CaseReader {
 public:
  explicit CaseReader(fs::path file) : file_(std::move(file)), json_(parse()) {}

  Case read() const {
    if (to_text(json_.value("format_version", Json(kCaseVersion))) !=
        std::to_string(kCaseVersion)) {
      refuse("this forge cannot read format_version " + json_["format_version"].dump(),
             "if a newer forge's recorder wrote the file, use that forge");
    }
    warn_of_typing_errors();
    Case result;
    result.file = file_;
    result.inputs = arrays(json_, "inputs");
    result.outputs = arrays(json_, "outputs");
    if (result.outputs.empty()) {
      refuse("the case has no outputs, so it would prove nothing",
             R"(add "outputs": {NAME: FILE})");
    }
    read_stream(result);
    result.tensors = files(json_, "tensors");
    result.rules = rules();

    importer::Selection& selection = result.selection;
    if (!text("graph").empty()) selection.graph = resolve(text("graph"));
    if (!text("checkpoint").empty()) selection.checkpoint = resolve(text("checkpoint"));
    selection.signature = text("signature");
    selection.training_ops = training_ops();
    select_feeds(result.inputs, selection);
    for (const auto& [name, array] : result.outputs) selection.outputs.push_back({{}, name});
    for (const auto& [name, value] : map(json_, "set").items())
      selection.fixed_inputs.push_back({name, to_text(value)});
    return result;
  }

 private:
  [[noreturn]] void refuse(const std::string& reason, const std::string& hint = {}) const {
    throw Error(Fault::usage, fmt::format("{}: {}", file_.string(), reason), hint);
  }

  Json parse() const {
    try {
      Json json = read_json(file_);
      if (!json.is_object()) refuse("a case is one JSON object");
      return json;
    } catch (const Json::exception& error) {
      const std::string what = error.what();
      refuse(what.substr(what.find("] ") + 2), "the file must be plain JSON, saved as UTF-8");
    }
  }

  // Other keys are allowed, as notes. But a misspelt limit would quietly not apply.
  void warn_of_typing_errors() const {
    std::vector<std::string> known = {"format_version", "graph",  "checkpoint",
                                      "signature",      "inputs", "outputs",
                                      "tensors",        "stream", "training_ops"};
    append(known, rule_keys());
    for (const auto& [key, value] : json_.items()) {
      if (contains(known, key) || key == "set") continue;
      // A note such as "ops" is no slip for "training_ops".
      std::vector<std::string> candidates = known;
      const size_t longest = 2 * key.size();
      std::erase_if(candidates, [&](const std::string& name) { return name.size() > longest; });
      const std::string nearest = did_you_mean(key, candidates);
      if (nearest.empty()) continue;
      log::warning(fmt::format("{}: the key '{}' is ignored; {}", file_.string(), key, nearest));
    }
  }

  std::string text(const std::string& key) const {
    if (!json_.contains(key) || json_[key].is_null()) return "";
    if (!json_[key].is_string()) refuse(fmt::format("'{}' must be text", key));
    return json_[key];
  }

  TrainingOps training_ops() const {
    const std::string choice = text("training_ops");
    const TrainingOps parsed = importer::parse_training_ops(choice);
    if (parsed == TrainingOps::refuse && !choice.empty()) {
      refuse(fmt::format("'training_ops' is '{}'", choice), R"(write "strip" or "keep")");
    }
    return parsed;
  }

  const Json& map(const Json& parent, const std::string& key) const {
    static const Json kEmpty = Json::object();
    if (!parent.contains(key)) return kEmpty;
    if (!parent[key].is_object()) refuse(fmt::format("'{}' must map names to values", key));
    return parent[key];
  }

  fs::path resolve(const std::string& path) const { return file_.parent_path() / path; }

  std::vector<std::pair<std::string, fs::path>> files(const Json& parent,
                                                      const std::string& key) const {
    std::vector<std::pair<std::string, fs::path>> all;
    for (const auto& [name, path] : map(parent, key).items()) {
      if (!path.is_string())
        refuse(fmt::format("'{}' in '{}' must be the name of a file", name, key));
      all.emplace_back(name, resolve(path));
    }
    return all;
  }

  Feeds arrays(const Json& parent, const std::string& key) const {
    Feeds all;
    for (const auto& [name, path] : files(parent, key))
      all.emplace_back(name, read_tensor_file(path));
    return all;
  }

  void read_stream(Case& result) const {
    if (!json_.contains("stream")) return;
    result.stream_inputs = arrays(map(json_, "stream"), "inputs");
    result.stream_outputs = arrays(map(json_, "stream"), "outputs");
    if (result.stream_outputs.empty()) {
      refuse("the stream has no outputs, so it would prove nothing",
             R"(add "outputs": {NAME: FILE} to it)");
    }
    const auto runs_of = [](const Array& array) {
      return array.shape().rank > 0 ? array.shape()[0] : 0;
    };
    const auto& [first_name, first] = result.stream_outputs.front();
    for (const Feeds* side : {&result.stream_outputs, &result.stream_inputs}) {
      for (const auto& [name, array] : *side) {
        const char* hint = "stack the arrays of the runs on a new first axis";
        if (runs_of(array) == 0) refuse(fmt::format("the stream has no runs of '{}'", name), hint);
        if (runs_of(array) == runs_of(first)) continue;
        refuse(fmt::format("the stream has {} runs of '{}', but {} of '{}'", runs_of(first),
                           first_name, runs_of(array), name),
               hint);
      }
    }
  }

  std::vector<WrittenRule> rules() const {
    std::vector<WrittenRule> all;
    for (const std::string& key : rule_keys()) {
      if (!json_.contains(key)) continue;
      if (!json_[key].is_object()) {
        all.push_back({key, to_text(json_[key]), file_.string()});
        continue;
      }
      for (const auto& [name, value] : json_[key].items()) {
        all.push_back({key, name + '=' + to_text(value), file_.string()});
      }
    }
    return all;
  }

  fs::path file_;
  Json json_;
};

}  // namespace

std::vector<fs::path> find_cases(const fs::path& path) {
  if (!fs::exists(path)) {
    throw Error(Fault::usage,
                fmt::format("there are no cases at {}: no such folder", path.string()));
  }
  if (!fs::is_directory(path) || fs::exists(path / kCaseFile)) return {path};
  std::vector<fs::path> found;
  std::set<fs::path> seen = {fs::canonical(path)};  // as links may form a loop
  fs::recursive_directory_iterator entry(path, fs::directory_options::follow_directory_symlink);
  for (; entry != fs::recursive_directory_iterator(); ++entry) {
    // Jupyter keeps stale copies in hidden folders.
    const bool is_hidden = entry->path().filename().string().starts_with('.');
    const bool is_new =
        !is_hidden && entry->is_directory() && seen.insert(fs::canonical(*entry)).second;
    const bool is_case = is_new && fs::exists(entry->path() / kCaseFile);
    if (is_case) found.push_back(entry->path());
    if (is_case || !is_new) entry.disable_recursion_pending();
  }
  if (found.empty()) {
    throw Error(Fault::usage,
                fmt::format("there is no {} in or below {}", kCaseFile, path.string()),
                "record_cases.py writes cases; see docs/guides/verify.md");
  }
  std::ranges::sort(found);
  return found;
}

std::string case_name(const fs::path& path) {
  const fs::path file = fs::absolute(fs::is_directory(path) ? path / kCaseFile : path);
  return file.lexically_normal().parent_path().filename().string();
}

Case read_case(const fs::path& path) {
  return CaseReader(fs::is_directory(path) ? path / kCaseFile : path).read();
}

}  // namespace forge::verify
