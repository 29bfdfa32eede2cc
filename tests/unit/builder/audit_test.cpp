#include "builder/audit/audit.h"

#include <catch2/catch.hpp>
#include <random>

#include "builder/audit/ar.h"
#include "builder/audit/object_file.h"
#include "builder/sample_objects.h"
#include "support/error.h"

namespace forge::builder {
namespace {

using Catch::Contains;
using samples::Contents;
using Names = std::vector<std::string>;

struct Kind {
  std::string format;
  std::string architecture;

  std::string object(const Contents& contents = {}) const {
    if (format == "elf") return samples::elf(architecture == "arm" ? 4 : 8, contents);
    if (format == "wasm") return samples::wasm(contents);
    return format == "macho" ? samples::macho(contents) : samples::coff(contents);
  }
  std::string archive(const Contents& contents = {}) const {
    return samples::archive(samples::member("net.o/", object(contents)));
  }
  AuditRules rules() const {
    return {"board", format, architecture, "ios", "13.0", "hard", "net_", {"free", "malloc"}};
  }
};

Kind each_kind() {
  return GENERATE(Kind{"elf", "arm"}, Kind{"elf", "arm64"}, Kind{"macho", "arm64"},
                  Kind{"coff", "arm64"}, Kind{"wasm", "wasm32"});
}

// One line for each; empty if the audit passes.
std::string problems(std::string_view archive, const AuditRules& rules) {
  std::string lines;
  try {
    audit_archive(archive, rules);
  } catch (const Error& error) {
    for (const Problem& problem : error.problems()) lines += problem.message + "\n";
  }
  return lines;
}

TEST_CASE("a sound archive passes the audit, which reports its symbols and code") {
  const Kind kind = each_kind();
  const AuditReport report = audit_archive(kind.archive(), kind.rules());
  CHECK(report.exports == Names{"net_run"});
  CHECK(report.imports == Names{"malloc"});
  CHECK(report.code_bytes == samples::kCodeBytes);
}

TEST_CASE("the audit names every broken rule at once, in each format") {
  const Kind kind = each_kind();
  AuditRules rules = kind.rules();
  rules.format = "xcoff";
  rules.architecture = "x86_64";
  const std::string found = problems(kind.archive({.defined = "network",
                                                   .imported = "abort",
                                                   .constructor = true,
                                                   .thread_local_data = true}),
                                     rules);
  CHECK_THAT(found, Contains("format of net.o is '" + kind.format));
  CHECK_THAT(found, Contains("architecture of net.o is '" + kind.architecture));
  CHECK_THAT(found, Contains("lack the prefix 'net_': network"));
  CHECK_THAT(found, Contains("does not list: abort"));
  CHECK_THAT(found, Contains("static constructors"));
  CHECK_THAT(found, Contains("thread-local"));
}

TEST_CASE("the audit checks what Apple's linker checks") {
  const Kind kind = {"macho", "arm64"};
  AuditRules rules = kind.rules();
  CHECK_THAT(problems(kind.archive({.platform = 7}), rules), Contains("is 'ios-simulator'"));
  CHECK_THAT(problems(samples::archive(samples::member("#1/6", "long.o" + kind.object())), rules),
             Contains("long.o is not aligned"));
  rules.minimum_os = "13.0.1";
  CHECK_THAT(problems(kind.archive(), rules), Contains("minimum OS of net.o is '13'"));
}

TEST_CASE("the audit checks Arm's float ABI") {
  const Kind kind = {"elf", "arm"};
  CHECK_THAT(problems(kind.archive({.hard_float = false}), kind.rules()),
             Contains("float ABI of net.o is 'soft'"));
}

TEST_CASE("arithmetic and loads write x18, and stores, branches and vectors do not") {
  const auto writes_x18 = [](uint64_t instruction) {
    const std::string code = samples::fields(4, {instruction});
    ObjectFile object;
    object.architecture = "arm64";
    read_code(Bytes(code), object);
    return object.writes_x18;
  };
  CHECK(writes_x18(0x91000412));        // add x18, x0, #1
  CHECK(writes_x18(0x2a0003f2));        // mov w18, w0
  CHECK(writes_x18(0xf9400012));        // ldr x18, [x0]
  CHECK_FALSE(writes_x18(0x91000640));  // add x0, x18, #1
  CHECK_FALSE(writes_x18(0xf9000012));  // str x18, [x0]
  CHECK_FALSE(writes_x18(0x14000012));  // b .+72
  CHECK_FALSE(writes_x18(0x3dc00012));  // ldr q18, [x0]
  CHECK_FALSE(writes_x18(0x4e21cc12));  // fmla v18.4s, v0.4s, v1.4s
}

TEST_CASE("what one member defines is no import of another") {
  const Kind kind = {"elf", "arm64"};
  const std::string archive =
      samples::archive(samples::member("a.o/", kind.object({.imported = "net_data"})) +
                       samples::member("b.o/", kind.object({.defined = "net_data"})));
  CHECK(audit_archive(archive, kind.rules()).imports == Names{"malloc"});
}

TEST_CASE("an archive must have an index, and objects alone") {
  const Kind kind = {"elf", "arm64"};
  const AuditRules rules = kind.rules();
  CHECK_THAT(problems("!<arch>\n" + samples::member("a.o/", kind.object()), rules),
             Contains("no symbol index"));
  CHECK_THAT(problems(samples::archive(""), rules), Contains("defines nothing"));
  CHECK_THAT(problems(samples::archive(samples::member("a.bc/", "BC\xc0\xde")), rules),
             Contains("a.bc cannot be read"));
  CHECK_THAT(problems("!<thin>\n", rules), Contains("not an ar archive"));
}

TEST_CASE("members' long names are read in GNU's and Apple's forms") {
  const std::string bytes =
      samples::archive(samples::member("//", "first_long_name.o/\nsecond_long_name.o/\n") +
                       samples::member("/19", "odd") +
                       samples::member("#1/8", samples::padded("bsd.o", 8) + "data"));
  const ArFile archive = read_ar(bytes);
  REQUIRE(archive.members.size() == 2);
  CHECK(archive.members[0].name == "second_long_name.o");
  CHECK(archive.members[0].contents == "odd");
  CHECK(archive.members[1].name == "bsd.o");
  CHECK(bytes.substr(archive.members[1].offset) == "data");
}

TEST_CASE("an object or archive that is truncated is refused") {
  const Kind kind = each_kind();
  const std::string object = kind.object();
  for (size_t size = 0; size < object.size(); ++size) {
    REQUIRE_THROWS_AS(read_object_file(object.substr(0, size)), Error);
  }
  // The last byte may be padding.
  const std::string archive = kind.archive();
  for (size_t size = 0; size + 1 < archive.size(); ++size) {
    REQUIRE_FALSE(problems(archive.substr(0, size), kind.rules()).empty());
  }
}

TEST_CASE("a damaged archive gives a verdict, and never another exception or a crash") {
  const Kind kind = each_kind();
  const std::string sound = kind.archive();
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string damaged = sound;
    for (int count = 0; count < 3; ++count) {
      damaged[random() % damaged.size()] = static_cast<char>(round % 2 == 0 ? 0xff : random());
    }
    refused += problems(damaged, kind.rules()).empty() ? 0 : 1;
  }
  CHECK(refused > 1000);
}

}  // namespace
}  // namespace forge::builder
