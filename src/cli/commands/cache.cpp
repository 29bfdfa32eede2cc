#include <fmt/format.h>

#include "builder/engine/cache_upkeep.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "driver/open_workspace.h"
#include "support/byte_size.h"
#include "support/error.h"

namespace forge::cli {
namespace {

constexpr int kNotGiven = -1;
constexpr int kDefaultDays = 30;
constexpr int kMaxDays = 36500;

struct CacheFlags {
  std::string action = "show";
  std::string max_size;
  int max_age = kNotGiven;
};

builder::CacheLimits limits_of(const CacheFlags& options) {
  if (options.action == "clear") return {.bytes = 0, .age = {}};
  builder::CacheLimits limits;
  if (!options.max_size.empty()) limits.bytes = parse_byte_size(options.max_size, "--max-size");
  if (options.max_age != kNotGiven) {
    limits.age = std::chrono::days(options.max_age);
  } else if (!limits.bytes) {
    limits.age = std::chrono::days(kDefaultDays);
  }
  return limits;
}

std::string describe_size(const builder::CacheSize& size) {
  return fmt::format("{} in {} {}", byte_size_text(size.bytes), size.entries,
                     size.entries == 1 ? "entry" : "entries");
}

int cache(const Arguments& arguments, const CacheFlags& options) {
  if (options.action != "trim" && (!options.max_size.empty() || options.max_age != kNotGiven)) {
    throw Error(Fault::usage, "--max-size and --max-age are limits for trimming",
                "run `forge cache trim` with them");
  }
  const builder::Workspace workspace = workspace_for(arguments);
  std::optional<builder::CacheSize> removed;
  if (options.action != "show") removed = builder::trim_cache(workspace, limits_of(options));
  const builder::CacheSize size = builder::cache_size(workspace);
  const uint64_t home_bytes = builder::bytes_below(workspace.home);

  if (arguments.json) {
    Json json = {
        {"cache",
         {{"folder", workspace.cache.string()}, {"entries", size.entries}, {"bytes", size.bytes}}},
        {"limit", workspace.cache_limit},
        {"home", {{"folder", workspace.home.string()}, {"bytes", home_bytes}}}};
    if (removed) json["removed"] = {{"entries", removed->entries}, {"bytes", removed->bytes}};
    print_json(json);
    return 0;
  }
  if (removed) fmt::print("removed  {}\n", describe_size(*removed));
  fmt::print("cache    {} ({}; the limit is {})\n", workspace.cache.string(), describe_size(size),
             byte_size_text(workspace.cache_limit));
  fmt::print("home     {} ({} of downloads, sources and toolchains)\n", workspace.home.string(),
             byte_size_text(home_bytes));
  return 0;
}

}  // namespace

Subcommand cache_command(Arguments& arguments) {
  const auto options = std::make_shared<CacheFlags>();
  return {
      .name = "cache",
      .summary = "Show, trim or clear what forge has compiled",
      .examples = {"forge cache", "forge cache trim --max-size 1GB", "forge cache clear"},
      .flags = {Flag("action", &options->action, "show|trim|clear", "What to do (default: show)")
                    .one_of({"show", "trim", "clear"}),
                Flag("--max-size", &options->max_size, "SIZE",
                     "Trim to this size, keeping what was used last"),
                Flag("--max-age", &options->max_age, "DAYS",
                     "Trim what has not been used for this long (30 if no limit is given)")
                    .range(0, kMaxDays)},
      .run = [&arguments, options] { return cache(arguments, *options); },
  };
}

}  // namespace forge::cli
