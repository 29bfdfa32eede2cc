#pragma once

#include <span>
#include <string_view>

#include "graph/graph.h"
#include "runtime/api.h"

// Every kernel that the op table lists.
namespace forge {

struct KernelEntry {
  Op op;
  std::string_view tag;
  const char* name;  // "op.tag"
  const char* symbol;
  const char* source;
  const rt::Kernel* kernel;
};

std::span<const KernelEntry> all_kernels();

// With every kernel.
forge_library library_of(const void* program);

// The kernel for that very type, else for its size, else for any type, else null.
const KernelEntry* find_kernel(Op op, DType type);

// Null also for an unsupported node.
inline const rt::Kernel* kernel_of(const Node& node) {
  const KernelEntry* entry = find_kernel(node.op, node.type);
  return entry != nullptr ? entry->kernel : nullptr;
}

// Whether the node's operands fit its op's signature, where T is one of `types`.
bool fits_signature(const Graph& graph, const Node& node, uint32_t types);

}  // namespace forge
