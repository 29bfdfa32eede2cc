#include "config/node.h"

#include <catch2/catch.hpp>

namespace forge::config {
namespace {

using Catch::Contains;

TEST_CASE("maps merge, lists grow, and each value keeps its place") {
  Node settings = parse_yaml("a: {b: 1, c: 2}\ngrows: [x]\nreplaced: [x]\n", "base");
  settings.merge(parse_yaml("a: {c: 3}\ngrows: [y]\nreplaced: !replace [y]\n", "own"));
  CHECK(settings["a"]["b"].text == "1");
  CHECK(settings["a"]["c"].text == "3");
  CHECK(settings["replaced"].words() == Words{"y"});
  REQUIRE(settings["grows"].words() == Words{"x", "y"});
  CHECK(settings["grows"].items[0].place == "base:2");
  CHECK(settings["grows"].items[1].place == "own:2");
}

TEST_CASE("a missing key is an error for at(), and an empty node for brackets") {
  const Node file = parse_yaml("a:\n  b: 1\n", "f");
  CHECK_THROWS_WITH(file.at("a").at("c"), Contains("f:1: the key 'c' is missing"));
  CHECK(file["c"]["d"].words().empty());
}

TEST_CASE("a flag is true or false, and false if it is absent") {
  const Node file = parse_yaml("a: true\nb: false\nc: yes\n", "f");
  CHECK(file.flag("a"));
  CHECK_FALSE(file.flag("b"));
  CHECK_FALSE(file.flag("d"));
  CHECK_THROWS_WITH(file.flag("c"), Contains("f:3: 'c' cannot be 'yes'"));
}

TEST_CASE("a format_version from a newer forge is refused") {
  const Node file = parse_yaml("format_version: 2", "f");
  CHECK_NOTHROW(check_format_version(file, 2));
  CHECK_THROWS_WITH(check_format_version(file, 1), Contains("cannot read format_version '2'"));
}

TEST_CASE("lines are counted alike for LF, CRLF and CR") {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    CHECK(parse_yaml("a: 1" + end + "b: 2", "f").at("b").place == "f:2");
  }
}

TEST_CASE("YAML that is not one plain map is refused with its place") {
  CHECK_THROWS_WITH(parse_yaml("a: 1\na: 2", "f"), Contains("f:2: the key 'a' is given twice"));
  CHECK_THROWS_WITH(parse_yaml("a: !replce [x]", "f"), Contains("did you mean '!replace'"));
  CHECK_THROWS_WITH(parse_yaml("a: 1\n---\nb: 2", "f"), Contains("f:3: a second YAML document"));
  CHECK_THROWS_WITH(parse_yaml("[a]", "f"), Contains("key: value"));
  CHECK_THROWS_WITH(parse_yaml("# nothing", "f"), Contains("no settings"));
  CHECK_THROWS_WITH(parse_yaml(", a", "f"), Contains("not valid YAML"));
  CHECK_THROWS_WITH(parse_yaml("a: &x [*x]", "f"), Contains("nested too deeply"));
}

TEST_CASE("yaml_scalar round-trips text that needs quotes") {
  for (const std::string text : {"plain", "", "a: b", "x #y", "[z]", "null", "two\nlines"}) {
    const Node file = parse_yaml("key: " + yaml_scalar(text), "f");
    CHECK(file.at("key").kind == Node::Kind::text);
    CHECK(file.at("key").text == text);
  }
}

}  // namespace
}  // namespace forge::config
