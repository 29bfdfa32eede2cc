#include "builder/fetch/host_tool.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/process.h"

namespace forge::builder {

std::string host_tool(const std::string& name) {
  if (const auto path = find_program(name)) return path->string();
  throw Error(Fault::tool, fmt::format("{} is not on PATH", name),
              fmt::format("install it, with `apt install {}` or `pip install {}`",
                          name == "ninja" ? "ninja-build" : name, name));
}

}  // namespace forge::builder
