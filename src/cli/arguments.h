#pragma once

#include <string>
#include <vector>

namespace forge::cli {

// The flags that say which model, and which part of it.
struct ModelArguments {
  std::string graph;
  std::string checkpoint;
  std::string signature;
  std::vector<std::string> inputs;    // NAME[=[TYPE:]1x?x3]
  std::vector<std::string> outputs;   // [ALIAS=]NAME
  std::vector<std::string> settings;  // NAME=VALUE
  std::vector<std::string> feeds;     // NAME=FILE
};

// Every flag of every command, as typed.
struct Arguments {
  bool json = false;
  ModelArguments model;
  std::vector<std::string> targets;
  std::vector<std::string> config_folders;  // the user's own profiles, toolchains and recipes
  int jobs = 0;                             // 0 for one a core
  std::string name;
  std::string out;
  std::string save;
  int threads = 1;
  int runs = 0;  // 0 for as many as fit in about a second
  bool profile = false;
  std::vector<std::string> cases;
  std::vector<std::string> recipes;
  bool no_tools = false;
  std::string format;
  std::string dot;  // which graph to draw, if any
};

}  // namespace forge::cli
