#include "support/this_process.h"

#include <uv.h>

#include <array>
#include <new>
#include <span>

#include "support/error.h"

namespace forge {

fs::path own_program() {
  std::array<char, 4096> path{};
  size_t size = path.size();
  if (uv_exepath(path.data(), &size) != 0) {
    throw Error(Fault::tool, "cannot tell which file forge was started from");
  }
  return path.data();
}

Environment own_environment() {
  uv_env_item_t* items = nullptr;
  int count = 0;
  if (uv_os_environ(&items, &count) != 0) throw std::bad_alloc();
  Environment environment;
  for (const uv_env_item_t& item : std::span(items, count)) environment[item.name] = item.value;
  uv_os_free_environ(items, count);
  return environment;
}

}  // namespace forge
