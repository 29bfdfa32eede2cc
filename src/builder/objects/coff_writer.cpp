#include "builder/objects/coff_writer.h"

#include <map>

#include "builder/audit/coff.h"
#include "support/error.h"

namespace forge::builder {

ObjectFrame coff_frame(const std::string& arch, const std::string& symbol, uint64_t data_bytes) {
  constexpr uint64_t kDataOffset = 20 + 40;
  // Initialised, aligned to 64 bytes, and readable.
  constexpr uint32_t kSectionFlags = 0x40 | 0x0070'0000 | 0x4000'0000;
  const std::map<std::string, uint16_t> machines = {
      {"arm64", 0xaa64}, {"x86", 0x14c}, {"x86_64", 0x8664}};
  if (!machines.contains(arch)) {
    throw Error(Fault::usage, "forge cannot write a COFF object for " + arch,
                "give the toolchain a `model_data`");
  }
  if (data_bytes > INT32_MAX) {
    throw Error(Fault::model,
                "the model's data is over 2 GiB, which a Windows program cannot hold");
  }
  const auto zeros = [](size_t count) { return std::string(count, '\0'); };
  const bool is_x86 = arch == "x86";
  const std::string header = little_endian(machines.at(arch), 2) + little_endian(1, 2) + zeros(4) +
                             little_endian(kDataOffset + data_bytes, 4) +
                             little_endian(is_x86 ? 2 : 1, 4) + zeros(4);
  const std::string section = ".rdata" + zeros(2 + 8) + little_endian(data_bytes, 4) +
                              little_endian(kDataOffset, 4) + zeros(12) +
                              little_endian(kSectionFlags, 4);
  std::string records = coff_name_field(4) + zeros(4) + little_endian(1, 2) + zeros(2) +
                        little_endian(kCoffExternal, 1) + zeros(1);
  // /SAFESEH, which is on by default, refuses an object that lacks this absolute, static symbol.
  if (is_x86) {
    records += "@feat.00" + little_endian(1, 4) + little_endian(0xffff, 2) + zeros(2) +
               little_endian(3, 1) + zeros(1);
  }
  const std::string name = (is_x86 ? "_" : "") + symbol;
  return {header + section, records + little_endian(4 + name.size() + 1, 4) + name + '\0'};
}

}  // namespace forge::builder
