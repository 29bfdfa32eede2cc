#include "cli/options/arguments.h"

#include "package/manifest.h"

namespace forge::cli {

std::vector<Arguments> each_model(const Arguments& arguments) {
  if (arguments.models.empty()) return {arguments};
  std::vector<Arguments> all;
  for (const NamedModel& named : arguments.models) {
    all.push_back(arguments);
    all.back().name = named.name;
    all.back().model = named.model;
  }
  return all;
}

std::vector<Arguments> each_library(const Arguments& arguments) {
  std::vector<Arguments> all = each_model(arguments);
  if (!arguments.library.name.empty()) return {all[0]};
  for (Arguments& one : all) {
    if (!one.models.empty()) one.models = {{one.name, one.model}};
  }
  return all;
}

Flags project_flags(Arguments& arguments) {
  return {
      Flag("--project", &arguments.project, "PATH",
           "The project's file or folder (default: ./forge.yaml)"),
      Flag("--no-project", &arguments.no_project, "", "Do not read forge.yaml")
          .excludes("--project"),
  };
}

Flags model_flags(Arguments& arguments) {
  ModelArguments& model = arguments.model;
  return {
      Flag("--graph", &model.graph, "PATH", "A .pb, .pbtxt or .meta file, or a SavedModel folder")
          .key("models.graph")
          .path()
          .required(),
      Flag("--input", &model.inputs, "NAME[=1x?x3]",
           "Cut the graph at this tensor, or fix an input's shape; ? is a free size")
          .key("models.inputs"),
      Flag("--output", &model.outputs, "[ALIAS=]NAME", "A tensor to compute").key("models.outputs"),
      Flag("--set", &model.settings, "NAME=VALUE", "Fix an input, such as is_training")
          .key("models.set"),
      Flag("--signature", &model.signature, "KEY", "Which of a SavedModel's signatures")
          .key("models.signature"),
      Flag("--checkpoint", &model.checkpoint, "PREFIX",
           "The variables of a graph that is not frozen")
          .key("models.checkpoint")
          .path(),
      Flag("--training-ops", &model.training_ops, "strip|keep",
           "What to do about dropout and augmentation that the file leaves on")
          .key("models.training_ops")
          .one_of({"strip", "keep"}),
      Flag("--optimize", &model.optimize, "speed|size",
           "speed (default), or size: less code, and slower convolutions")
          .key("models.optimize")
          .one_of({"speed", "size"}),
      Flag("--model", &arguments.chosen_model, "NAME", "Which of the models in forge.yaml"),
  };
}

Flag with_flag(Arguments& arguments) {
  return Flag("--with", &arguments.library.with, "PART[,PART]",
              "Add image-input or graphdef-loader to the library")
      .key("with")
      .one_of({package::kImageInput, package::kGraphDefLoader})
      .commas();
}

Flags program_flags(Arguments& arguments) {
  ModelArguments& model = arguments.model;
  return {
      Flag("--weights", &model.weights, "fp32|fp16|int8", "How to store them (default fp32)")
          .key("models.weights")
          .one_of({"fp32", "fp16", "int8"}),
      Flag("--max-error", &model.max_error, "X",
           "Fail if --weights moves an output by more than this share of its largest value, "
           "rather than keep some layers wider")
          .key("models.max_error"),
      with_flag(arguments),
      Flag("--image-fit", &model.image.fit, "stretch|crop|letterbox",
           "How a picture takes the input's size (default stretch)")
          .key("models.image_fit")
          .one_of({"stretch", "crop", "letterbox"}),
      Flag("--image-order", &model.image.order, "rgb|bgr", "The input's channels (default rgb)")
          .key("models.image_order")
          .one_of({"rgb", "bgr"}),
      Flag("--image-mean", &model.image.mean, "X[,Y,Z]", "Subtracted from pixels of 0 to 255")
          .key("models.image_mean")
          .commas(),
      Flag("--image-scale", &model.image.scale, "X[,Y,Z]", "Then they are multiplied, as by 1/255")
          .key("models.image_scale")
          .commas(),
      Flag("--library", &arguments.library.name, "N", "Put all of forge.yaml's models in this one")
          .key("library"),
  };
}

Flags library_flags(Arguments& arguments) {
  LibraryArguments& library = arguments.library;
  return all_of({
      program_flags(arguments),
      {
          Flag("--extra-ops", &library.extra_ops, "OP[,OP...]", "Add kernels for future models")
              .key("extra_ops")
              .commas(),
          Flag("--external-weights", &library.external_weights, "",
               "Leave the model out of the library, for the app to load from a file")
              .key("external_weights"),
      },
  });
}

Flag feed_flag(Arguments& arguments) {
  return Flag("--feed", &arguments.model.feeds, "NAME=FILE",
              "An input's value: a .npy file, or any other file as one string")
      .greedy();
}

Flag update_flag(Arguments& arguments) {
  return {"--update", &arguments.update, "FILE",
          "Have the archive load this Program or frozen graph in place of its model"};
}

Flag runner_flag(Arguments& arguments) {
  return Flag("--runner", &arguments.runner, "[T=]RUNNER",
              "Where to run the archive, such as ssh://pi@board (default: on this machine)")
      .key("runner");
}

Flags run_flags(Arguments& arguments) {
  return {
      feed_flag(arguments),
      Flag("--threads", &arguments.threads, "N", "Threads to run on (default 1)")
          .key("threads")
          .range(1, 256),
      runner_flag(arguments),
  };
}

Flag target_flag(Arguments& arguments, const std::string& form, const std::string& help) {
  return Flag("--target", &arguments.targets, form, help).commas();
}

Flags profile_flags(Arguments& arguments) {
  // Its key is the same in a profile and in forge.yaml.
  const auto profile_key = [&](const char* flag, const char* key, const char* form,
                               const char* help) {
    return Flag(flag, &arguments.profile_keys[key], form, help).key(key);
  };
  return {
      Flag("--config", &arguments.config_folders, "DIR",
           "A folder with your own profiles/, toolchains/ and recipes/")
          .key("config")
          .path(),
      profile_key("--toolchain", "toolchain", "[T=]NAME", "The compiler (default: the profile's)"),
      profile_key("--sysroot", "sysroot", "[T=]DIR", "The target's headers and C library").path(),
      profile_key("--min-os", "min_os", "[T=]VERSION", "The oldest system to run on"),
      profile_key("--cpu", "cpu", "[T=]CPU", "The oldest processor to run on"),
  };
}

Flags builder_flags(Arguments& arguments) {
  return all_of({
      profile_flags(arguments),
      {
          Flag("--debug-info", &arguments.debug_info, "", "Add DWARF or CodeView to the archive")
              .key("debug_info"),
          Flag("-j,--jobs", &arguments.jobs, "N", "Compiles at once (default: one a core)")
              .key("jobs")
              .range(1),
          Flag("--offline", &arguments.offline, "", "Fail rather than download anything")
              .key("offline"),
          Flag("--launcher", &arguments.launcher, "PROGRAM",
               "Put ccache, sccache or distcc before each compile")
              .key("launcher"),
          Flag("--explain", &arguments.explain, "", "Say why each thing is rebuilt").key("explain"),
      },
  });
}

}  // namespace forge::cli
