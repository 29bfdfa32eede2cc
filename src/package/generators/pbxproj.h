#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

namespace forge::package {

// An Xcode project's file: a flat table of objects that name each other by 24 hex digits, written
// as an OpenStep property list. Every value is a string, a list or a dictionary.
class Pbxproj {
 public:
  using Value = nlohmann::json;

  explicit Pbxproj(std::string name) : name_(std::move(name)) {}

  // An object's identifier depends on its class and role alone, so it lasts from one run to the
  // next.
  std::string id(const std::string& isa, const std::string& role) const;
  std::string add(const std::string& isa, const std::string& role, Value fields);

  std::string text(const std::string& root_id) const;

 private:
  std::string name_;
  Value objects_ = Value::object();
};

}  // namespace forge::package
