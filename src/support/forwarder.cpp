#include "support/forwarder.h"

#include <fmt/format.h>

#include "support/hash.h"
#include "support/host.h"
#include "support/process.h"
#include "support/scratch.h"

namespace forge {

fs::path forwarder_to(const std::vector<std::string>& command, const fs::path& folder) {
  const bool is_batch = host::os() == "windows";
  const std::string line = command_line(command);
  const uintmax_t size = fs::file_size(command.at(0));
  const std::string text = is_batch ? fmt::format("@rem {}\r\n@{} %*\r\n", size, line)
                                    : fmt::format("#!/bin/sh\n# {}\nexec {} \"$@\"\n", size, line);
  fs::path script = folder / fmt::format("{:.16}{}", sha256(text), is_batch ? ".cmd" : "");
  if (fs::exists(script)) return script;

  const ScratchFolder scratch(folder);
  const fs::path staged = scratch.path() / "script";
  write_file(staged, text);
  fs::permissions(staged, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
  publish(staged, script);
  return script;
}

}  // namespace forge
