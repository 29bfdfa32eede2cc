#pragma once

#include <limits>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "config/variables.h"

namespace forge::cli {

using config::Pattern;
// A list whose items remember their flag, or their file and line, for later checks to name.
using Patterns = std::vector<Pattern>;

// A setting that may differ between targets: `--cpu X` for all, and `--cpu rpi=X` for one.
struct PerTarget {
  std::map<std::string, Pattern> values;  // by target; "" for the others

  // The text is empty if it is not set. The place is the flag, or the file and line.
  Pattern of(const std::string& target) const;
};

// One setting: its flag, its key in forge.yaml if it has one, and the variable that both fill.
// The variable's type says what is taken: a bool is a switch, and a list's flag is repeated.
struct Flag {
  using Variable = std::variant<bool*, int*, std::string*, Words*, Patterns*, PerTarget*>;

  // `spelling` is "--out", "-j,--jobs", or a bare word for what is given by position. `shown` is
  // the value as the help shows it, and is empty for a switch.
  Flag(std::string spelling, Variable filled, std::string shown, std::string description);

  // "out", "bench.runs" for a key in a section, or "models.graph" for a key of each model.
  Flag key(std::string dotted) const;
  // In forge.yaml, it is relative to that file.
  Flag path() const;
  Flag one_of(Words allowed) const;
  Flag range(int low, int high = std::numeric_limits<int>::max()) const;
  // By the flag or by the key.
  Flag required() const;
  // `--flag a,b` is a list of two.
  Flag commas() const;
  // `--flag a b` is a list of two.
  Flag greedy() const;
  // What the flag means when no value follows it.
  Flag implies(std::string value) const;
  // Another flag of the same command.
  Flag excludes(std::string other) const;

  // "--jobs"
  std::string name() const { return names.substr(names.rfind(',') + 1); }
  template <class Type>
  bool fills() const {
    return std::holds_alternative<Type*>(variable);
  }
  bool is_list() const { return fills<Words>() || fills<Patterns>(); }
  bool is_of_model() const { return file_key.starts_with("models."); }
  // Its key without the section.
  std::string last_key() const { return file_key.substr(file_key.rfind('.') + 1); }

  // Checks the values, and replaces what the variable holds. `target` is for a PerTarget.
  void assign(const Patterns& values, const std::string& target = {}) const;
  void clear() const;

  std::string names;
  Variable variable;
  std::string form;
  std::string help;
  std::string file_key;
  Words choices;
  int least = 0;
  int most = std::numeric_limits<int>::max();
  std::string implied;
  Words excluded;
  bool is_path = false;
  bool is_required = false;
  bool splits_at_commas = false;
  bool is_greedy = false;
};

using Flags = std::vector<Flag>;

// Several groups of flags as one.
Flags all_of(const std::vector<Flags>& groups);

}  // namespace forge::cli
