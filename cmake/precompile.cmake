# Much of a file's compile time goes on reading the standard headers.
set(plain_headers <algorithm> <cmath> <cstring> <limits> <utility>)
set(driver_headers ${plain_headers} <filesystem> <functional> <map> <optional> <set> <span>
  <sstream> <string> <unordered_map> <vector> <fmt/format.h>)

target_precompile_headers(forge_runtime PRIVATE ${plain_headers})
foreach(target IN ITEMS forge_support forge_graph forge_model forge_compiler forge_verify
                        forge_builder forge_package forge)
  target_precompile_headers(${target} PRIVATE ${driver_headers})
endforeach()
target_precompile_headers(forge PRIVATE <nlohmann/json.hpp>)
