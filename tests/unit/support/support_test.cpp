#include <algorithm>
#include <catch2/catch.hpp>
#include <csignal>
#include <cstdlib>

#include "support/embedded_files.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/interrupt.h"
#include "support/log.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/source_scan.h"
#include "support/text.h"
#include "support/zip.h"

namespace forge {
namespace {

using Catch::Contains;

Command shell(const std::string& script) {
  return {{"sh", "-c", script}};
}

TEST_CASE("sha256 gives the digests of FIPS 180") {
  CHECK(sha256("") == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_CASE("a hash of fields depends on where each ends") {
  CHECK(sha256_of_fields({"ab", "c"}) != sha256_of_fields({"a", "bc"}));
  CHECK(sha256_of_fields({"a", ""}) != sha256_of_fields({"a"}));
}

TEST_CASE("a process gives its outputs and how it ended") {
  const ProcessResult failed = run_process(shell("echo out; echo err >&2; exit 7"));
  CHECK(failed.out == "out\n");
  CHECK(failed.err == "err\n");
  CHECK(failed.ending() == "exit status 7");

  const ProcessResult killed = run_process(shell("kill -9 $$"));
  CHECK_FALSE(killed.ok());
  CHECK(killed.ending() == "signal 9");
}

TEST_CASE("a process that fills both pipes does not block") {
  size_t lines = 0;
  Command command = shell("seq 100000 >&2; seq 100000");
  command.on_line = [&](std::string_view line) { lines += line == std::to_string(lines + 1); };
  const ProcessResult result = run_process(command);
  CHECK(lines == 100000);
  CHECK(result.out.size() == result.err.size());
}

TEST_CASE("a process gets only the given environment, in the given folder") {
  const ScratchFolder folder;
  write_file(folder.path() / "here", "found");
  CHECK(run_process({{"cat", "here"}, folder.path()}).out == "found");
  CHECK(run_process({{find_program("env")->string()}, {}, Environment{{"A", "b c"}}}).out ==
        "A=b c\n");
}

TEST_CASE("a failure names the program, and shows its output") {
  CHECK_THROWS_WITH(run_process({{"forge-has-no-such-program"}}),
                    Contains("cannot run forge-has-no-such-program"));
  CHECK_THROWS_WITH(run_or_throw(shell("echo $((6 * 7)) >&2; exit 1"), "count"),
                    Contains("cannot count (exit status 1)") && Contains("42"));
}

TEST_CASE("SIGTERM is forwarded to the child, and then unwinds") {
  CHECK_THROWS_WITH(run_process(shell("kill -TERM $PPID; exec sleep 600")), "interrupted");
}

TEST_CASE("quoted words reach a program unchanged") {
  for (const std::string word : {"", "a b", "it's", "$(true)", "*", "\"\\", "é;#", "~"}) {
    CHECK(run_process(shell(command_line({"printf", "[%s]", word}))).out == '[' + word + ']');
  }
}

TEST_CASE("a scratch folder goes, and what was published from it stays") {
  const ScratchFolder root;
  const fs::path destination = root.path() / "a" / "b";
  for (const char* text : {"first", "second"}) {
    const ScratchFolder scratch(root.path() / "work");
    write_file(scratch.path() / "folder" / "file", text);
    write_file(scratch.path() / "file", text);
    publish(scratch.path() / "folder", destination);
    publish(scratch.path() / "file", root.path() / "file");
  }
  CHECK(read_file(destination / "file") == "first");
  CHECK(read_file(root.path() / "file") == "second");
  CHECK(fs::is_empty(root.path() / "work"));
  CHECK_THROWS_AS(publish(root.path() / "missing", destination), Error);
}

TEST_CASE("is_within is not fooled by a common prefix or by dots") {
  CHECK(is_within("/a/b/c", "/a/b"));
  CHECK(is_within("/a/b", "/a/b"));
  CHECK_FALSE(is_within("/a/bc", "/a/b"));
  CHECK_FALSE(is_within("/a/b/../c", "/a/b"));
}

TEST_CASE("embedded files are found by path and by folder") {
  CHECK_THAT(std::string(embedded_file("runtime/api.h")), Contains("forge_create"));
  CHECK_FALSE(find_embedded_file("runtime/missing.h"));
  CHECK(embedded_files_below("profile").empty());
  CHECK(std::ranges::count(embedded_files_below("profiles"), "profiles/rpi.yaml",
                           &EmbeddedFile::path) == 1);
}

TEST_CASE("an InterruptGuard turns a signal into an exception, and the next guard starts clear") {
  {
    const InterruptGuard guard;
    std::raise(SIGINT);
    CHECK_THROWS_WITH(InterruptGuard::throw_if_interrupted(), "interrupted");
  }
  const InterruptGuard guard;
  CHECK_FALSE(InterruptGuard::is_interrupted());
}

TEST_CASE("a log recording has every line but the details") {
  const log::Recording recording;
  log::detail("a");
  log::info("b");
  log::warning("c");
  CHECK(recording.lines() == Words{"b", "warning: c"});
}

TEST_CASE("the include scanner reads directives, however they are spaced, and not comments") {
  const std::string text = "#include \"a.h\"\n  #  include <b.h>\r\n// #include \"c.h\"\n";
  CHECK(quoted_includes(text) == Words{"a.h"});
  CHECK(bracketed_includes(text) == Words{"b.h"});
}

TEST_CASE("a zip is the same in every time zone, and is dated 1980-01-01") {
  const ScratchFolder folder;
  const auto zip_in = [&](const char* zone) {
    setenv("TZ", zone, 1);
    tzset();
    write_zip(folder.path() / "a.zip", {{"a/b.txt", "text"}, {"empty", ""}});
    unsetenv("TZ");
    return read_file(folder.path() / "a.zip");
  };
  const std::string zip = zip_in("EAST-14");
  CHECK(zip == zip_in("WEST+12"));
  CHECK(zip.substr(10, 4) == std::string("\0\0\x21\0", 4));  // the first entry's time and date
}

TEST_CASE("writing a zip to a full disk is an error") {
  CHECK_THROWS_WITH(write_zip("/dev/full", {{"a", "text"}}), Contains("No space left"));
}

TEST_CASE("replace_all does not search what it put in") {
  CHECK(replace_all("$a$", "$", "$$") == "$$a$$");
  CHECK(join({"", "a", ""}, ",") == ",a,");
}

}  // namespace
}  // namespace forge
