#pragma once

#include <algorithm>

#include "cli/options/flag.h"

// The settings that several commands share. A command's own are in its file.
namespace forge::cli {

// How a picture becomes an input. Each is empty for its default.
struct ImageArguments {
  std::string fit;
  std::string order;
  Words mean;
  Words scale;
};

// What a library holds besides its models' own kernels.
struct LibraryArguments {
  std::string name;  // of the one library for all models; empty if each gets its own
  Words with;
  Words extra_ops;
  bool external_weights = false;

  bool has(const char* feature) const { return std::ranges::count(with, feature) > 0; }
};

// Which model, and which part of it.
struct ModelArguments {
  std::string name;  // within a library that is made for several; otherwise empty
  std::string graph;
  std::string checkpoint;
  std::string signature;
  std::string training_ops;  // "strip" or "keep"; empty to refuse them
  Patterns inputs;           // NAME[=[TYPE:]1x?x3]
  Patterns outputs;          // [ALIAS=]NAME
  Patterns settings;         // NAME=VALUE
  Words feeds;               // NAME=FILE
  std::string optimize;      // "size" or "speed"; empty for the latter
  std::string weights;       // "fp16" or "int8"; empty or "fp32" for neither
  std::string max_error;
  ImageArguments image;
  Words cases;
  std::map<std::string, Patterns> rules;  // how to compare results, by key; see verify/rules.h
};

// One of the models in forge.yaml, with the flags laid over it.
struct NamedModel {
  std::string name;  // of its library
  ModelArguments model;
};

struct Arguments {
  bool json = false;
  std::map<std::string, Words> typed;  // the command line, by Flag::name()
  std::string project;                 // the path of forge.yaml; empty if none is in use
  bool no_project = false;
  bool locked = false;
  std::string chosen_model;
  std::vector<NamedModel> models;   // those of forge.yaml to work on; see each_model()
  bool has_several_models = false;  // in forge.yaml, whichever are chosen
  ModelArguments model;
  std::string name;  // of the library; empty for one made from the model's
  LibraryArguments library;
  std::string update;  // a file for the archive to load in place of its model
  Words targets;
  Words config_folders;                           // the user's own profiles, toolchains and recipes
  std::map<std::string, PerTarget> profile_keys;  // what is laid over the targets' profiles
  bool debug_info = false;
  int jobs = 0;  // 0 for one a core
  bool offline = false;
  bool explain = false;
  std::string launcher;
  int threads = 1;
  PerTarget runner;
  std::string junit;
};

// The arguments with `model` and `name` set, for each model that the command is to work on.
std::vector<Arguments> each_model(const Arguments& arguments);

// The same for each library. Its `models` are those that it holds, and `model` is the first.
std::vector<Arguments> each_library(const Arguments& arguments);

// --project and --no-project.
Flags project_flags(Arguments& arguments);
// --graph, which is required, and the flags that choose a part of it.
Flags model_flags(Arguments& arguments);
// What bears on a Program besides: how weights are stored, how pictures are read, and --library.
Flags program_flags(Arguments& arguments);
// Those, and what else goes into a library.
Flags library_flags(Arguments& arguments);
Flag with_flag(Arguments& arguments);
Flag feed_flag(Arguments& arguments);
Flag update_flag(Arguments& arguments);
// --feed, --threads and --runner.
Flag runner_flag(Arguments& arguments);
Flags run_flags(Arguments& arguments);
// `form` is "T" or "T[,T...]".
Flag target_flag(Arguments& arguments, const std::string& form, const std::string& help);
// --config, and the flags that override a profile.
Flags profile_flags(Arguments& arguments);
// Those, and all else that any command that compiles takes.
Flags builder_flags(Arguments& arguments);

}  // namespace forge::cli
