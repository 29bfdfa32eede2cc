#include "package/model.h"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "builder/engine/cache.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/log.h"
#include "support/text.h"
#include "support/this_process.h"

namespace forge::package {
namespace {

constexpr const char* kRecordName = "model.cbor";

std::string key_of(const builder::Provenance& provenance) {
  Words fields = provenance.flags;
  for (const auto& [title, key] : provenance.inputs) append(fields, {title, key});
  return sha256_of_fields(fields).substr(0, builder::kKeyDigits);
}

}  // namespace

Model::Model(const builder::Workspace& workspace, ModelRecipe recipe) : recipe_(std::move(recipe)) {
  const builder::Provenance provenance = examine_inputs();
  const std::string key = key_of(provenance);
  builder::Cache& cache = builder::open_cache(workspace);
  if (cache.has(key, kRecordName)) {
    record_ = decode_model_record(read_file(cache.path_of(key, kRecordName)));
    return;
  }
  if (workspace.explain) {
    log::info(fmt::format("{}: {}", provenance.description, cache.why_missing(key, provenance)));
  }
  record_ = compile();
  const ScratchFolder scratch(cache.work_folder());
  write_file(scratch.path() / kRecordName, encode(record_));
  cache.keep(key, scratch.path() / kRecordName, provenance);
}

const compiler::CompiledModel& Model::compiled() {
  if (!compiled_ && compile().program_sha256 != record_.program_sha256) {
    throw Error(Fault::tool, recipe_.title + " compiled to other bytes than the last time",
                "this is a fault in forge; `forge cache clear` gets past it");
  }
  return *compiled_;
}

builder::Data Model::program() {
  return {record_.program_sha256, record_.program_bytes,
          [this] { return std::string_view(compiled().program); }};
}

void Model::repeat_messages() {
  if (compiled_) return;
  for (const std::string& line : std::exchange(record_.messages, {})) log::info(line);
}

// By their contents: a checkout or a restored cache gives files any time at all.
builder::Provenance Model::examine_inputs() {
  builder::Provenance provenance = {"compile " + recipe_.title,
                                    {{"forge itself", sha256_of_file(own_program())}},
                                    recipe_.choices};
  for (const fs::path& file : recipe_.files) {
    const FileState state = {file, fs::last_write_time(file), sha256_of_file(file)};
    files_[file.lexically_normal()] = state;
    provenance.inputs[file.string()] += state.sha256;
  }
  return provenance;
}

ModelRecord Model::compile() {
  const log::Recording log;
  Compilation result = recipe_.compile();
  check_files_are_unchanged();

  Words hashes;
  for (const fs::path& file : result.files) {
    const auto known = files_.find(file.lexically_normal());
    if (known == files_.end()) throw std::logic_error(file.string() + " is not in the cache's key");
    hashes.push_back(known->second.sha256);
  }
  std::string program = std::exchange(result.model.program, {});
  std::string external_program = std::exchange(result.model.external_program, {});
  ModelRecord record = {.outline = result.model,
                        .program_sha256 = sha256(program),
                        .program_bytes = program.size(),
                        .source = {result.files.at(0).filename().string(),
                                   hashes.size() == 1 ? hashes[0] : sha256_of_fields(hashes)},
                        .optimize = recipe_.optimize,
                        .weights = recipe_.weights,
                        .weight_errors = result.weight_errors,
                        .messages = log.lines()};
  compiled_.emplace(std::move(result.model)).program = std::move(program);
  compiled_->external_program = std::move(external_program);
  return record;
}

// Otherwise the result would be kept under the hash of other contents.
void Model::check_files_are_unchanged() const {
  for (const auto& [spelling, state] : files_) {
    std::error_code gives_the_earliest_time;
    if (fs::last_write_time(state.path, gives_the_earliest_time) == state.time) continue;
    throw Error(Fault::tool, state.path.string() + " changed while forge was reading it",
                "build again once it is written");
  }
}

}  // namespace forge::package
