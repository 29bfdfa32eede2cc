#pragma once

#include <span>
#include <string_view>

#include "graph/graph.h"
#include "runtime/api.h"
#include "runtime/kernel.h"

// Every kernel that forge has, as found in the runtime's sources when forge was built.
namespace forge::compiler {

struct CatalogueEntry {
  std::string_view op;
  std::string_view tag;
  const char* name;  // "op.tag"
  const char* symbol;
  const char* source;
  const rt::Kernel* kernel;
};

std::span<const CatalogueEntry> catalogue();

// With every kernel.
forge_library library_of(const void* program);

// The kernel for that very type, else for its size, else for any type, else null.
const CatalogueEntry* find_kernel(std::string_view op, DType type);

// Whether the node's operands have types that the kernel takes.
bool fits_signature(const Graph& graph, const Node& node, const rt::Kernel& kernel);

// Null also for a refused node.
inline const rt::Kernel* kernel_of(const Node& node) {
  const CatalogueEntry* entry = find_kernel(node.op, node.type);
  return entry != nullptr ? entry->kernel : nullptr;
}

}  // namespace forge::compiler
