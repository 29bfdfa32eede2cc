#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

// The smallest objects and archives that show each thing that the audit looks for.
namespace forge::samples {

struct Contents {
  std::string defined = "net_run";
  std::string imported = "malloc";
  bool constructor = false;
  bool thread_local_data = false;
  bool hard_float = true;
  uint32_t platform = 2;  // iOS
};

constexpr uint64_t kCodeBytes = 12;

inline std::string fields(int width, std::initializer_list<uint64_t> values) {
  std::string bytes;
  for (const uint64_t value : values) {
    for (int at = 0; at < width; ++at) bytes += static_cast<char>(value >> (8 * at));
  }
  return bytes;
}

inline std::string padded(std::string text, size_t size) {
  text.resize(size);
  return text;
}

// 32-bit Arm if `word` is 4, and 64-bit Arm if it is 8.
inline std::string elf(int word, const Contents& contents = {}) {
  const std::string names = '\0' + contents.defined + '\0' + contents.imported + '\0';
  const auto symbol = [&](uint64_t name, uint64_t binding, uint64_t section) {
    const std::string kind = fields(1, {binding << 4, 0}) + fields(2, {section});
    return fields(4, {name}) + (word == 4 ? fields(4, {0, 0}) + kind : kind + fields(8, {0, 0}));
  };
  const std::string symbols =
      symbol(0, 0, 0) + symbol(1, 1, 3) + symbol(2 + contents.defined.size(), 1, 0);
  const std::string pairs =
      padded("\005cortex-a7", 11) + fields(1, {6, 10, 28, contents.hard_float});
  const std::string attributes = 'A' + fields(4, {pairs.size() + 15}) + padded("aeabi", 6) + '\1' +
                                 fields(4, {pairs.size() + 5}) + pairs;

  const uint64_t header_bytes = word == 4 ? 52 : 64;
  std::string body;
  std::string table;
  uint64_t count = 0;
  const auto add_section = [&](uint64_t type, uint64_t flags, const std::string& bytes) {
    table +=
        fields(4, {0, type}) + fields(word, {flags, 0, header_bytes + body.size(), bytes.size()});
    table += fields(4, {1, 0}) + fields(word, {0, 0});
    body += bytes;
    ++count;
  };
  add_section(0, 0, "");
  add_section(3, 0, names);
  add_section(2, 0, symbols);
  add_section(1, 0x6, padded("", kCodeBytes));
  if (word == 4) add_section(0x70000003, 0, attributes);
  if (contents.constructor) add_section(14, 0x3, "");
  if (contents.thread_local_data) add_section(1, 0x403, "");

  return padded(word == 4 ? "\177ELF\1\1\1" : "\177ELF\2\1\1", 16) +
         fields(2, {1, word == 4 ? 40U : 183U}) + fields(4, {1}) +
         fields(word, {0, 0, header_bytes + body.size()}) + fields(4, {0}) +
         fields(2, {header_bytes, 0, 0, table.size() / count, count, 1}) + body + table;
}

inline std::string macho(const Contents& contents = {}) {
  const auto section = [](uint64_t size, uint64_t flags) {
    return padded("", 40) + fields(8, {size}) + fields(4, {0, 0, 0, 0, flags, 0, 0, 0});
  };
  std::string sections = section(kCodeBytes, 0x80000400);
  if (contents.constructor) sections += section(8, 0x9);
  if (contents.thread_local_data) sections += section(8, 0x13);
  const std::string names = '_' + contents.defined + '\0' + '_' + contents.imported + '\0';
  const std::string symbols = fields(4, {0, 0x010f, 0, 0, contents.defined.size() + 2, 0x01, 0, 0});

  std::string commands = padded(fields(4, {0x19, 72 + sections.size()}), 64) +
                         fields(4, {sections.size() / 80, 0}) + sections;
  commands += fields(4, {0x32, 24, contents.platform, 13 << 16, 0, 0});
  const uint64_t end = 32 + commands.size() + 24;
  commands += fields(4, {0x2, 24, end, 2, end + symbols.size(), names.size()});
  return fields(4, {0xfeedfacf, 0x0100000c, 0, 1, 3, commands.size(), 0, 0}) + commands + symbols +
         names;
}

// The defined symbol's name is in the table of long names, and the import's, which must fit, is
// not.
inline std::string coff(const Contents& contents = {}) {
  const auto section = [](const std::string& name, uint64_t size, uint64_t flags) {
    return padded(name, 8) + fields(4, {0, 0, size, 0, 0, 0, 0, flags});
  };
  std::string sections = section(".text", kCodeBytes, 0x20);
  if (contents.constructor) sections += section(".CRT$XCU", 8, 0x40);
  if (contents.thread_local_data) sections += section(".tls$", 8, 0x40);
  const std::string symbols = fields(4, {0, 4, 0}) + fields(2, {1, 0, 2}) +
                              padded(contents.imported, 12) + fields(2, {0, 0, 2});
  return fields(2, {0xaa64, sections.size() / 40}) + fields(4, {0, 20 + sections.size(), 2, 0}) +
         sections + symbols + fields(4, {contents.defined.size() + 5}) + contents.defined + '\0';
}

// The import is a function, whose name is in the import section alone. Nothing here is long enough
// to need a second byte of LEB128, but for the thread-local flag.
inline std::string wasm(const Contents& contents = {}) {
  const auto block = [](const std::string& bytes) { return fields(1, {bytes.size()}) + bytes; };
  const std::string imports = '\1' + block("env") + block(contents.imported) + fields(1, {0, 0});
  const std::string data_flags = contents.thread_local_data ? "\x82\x02" : "\x02";
  const std::string symbols = fields(1, {3, 0, 0x10, 0, 0, 0, 1}) + block(contents.defined) + '\1' +
                              data_flags + block("local") + fields(1, {0, 0, 4});
  std::string linking = block("linking") + "\2\10" + block(symbols);
  if (contents.constructor) linking += '\6' + block(fields(1, {1, 0, 1}));
  return '\0' + ("asm" + fields(4, {1})) + '\2' + block(imports) + '\12' +
         block(padded("", kCodeBytes)) + '\0' + block(linking);
}

inline std::string member(const std::string& name, const std::string& contents) {
  return fmt::format("{:48}{:<10}`\n{}{}", name, contents.size(), contents,
                     contents.size() % 2 == 0 ? "" : "\n");
}

// The first member's contents lie at a multiple of 8 bytes.
inline std::string archive(const std::string& members) {
  return "!<arch>\n" + member("/", fields(8, {0})) + members;
}

}  // namespace forge::samples
