#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/text.h"

namespace forge::config {

// Text from a settings file, in which $name and ${name} stand for variables and $$ for a dollar.
struct Pattern {
  std::string text;
  std::string place;  // "file:line"
};

// Named lists of words. A word that names a list becomes one word for each of its items, so -I$dirs
// gives a flag for each folder and none for no folder. Values are never split: blanks are safe.
class Variables {
 public:
  // The value is taken as it is.
  void set(const std::string& name, const Words& value);
  void set(const std::string& name, const std::string& value) { set(name, Words{value}); }
  // The value may name other variables, even ones that are set later.
  void define(const std::string& name, std::vector<Pattern> value);

  Words expand(const std::vector<Pattern>& patterns) const;
  // For a pattern that must give exactly one word.
  std::string expand_one(const Pattern& pattern) const;
  // Splits at blanks first. Words in [brackets] repeat together for each item of a list.
  Words expand_command(const Pattern& command) const;

 private:
  // Variables that name each other can make a short file endless.
  struct Budget {
    int depth = 0;
    size_t bytes = 0;

    void add(size_t more, const std::string& place);
  };

  Words expand(const std::vector<Pattern>& patterns, Budget& budget) const;
  Words expand_group(const Words& group, const std::string& place, Budget& budget) const;
  Words value_of(const std::string& name, const std::string& place, Budget& budget) const;

  std::map<std::string, std::vector<Pattern>> values_;
};

}  // namespace forge::config
