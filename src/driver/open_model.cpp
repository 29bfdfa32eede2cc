#include "driver/open_model.h"

#include <fmt/format.h>

#include <stdexcept>

#include "builder/engine/cache.h"
#include "driver/cache_key.h"
#include "driver/compile_library.h"
#include "driver/custom_ops.h"
#include "driver/precision_report.h"
#include "support/hash.h"
#include "support/log.h"
#include "support/this_process.h"

namespace forge::driver {
namespace {

constexpr const char* kEntryName = "model.cbor";

using WriteTimes = std::map<fs::path, fs::file_time_type>;

WriteTimes write_times(const LibrarySpec& library) {
  WriteTimes times;
  std::error_code gives_the_earliest_time;
  for (const fs::path& file : input_files(library)) {
    times[file] = fs::last_write_time(file, gives_the_earliest_time);
  }
  return times;
}

// Otherwise the result would be cached under the hash of other contents.
void require_unchanged(const WriteTimes& before) {
  for (const auto& [file, time] : before) {
    std::error_code gives_the_earliest_time;
    if (fs::last_write_time(file, gives_the_earliest_time) == time) continue;
    throw Error(Fault::tool, file.string() + " changed while forge was reading it",
                "build again once it is written");
  }
}

package::ModelSource source_of(const std::vector<fs::path>& files,
                               const builder::Provenance& provenance) {
  std::map<fs::path, std::string> known;
  for (const auto& [path, hash] : provenance.inputs)
    known[fs::path(path).lexically_normal()] = hash;
  Words hashes;
  for (const fs::path& file : files) {
    const auto hash = known.find(file.lexically_normal());
    if (hash == known.end()) throw std::logic_error(file.string() + " is not in the cache key");
    hashes.push_back(hash->second);
  }
  return {files.at(0).filename().string(),
          hashes.size() == 1 ? hashes[0] : sha256_of_fields(hashes)};
}

package::Model compile_model(const LibrarySpec& library, const builder::Provenance& provenance,
                             const WriteTimes& times) {
  const log::Recording log;
  Compilation result = compile_library(library);
  require_unchanged(times);
  std::string program_sha256 = sha256(result.compiled.program);
  return {.compiled = std::move(result.compiled),
          .program_sha256 = std::move(program_sha256),
          .source = source_of(result.files, provenance),
          .goal = library.models[0].goal,
          .weights = library.models[0].weights,
          .precision = library.models[0].precision,
          .accuracy = result.accuracy,
          .messages = log.lines()};
}

}  // namespace

package::Model open_model(const builder::Workspace& workspace, const BuildSpec& build,
                          const LibrarySpec& library) {
  const WriteTimes times = write_times(library);
  builder::Provenance provenance = provenance_of(library);
  provenance.inputs["forge itself"] += sha256_of_file(own_program());
  if (const std::string hash = load_custom_ops(build, library); !hash.empty())
    provenance.inputs["the custom ops"] += hash;
  const std::string key = cache_key(provenance);

  builder::Cache& cache = builder::open_cache(workspace);
  package::Model model;
  if (cache.has(key, kEntryName)) {
    model = package::read_model(cache.path_of(key, kEntryName));
    for (const std::string& line : model.messages) log::info(line);
  } else {
    if (workspace.explain) {
      log::info(fmt::format("{}: {}", provenance.description, cache.why_missing(key, provenance)));
    }
    model = compile_model(library, provenance, times);
    const ScratchFolder scratch(cache.work_folder());
    package::write_model(scratch.path() / kEntryName, model);
    cache.keep(key, scratch.path() / kEntryName, provenance);
  }
  check_accuracy(library, model.accuracy);
  return model;
}

}  // namespace forge::driver
