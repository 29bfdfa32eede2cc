#include "import/tflite/format/metadata.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/error.h"
#include "support/text_file.h"
#include "support/zip.h"

namespace forge::tflite {
namespace {

// clang-format off
struct ModelNoteField { enum : uint8_t { subgraphs = 3 }; };
struct SubgraphNoteField { enum : uint8_t { inputs = 2, outputs }; };
struct TensorNoteField { enum : uint8_t { process_units = 4, files = 6 }; };
struct ProcessUnitField { enum : uint8_t { type, options }; };
struct NormalizationField { enum : uint8_t { mean, std }; };
struct FileField { enum : uint8_t { name, type = 2 }; };
// clang-format on

constexpr uint8_t kNormalizationUnit = 1;
constexpr int8_t kAxisLabels = 2;
constexpr int8_t kValueLabels = 3;
constexpr size_t kMaxLabelBytes = 16'000'000;

std::optional<Normalization> normalization_of(const FlatTable& note) {
  for (const FlatTable& unit : note.tables(TensorNoteField::process_units)) {
    if (unit.scalar<uint8_t>(ProcessUnitField::type) != kNormalizationUnit) continue;
    const FlatTable options = unit.table(ProcessUnitField::options);
    Normalization found{options.numbers<float>(NormalizationField::mean),
                        options.numbers<float>(NormalizationField::std)};
    if (found.mean.empty() || found.std.empty() ||
        !std::ranges::all_of(found.mean, [](float mean) { return std::isfinite(mean); }) ||
        !std::ranges::all_of(found.std, [](float divisor) { return std::isnormal(divisor); })) {
      throw Error(Fault::model, "a mean or a standard deviation is missing or unusable");
    }
    return found;
  }
  return std::nullopt;
}

// The first, as any others are its translations. Empty if there is none.
std::string label_file_of(const FlatTable& note) {
  for (const FlatTable& file : note.tables(TensorNoteField::files)) {
    const auto type = file.scalar<int8_t>(FileField::type);
    if (type == kAxisLabels || type == kValueLabels) return file.text(FileField::name);
  }
  return {};
}

std::vector<std::string> label_lines(const std::string& text, Allowance& allowance) {
  const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
  allowance.spend(text.size() + sizeof(std::string) * std::ranges::count_if(text, is_line_end));
  return lines_of(without_utf8_mark(text));
}

}  // namespace

std::map<int32_t, TensorMetadata> read_metadata(const Model& model, size_t subgraph,
                                                std::string_view file, Allowance& allowance) {
  const auto entry = model.metadata.find("TFLITE_METADATA");
  if (entry == model.metadata.end()) return {};
  // A copy, which is aligned.
  const std::string bytes(entry->second);
  const std::vector<FlatTable> subgraphs =
      FlatTable::root_of(bytes, allowance).tables(ModelNoteField::subgraphs);
  if (subgraph >= subgraphs.size()) return {};

  std::map<int32_t, TensorMetadata> found;
  std::map<int32_t, std::string> label_files;
  std::set<std::string> paths;
  const auto read_side = [&](int field, const std::vector<int32_t>& tensors) {
    const std::vector<FlatTable> notes = subgraphs[subgraph].tables(field);
    for (size_t i = 0; i < notes.size() && i < tensors.size(); ++i) {
      if (auto normalization = normalization_of(notes[i]))
        found[tensors[i]].normalization = normalization;
      if (const std::string path = label_file_of(notes[i]); !path.empty()) {
        label_files[tensors[i]] = path;
        paths.insert(path);
      }
    }
  };
  read_side(SubgraphNoteField::inputs, model.subgraphs[subgraph].inputs);
  read_side(SubgraphNoteField::outputs, model.subgraphs[subgraph].outputs);
  if (paths.empty()) return found;

  std::map<std::string, std::string> contents;
  for (ZipEntry& packed : read_zip(file, paths, kMaxLabelBytes))
    contents[packed.path] = std::move(packed.bytes);
  for (const auto& [tensor, path] : label_files) {
    if (!contents.contains(path))
      throw Error(Fault::model, fmt::format("its zip archive lacks '{}'", path));
    found[tensor].labels = label_lines(contents.at(path), allowance);
  }
  return found;
}

}  // namespace forge::tflite
