#include "builder/config/search_path.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/resources.h"
#include "support/text.h"

namespace forge::builder {
namespace {

// Editors and macOS leave their own files beside the user's.
bool is_hidden(const fs::path& path) {
  return path.filename().string().starts_with('.');
}

bool is_settings_file(const fs::path& path) {
  return !is_hidden(path) && (path.extension() == ".yaml" || path.extension() == ".yml");
}

Setting apply_conditions(const Setting& file, const Variables& facts) {
  Setting settings = file;
  settings.erase("when");
  for (const Setting& entry : file["when"].items) {
    if (holds(entry.at("if"), facts)) settings.merge(entry);
  }
  settings.erase("if");
  settings.place = file.place;
  return settings;
}

// A recipe's patches were made for its archive, and would not fit another.
bool names_other_sources(const Setting& own, const Setting& parent) {
  const Setting* hash = own["source"].find("sha256");
  return hash != nullptr && lower_case(hash->text) != lower_case(parent["source"]["sha256"].text);
}

}  // namespace

bool holds(const Setting& condition, const Variables& facts) {
  return std::ranges::all_of(condition.items, [&](const Setting& test) {
    return contains(test.words(), facts.expand_one({'$' + test.key, test.place}));
  });
}

std::string Catalog::File::text() const {
  return built_in ? std::string(resource(path.generic_string())) : read_settings_file(path);
}

FileTree Catalog::File::carried_files() const {
  const fs::path folder = path.parent_path() / path.stem();
  const auto name_of = [&](const fs::path& file) {
    return file.lexically_relative(folder).generic_string();
  };
  FileTree files;
  if (built_in) {
    for (const Resource& file : resources_below(folder.generic_string())) {
      files[name_of(file.path)] = file.text;
    }
  } else if (fs::is_directory(folder)) {
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder)) {
      if (file.is_regular_file() && !is_hidden(file)) files[name_of(file)] = read_file(file);
    }
  }
  return files;
}

Catalog::Catalog(const Schema& schema, const std::vector<fs::path>& folders) : schema_(schema) {
  for (const fs::path& config : folders) {
    const fs::path folder = config / schema.folder;
    if (!fs::is_directory(folder)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const fs::path& file = entry.path();
      if (!is_settings_file(file)) continue;
      std::vector<File>& same_name = files_[file.stem().string()];
      if (!same_name.empty() && same_name.back().path.parent_path() == folder) {
        refuse(file.string(), "it has the same name as " + same_name.back().path.string(),
               "remove or rename one of them");
      }
      same_name.push_back({file, false});
    }
  }
  for (const Resource& file : resources_below(schema.folder)) {
    const fs::path path = file.path;
    if (path.parent_path() == schema.folder && is_settings_file(path)) {
      files_[path.stem().string()].push_back({path, true});
    }
  }
}

Words Catalog::names() const {
  return keys_of(files_);
}

void Catalog::check_name(const Pattern& name) const {
  if (files_.contains(name.text)) return;
  refuse(name.place, fmt::format("unknown {} '{}'", schema_.noun, name.text),
         known_names_hint(name.text, names()));
}

Document Catalog::load(const Pattern& name, const Variables& facts) const {
  Words chain;
  return load(name, facts, chain);
}

// `chain` names the files that extend this one. A name that is in it already stands for the next
// file of that name, so that the user's rpi.yaml can extend the built-in one.
Document Catalog::load(const Pattern& name, const Variables& facts, Words& chain) const {
  check_name(name);
  const std::vector<File>& candidates = files_.at(name.text);
  const size_t used = std::ranges::count(chain, name.text);
  chain.push_back(name.text);
  if (used == candidates.size()) {
    refuse(name.place, fmt::format("the {} '{}' extends itself", schema_.noun, name.text),
           join(chain, " extends "));
  }
  const File& file = candidates[used];
  const Setting written = parse_yaml(file.text(), file.path.string());
  check_keys(written, schema_);
  const Setting own = apply_conditions(written, facts);

  Document document;
  if (const Setting* parent = own.find("extends")) {
    document = load(parent->pattern(), facts, chain);
    document.settings.erase("abstract");
    if (parent->text != name.text) document.settings.erase("description");
    if (names_other_sources(own, document.settings)) document.settings.erase("patches");
  }
  document.settings.merge(own);
  for (auto& [path, text] : file.carried_files()) document.carried_files[path] = std::move(text);
  return document;
}

}  // namespace forge::builder
