#include <fmt/format.h>

#include "builder/engine/cache_upkeep.h"
#include "cli/commands/commands.h"
#include "cli/commands/output.h"
#include "cli/options/to_specs.h"
#include "driver/open_workspace.h"
#include "support/byte_size.h"
#include "support/error.h"

namespace forge::cli {
namespace {

constexpr int kDefaultDays = 30;
constexpr int kMaxDays = 36500;

builder::CacheLimits limits_of(const Settings& settings) {
  if (settings.text("action") == "clear") return {.bytes = 0, .age = {}};
  builder::CacheLimits limits;
  if (const std::string size = settings.text("--max-size"); !size.empty()) {
    limits.bytes = parse_byte_size(size, "--max-size");
  }
  if (settings.has("--max-age") || !limits.bytes) {
    limits.age = std::chrono::days(settings.number("--max-age").value_or(kDefaultDays));
  }
  return limits;
}

std::string describe_size(const builder::CacheSize& size) {
  return fmt::format("{} in {} {}", byte_size_text(size.bytes), size.entries,
                     size.entries == 1 ? "entry" : "entries");
}

int run_cache(const Settings& settings) {
  const std::string action = settings.has("action") ? settings.text("action") : "show";
  if (action != "trim" && (settings.has("--max-size") || settings.has("--max-age"))) {
    throw Error(Fault::usage, "--max-size and --max-age are limits for trimming",
                "run `forge cache trim` with them");
  }
  const builder::Workspace workspace = driver::open_workspace(build_spec(settings));
  std::optional<builder::CacheSize> removed;
  if (action != "show") removed = builder::trim_cache(workspace, limits_of(settings));
  const builder::CacheSize size = builder::cache_size(workspace);
  const uint64_t home_bytes = builder::bytes_below(workspace.home);

  if (wants_json(settings)) {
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

Subcommand cache_command() {
  return {
      .name = "cache",
      .summary = "Show, trim or clear what forge has compiled",
      .examples = {"forge cache", "forge cache trim --max-size 1GB", "forge cache clear"},
      .flags = {Flag("action", Takes::text, "show|trim|clear", "What to do (default: show)")
                    .one_of({"show", "trim", "clear"}),
                Flag("--max-size", Takes::text, "SIZE",
                     "Trim to this size, keeping what was used last"),
                Flag("--max-age", Takes::number, "DAYS",
                     "Trim what has not been used for this long (30 if no limit is given)")
                    .range(0, kMaxDays)},
      .run = run_cache,
  };
}

}  // namespace forge::cli
