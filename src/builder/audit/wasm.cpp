// A WebAssembly object is 8 bytes of header and then sections, each a kind byte and a block. A
// block is a length and that many bytes, a name is a block, and every number is in LEB128.
//
// The import section lists what is undefined, each with its module, its name, a kind byte and a
// type. A custom section starts with its name, and the one called "linking" makes the file an
// object. It has a version, and then parts that are laid out as sections are. In its symbol table,
// a symbol has a kind byte and flags. Data then has a name and, if it is defined, three numbers.
// A section has an index. Any other has an index and a name, though an undefined one usually leaves
// its name to its import.

#include <map>

#include "builder/audit/object_file.h"

namespace forge::builder {
namespace {

enum Section : uint8_t { kCustom = 0, kImports = 2, kCode = 10 };
enum Part : uint8_t { kConstructors = 6, kSymbolTable = 8 };
enum Import : uint8_t { kFunction, kTable, kMemory, kGlobal, kTag };
enum Symbol : uint8_t {
  kFunctionSymbol,
  kDataSymbol,
  kGlobalSymbol,
  kSectionSymbol,
  kTagSymbol,
  kTableSymbol
};

constexpr uint64_t kLocal = 0x2;
constexpr uint64_t kUndefined = 0x10;
constexpr uint64_t kExplicitName = 0x40;
constexpr uint64_t kThreadLocal = 0x100;

// By the kind of symbol that refers to them.
using ImportNames = std::map<uint8_t, std::vector<std::string_view>>;

Bytes take_block(Bytes& bytes) {
  const uint64_t size = take_uleb128(bytes);
  const Bytes block = bytes.part(0, size);
  bytes = bytes.from(size);
  return block;
}

std::string_view take_name(Bytes& bytes) {
  const Bytes name = take_block(bytes);
  return name.text(0, name.size());
}

void skip_numbers(Bytes& bytes, uint64_t count) {
  for (; count > 0; --count) take_uleb128(bytes);
}

// Flags that say whether there is a maximum, a minimum, and then that maximum.
void skip_limits(Bytes& bytes) {
  skip_numbers(bytes, 1 + (take_uleb128(bytes) & 1));
}

ImportNames read_imports(Bytes section) {
  ImportNames names;
  for (uint64_t left = take_uleb128(section); left > 0; --left) {
    take_name(section);
    const std::string_view name = take_name(section);
    switch (take_uleb128(section)) {
      case kFunction:
        names[kFunctionSymbol].push_back(name);
        skip_numbers(section, 1);
        break;
      case kTable:
        names[kTableSymbol].push_back(name);
        skip_numbers(section, 1);
        skip_limits(section);
        break;
      case kMemory:
        skip_limits(section);
        break;
      case kGlobal:
        names[kGlobalSymbol].push_back(name);
        skip_numbers(section, 2);
        break;
      case kTag:
        names[kTagSymbol].push_back(name);
        skip_numbers(section, 2);
        break;
      default:
        throw_malformed("it has an unknown kind of import");
    }
  }
  return names;
}

std::string_view take_symbol_name(Bytes& table, uint8_t kind, uint64_t flags,
                                  ImportNames& imports) {
  if (kind == kDataSymbol) {
    const std::string_view name = take_name(table);
    if (!(flags & kUndefined)) skip_numbers(table, 3);
    return name;
  }
  const uint64_t index = take_uleb128(table);
  if (kind == kSectionSymbol) return {};
  if (!(flags & kUndefined) || (flags & kExplicitName)) return take_name(table);
  if (index >= imports[kind].size()) throw_malformed("a symbol in it has no import");
  return imports[kind][index];
}

void read_symbols(Bytes table, ImportNames& imports, ObjectFile& object) {
  for (uint64_t left = take_uleb128(table); left > 0; --left) {
    const auto kind = static_cast<uint8_t>(take_uleb128(table));
    const uint64_t flags = take_uleb128(table);
    const std::string_view name = take_symbol_name(table, kind, flags, imports);
    if (flags & kThreadLocal) object.has_thread_locals = true;
    if (flags & kLocal) continue;
    ((flags & kUndefined) ? object.imports : object.exports).emplace_back(name);
  }
}

void read_linking(Bytes section, ImportNames& imports, ObjectFile& object) {
  skip_numbers(section, 1);
  while (section.size() > 0) {
    const uint64_t kind = take_uleb128(section);
    const Bytes part = take_block(section);
    if (kind == kConstructors) object.has_constructors = true;
    if (kind == kSymbolTable) read_symbols(part, imports, object);
  }
}

}  // namespace

ObjectFile read_wasm(const Bytes& file) {
  ObjectFile object;
  object.format = "wasm";
  object.architecture = "wasm32";
  ImportNames imports;
  bool is_relocatable = false;
  for (Bytes rest = file.from(8); rest.size() > 0;) {
    const uint64_t kind = take_uleb128(rest);
    Bytes section = take_block(rest);
    if (kind == kImports) imports = read_imports(section);
    if (kind == kCode) read_code(section, object);
    if (kind == kCustom && take_name(section) == "linking") {
      read_linking(section, imports, object);
      is_relocatable = true;
    }
  }
  if (!is_relocatable) throw_malformed("it is not a relocatable object");
  return object;
}

}  // namespace forge::builder
