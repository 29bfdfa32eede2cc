// An ar file is "!<arch>\n" and then members, each at an even offset. A member is a 60-byte header
// of space-padded text, then its contents:
//
//   0 name (16)   16 time, owner, group and mode (32)   48 size in decimal (10)   58 "`\n"
//
// GNU and Microsoft end a name with '/'. They call the symbol index "/" or "/SYM64/", and keep long
// names in the member "//", to which the name "/OFFSET" points. Apple writes "#1/LENGTH" and puts
// the name before the contents, counted in their size; it calls the index "__.SYMDEF...".

#include "builder/audit/ar.h"

#include "builder/audit/bytes.h"

namespace forge::builder {
namespace {

constexpr std::string_view kMagic = "!<arch>\n";
constexpr uint64_t kMemberNameBytes = 16;

std::string_view long_name(const Bytes& names, uint64_t offset) {
  const Bytes rest = names.from(offset);
  const std::string_view name = rest.padded_string(0, rest.size());
  return name.substr(0, name.find("/\n"));
}

}  // namespace

ArFile read_ar(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) throw_malformed("it is not an ar archive");
  const Bytes file(bytes);
  Bytes long_names({});
  ArFile archive;
  for (uint64_t at = kMagic.size(); at < file.size(); at += at % 2) {
    const Bytes header = file.part(at, kArHeaderBytes);
    if (header.text(58, 2) != "`\n") throw_malformed("a member's header is damaged");
    Bytes contents = file.part(at + kArHeaderBytes, header.decimal(48, 10));
    at += kArHeaderBytes + contents.size();

    std::string_view name = header.text(0, kMemberNameBytes);
    name = name.substr(0, name.find_last_not_of(' ') + 1);
    if (name.starts_with("#1/")) {
      const uint64_t length = header.decimal(3, kMemberNameBytes - 3);
      name = contents.padded_string(0, length);
      contents = contents.from(length);
    }

    if (name == "/" || name == "/SYM64/" || name.starts_with("__.SYMDEF")) {
      archive.has_symbol_index = true;
    } else if (name == "//") {
      long_names = contents;
    } else {
      if (name.starts_with('/'))
        name = long_name(long_names, header.decimal(1, kMemberNameBytes - 1));
      if (name.ends_with('/')) name.remove_suffix(1);
      archive.members.push_back(
          {std::string(name), at - contents.size(), contents.text(0, contents.size())});
    }
  }
  return archive;
}

}  // namespace forge::builder
