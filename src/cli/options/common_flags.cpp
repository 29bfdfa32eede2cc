#include "cli/options/common_flags.h"

#include "package/features.h"
#include "support/text.h"

namespace forge::cli {

Flags project_flags() {
  return {
      Flag("--project", Takes::text, "PATH",
           "The project's file or folder (default: ./forge.yaml)"),
      Flag("--no-project", Takes::nothing, "", "Do not read forge.yaml").excludes("--project"),
  };
}

Flag dependency_flag() {
  return Flag("--dependency", Takes::list, "RECIPE[,RECIPE]",
              "A recipe that your sources or custom ops use")
      .key("dependencies")
      .also_under("models")
      .commas();
}

Flags model_flags() {
  return {
      Flag("--graph", Takes::text, "PATH",
           "A TensorFlow, .tflite, ONNX or Keras model, or its folder or archive")
          .key("models.graph")
          .path()
          .required(),
      Flag("--input", Takes::pairs, "[ALIAS=]NAME[=1x?x3]",
           "Cut the graph at this tensor, rename an input or fix its shape; ? is a free size")
          .key("models.inputs"),
      Flag("--output", Takes::pairs, "[ALIAS=]NAME", "A tensor to compute").key("models.outputs"),
      Flag("--set", Takes::pairs, "NAME=VALUE", "Fix an input, such as is_training")
          .key("models.set"),
      Flag("--state", Takes::pairs, "INPUT=OUTPUT",
           "Have the session feed that output back into that input, starting from zeros")
          .key("models.state"),
      Flag("--labels", Takes::pairs, "[OUTPUT=]FILE", "The names of the classes, one a line")
          .key("models.labels")
          .path(),
      Flag("--signature", Takes::text, "KEY", "Which of the model's signatures")
          .key("models.signature"),
      Flag("--checkpoint", Takes::text, "PREFIX",
           "The weights of a graph that is not frozen, or of a Keras model")
          .key("models.checkpoint")
          .path(),
      Flag("--training-ops", Takes::text, "strip|keep",
           "What to do about dropout and augmentation that the file leaves on")
          .key("models.training_ops")
          .one_of({"strip", "keep"}),
      Flag("--optimize", Takes::text, "speed|size",
           "speed (default), or size: less code, and slower convolutions")
          .key("models.optimize")
          .one_of({"speed", "size"}),
      Flag("--model", Takes::text, "NAME", "Which of the models in forge.yaml"),
      Flag("--custom-op", Takes::pairs, "NAME=FILE", "Serve that op with your own C or C++ file")
          .key("custom_ops")
          .path(),
      Flag("--source", Takes::list, "FILE",
           "Add your own C or C++ file to the library, or ship a header with it")
          .key("sources")
          .also_under("models")
          .path(),
      dependency_flag(),
  };
}

Flag with_flag() {
  return Flag("--with", Takes::list, "PART[,PART]",
              "Add image-input or graphdef-loader to the library")
      .key("with")
      .one_of({package::kImageInput, package::kGraphDefLoader})
      .commas();
}

Flags precision_flags() {
  return {
      Flag("--precision", Takes::text, "fp32|fp16|int8",
           "The arithmetic of the layers (default fp32); int8 needs --calibrate")
          .key("models.precision")
          .one_of({"fp32", "fp16", "int8"}),
      Flag("--calibrate", Takes::pairs, "[NAME=]PATH",
           "Real inputs: a folder of what --feed takes, or a .npy file with one in each row")
          .key("models.calibrate")
          .path(),
      Flag("--max-error", Takes::text, "X",
           "Fail if --weights or --precision moves an output by more than this share of its "
           "largest value, rather than keep some layers wider")
          .key("models.max_error"),
  };
}

Flags image_flags() {
  return {
      Flag("--image-fit", Takes::text, "stretch|crop|letterbox",
           "How an image takes the input's size (default stretch)")
          .key("models.image_fit")
          .one_of({"stretch", "crop", "letterbox"}),
      Flag("--image-order", Takes::text, "rgb|bgr", "The input's channels (default rgb)")
          .key("models.image_order")
          .one_of({"rgb", "bgr"}),
      Flag("--image-mean", Takes::list, "X[,Y,Z]", "Subtracted from pixels of 0 to 255")
          .key("models.image_mean")
          .commas(),
      Flag("--image-scale", Takes::list, "X[,Y,Z]", "Then they are multiplied, as by 1/255")
          .key("models.image_scale")
          .commas(),
  };
}

Flags program_flags() {
  return all_of({
      {
          Flag("--weights", Takes::text, "fp32|fp16|int8|int4", "How to store them (default fp32)")
              .key("models.weights")
              .one_of({"fp32", "fp16", "int8", "int4"}),
      },
      precision_flags(),
      {with_flag()},
      image_flags(),
      {
          Flag("--library", Takes::text, "N", "Put all of forge.yaml's models in this one")
              .key("library"),
      },
  });
}

Flags library_flags() {
  return all_of({
      program_flags(),
      {
          Flag("--extra-ops", Takes::list, "OP[,OP...]", "Add kernels for future models")
              .key("extra_ops")
              .commas(),
          Flag("--external-weights", Takes::nothing, "",
               "Leave the model out of the library, for the app to load from a file")
              .key("external_weights"),
      },
  });
}

Flag feed_flag() {
  return Flag("--feed", Takes::list, "[NAME=]FILE",
              "An input's value: a JPEG, PNG, WAV, CSV, text, .npy or .npz file")
      .greedy();
}

Flag update_flag() {
  return {"--update", Takes::text, "FILE",
          "Have the archive load this Program or frozen graph in place of its model"};
}

Flag locked_flag() {
  return {"--locked", Takes::nothing, "",
          "Fail if forge, a recipe or a toolchain is not as forge.lock has it"};
}

Flag runner_flag() {
  return Flag("--runner", Takes::per_target, "[T=]RUNNER",
              "Where to run the archive, such as ssh://pi@board (default: on this machine)")
      .key("runner");
}

Flags run_flags() {
  return {
      feed_flag(),
      Flag("--threads", Takes::number, "N|fast",
           "Threads to run on (default 1), or one on each fast core")
          .or_word("fast")
          .key("threads")
          .range(1, 256),
      runner_flag(),
  };
}

std::string rule_flag_name(const std::string& key) {
  return "--" + replace_all(key, "_", "-");
}

Flags verify_flags() {
  const auto rule = [](const std::string& key, const char* form, const char* help) {
    return Flag(rule_flag_name(key), Takes::pairs, form, help).key("models." + key);
  };
  return {
      Flag("--case", Takes::list, "DIR", "Cases, or folders of them")
          .key("models.cases")
          .path()
          .greedy()
          .excludes("--feed"),
      rule("tolerance", "[OUTPUT=]X",
           "Limit on the largest error, as a share of the largest value (default 1e-4)"),
      rule("mean_tolerance", "[OUTPUT=]X", "Limit on the mean error instead"),
      rule("top_k", "[OUTPUT=]K", "Compare which K classes score best, and not the values"),
      rule("min_agreement", "[OUTPUT=]X", "The share of rows whose top K must agree (default 1)"),
      rule("detections", "KEY=VALUE",
           "Match boxes by overlap, in any order: boxes=OUTPUT scores=OUTPUT ...")
          .greedy(),
      Flag("--junit", Takes::text, "FILE", "Also write the results as JUnit XML"),
  };
}

Flag target_flag(const std::string& form, const std::string& help) {
  return Flag("--target", Takes::list, form, help).commas();
}

Flag config_flag() {
  return Flag("--config", Takes::list, "DIR",
              "A folder with your own profiles/, toolchains/ and recipes/")
      .key("config")
      .path();
}

Flag offline_flag() {
  return Flag("--offline", Takes::nothing, "", "Fail rather than download anything").key("offline");
}

Flags profile_flags() {
  // Its key is the same in a profile and in forge.yaml.
  const auto profile_key = [](const char* flag, const char* key, const char* form,
                              const char* help) {
    return Flag(flag, Takes::per_target, form, help).key(key);
  };
  return {
      config_flag(),
      profile_key("--toolchain", "toolchain", "[T=]NAME", "The compiler (default: the profile's)"),
      profile_key("--sysroot", "sysroot", "[T=]DIR", "The target's headers and C library").path(),
      profile_key("--min-os", "min_os", "[T=]VERSION", "The oldest system to run on"),
      profile_key("--cpu", "cpu", "[T=]CPU", "The oldest processor to run on"),
  };
}

Flags builder_flags() {
  return all_of({
      profile_flags(),
      {
          Flag("--debug-info", Takes::nothing, "", "Add DWARF or CodeView to the archive")
              .key("debug_info"),
          Flag("--allow-import", Takes::list, "NAME[,NAME]",
               "Let the library import a function that the profile does not list")
              .key("imports")
              .also_under("targets")
              .commas(),
          Flag("-j,--jobs", Takes::number, "N", "Compiles at once (default: one a core)")
              .key("jobs")
              .range(1),
          offline_flag(),
          Flag("--launcher", Takes::text, "PROGRAM",
               "Put ccache, sccache or distcc before each compile")
              .key("launcher"),
          Flag("--explain", Takes::nothing, "", "Say why each thing is rebuilt").key("explain"),
      },
  });
}

}  // namespace forge::cli
