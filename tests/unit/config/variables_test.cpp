#include "config/variables.h"

#include <catch2/catch.hpp>

namespace forge::config {
namespace {

using Catch::Contains;

Variables sample_variables() {
  Variables variables;
  variables.set("folders", Words{"a b", "$c"});
  variables.set("none", Words{});
  variables.set("one", "x");
  variables.define("flags", {{"-I$folders", "f:1"}, {"-D${one}y", "f:2"}});
  variables.define("loop", {{"$loop", "f:3"}});
  return variables;
}

Words command(const std::string& text) {
  return sample_variables().expand_command({text, "f:9"});
}

TEST_CASE("a word repeats for each item of a list, and values stay whole") {
  CHECK(command("cc $flags -l$none $$one") == Words{"cc", "-Ia b", "-I$c", "-Dxy", "$one"});
  CHECK(command("cc [-X $folders] [ -Y $none ] z") == Words{"cc", "-X", "a b", "-X", "$c", "z"});
}

TEST_CASE("a bad pattern is refused with its place") {
  CHECK_THROWS_WITH(command("$flag"), Contains("f:9: unknown variable") && Contains("'flags'"));
  CHECK_THROWS_WITH(command("$loop"), Contains("f:3") && Contains("in terms of itself"));
  CHECK_THROWS_WITH(command("cc ${one"), Contains("not followed by a variable name"));
  CHECK_THROWS_WITH(command("cc 5$"), Contains("not followed by a variable name"));
  CHECK_THROWS_WITH(command("cc [-X"), Contains("never closed"));
  CHECK_THROWS_WITH(command("$none"), Contains("empty"));
  CHECK_THROWS_WITH(sample_variables().expand_one({"$folders", ""}), Contains("gives 2"));
}

TEST_CASE("an expansion that grows exponentially is refused") {
  Variables variables;
  variables.set("n", Words(100, "x"));
  CHECK_THROWS_WITH(variables.expand({{"$n$n$n$n", "f:1"}}), Contains("more than 32 MB"));
}

}  // namespace
}  // namespace forge::config
