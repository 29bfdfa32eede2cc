#include "compiler/catalogue.h"

#include <unordered_map>

#include "graph/emitter.h"

#define KERNEL(op, tag, source) extern "C" const forge_kernel forge_kernel_##op##_##tag;
#include "kernel_list.inc"
#undef KERNEL

namespace forge::compiler {
namespace {

constexpr CatalogueEntry kEntries[] = {
#define KERNEL(op, tag, source) \
  {#op, #tag, #op "." #tag, "forge_kernel_" #op "_" #tag, source, &forge_kernel_##op##_##tag},
#include "kernel_list.inc"
#undef KERNEL
};

using EntriesByOp = std::unordered_map<std::string_view, std::vector<const CatalogueEntry*>>;

const EntriesByOp& entries_by_op() {
  static const EntriesByOp index = [] {
    EntriesByOp built;
    for (const CatalogueEntry& entry : kEntries) built[entry.op].push_back(&entry);
    return built;
  }();
  return index;
}

}  // namespace

std::span<const CatalogueEntry> catalogue() {
  return kEntries;
}

bool fits_signature(const Graph& graph, const Node& node, const rt::Kernel& kernel) {
  rt::SignatureMatch match(kernel.signature, kernel.types);
  for (const std::vector<ValueId>* side : {&node.inputs, &node.outputs}) {
    if (!match.expect(static_cast<uint32_t>(side->size()))) return false;
    for (const ValueId id : *side) {
      if (!match.accept(graph[id].dtype)) return false;
    }
  }
  return true;
}

forge_library library_of(const void* program) {
  static const auto kernels = [] {
    std::vector<forge_kernel_entry> all;
    for (const CatalogueEntry& entry : catalogue()) all.push_back({entry.name, entry.kernel});
    return all;
  }();
  return {program, kernels.data(), kernels.size()};
}

const CatalogueEntry* find_kernel(std::string_view op, DType type) {
  const auto found = entries_by_op().find(op);
  if (found == entries_by_op().end()) return nullptr;
  const std::string size_tag = "b" + std::to_string(rt::element_size(type));
  for (const std::string_view tag :
       {type_tag(type), std::string_view(size_tag), std::string_view("any")}) {
    for (const CatalogueEntry* entry : found->second) {
      if (entry->tag == tag) return entry;
    }
  }
  return nullptr;
}

}  // namespace forge::compiler
