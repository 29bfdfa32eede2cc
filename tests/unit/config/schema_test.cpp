#include "config/schema.h"

#include <catch2/catch.hpp>

namespace forge::config {
namespace {

using Catch::Contains;

void check_pet(const std::string& yaml) {
  using enum Key::Shape;
  const Schema schema = {"pet",
                         "pets",
                         {{"kind", text, {}, {"cat", "dog"}},
                          {"names", text_or_list},
                          {"toys", list_of_maps, {{"colour"}}},
                          {"meals", map, {{"*", list}}}}};
  check_keys(parse_yaml(yaml, "f"), schema);
}

TEST_CASE("a file that fits its schema passes") {
  CHECK_NOTHROW(check_pet("kind: cat\nnames: Tom\ntoys: [{colour: red}]\nmeals: {noon: [fish]}"));
  CHECK_NOTHROW(check_pet("names: [Tom, Thomas]"));
}

TEST_CASE("one error lists every schema violation, each with its line") {
  CHECK_THROWS_WITH(check_pet("kind: cow\ntoys: [{color: red}]\nmeals: {noon: fish}\nnames: [[a]]"),
                    Contains("f:1: unknown kind 'cow'") && Contains("f:2: unknown key 'color'") &&
                        Contains("did you mean 'colour'") &&
                        Contains("f:3: 'noon' must be a list") &&
                        Contains("f:4: each item of 'names' must be text"));
}

TEST_CASE("a key with no value gets a hint") {
  CHECK_THROWS_WITH(check_pet("meals:"), Contains("it has no value"));
}

}  // namespace
}  // namespace forge::config
