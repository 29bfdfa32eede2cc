#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "runtime/program.h"

namespace forge::compiler {

// What counts where a faster kernel is also more code.
enum class Goal { speed, size };

// How weights are stored. Layers widen them to float32 as they multiply.
enum class Weights { f32, f16, i8, i4 };

inline bool is_integer(Weights weights) {
  return weights == Weights::i8 || weights == Weights::i4;
}

// The arithmetic of the layers. Inputs and outputs keep their types.
enum class Precision { f32, f16, i8 };

struct Options {
  // Off, no steps are fused, so that the result can serve as a reference for one that is.
  bool optimize = true;
  Goal goal = Goal::speed;
  Weights weights = Weights::f32;
  Precision precision = Precision::f32;
  // For an update to a library that lacks the kernels that has_older_form() lists.
  bool uses_older_kernels = false;
  // For tests and benchmarks: see rt::BandParams. With 0, no image runs in bands.
  std::optional<int32_t> band_rows = {};
};

// An input or output of a compiled model.
struct Port {
  std::string name;
  DType dtype = DType::invalid;
  std::optional<Shape> shape;  // none for an unknown rank; see rt::is_known() for free sizes
  std::string alias = {};      // its other name in the model's file, if any
  std::optional<Quantization> quantization = {};
  std::vector<std::string> labels = {};  // of classes, each one line of UTF-8
  bool takes_images = false;             // whether set_image can fill this input

  // Whether one scale and zero point serve the whole tensor, which is all that the C API tells.
  bool has_one_scale() const { return quantization && !quantization->is_per_channel(); }
  // Whether its last axis has a score for each label. Others with labels hold class indices.
  bool scores_labels() const;
};

struct KernelUse {
  std::string name;    // "Add.f32"
  std::string symbol;  // "forge_kernel_Add_f32"
  std::string source;  // "runtime/kernels/elementwise/arithmetic.cpp"
};

// One model, as its caller sees it.
struct Interface {
  std::string name;  // empty in a library that is not made for several
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

// Weights that are stored in more bits than were asked for, as fewer would cost too much accuracy.
struct WiderLayer {
  size_t model;
  std::string node;
  Weights weights;
};

// All that goes into a library, which may hold several models.
struct CompiledModel {
  std::string program;           // the one that is linked in
  std::string external_program;  // holds the models instead, if they are external
  std::vector<Interface> models;
  std::vector<KernelUse> kernels;  // sorted by name
  std::vector<WiderLayer> wider_layers;
  size_t step_count = 0;
  size_t weight_bytes = 0;
  bool is_external = false;
  bool takes_images = false;
  bool takes_graphdefs = false;

  // The one that a session runs unless it names another.
  const Interface& default_model() const { return models.at(0); }
  bool has_labels() const;
  // On a processor that has float16 arithmetic.
  bool computes_in_halves() const;
  const std::string& program_with_models() const {
    return is_external ? external_program : program;
  }
};

// A lowered graph on its way into a Program.
struct Part {
  std::string name;
  Graph graph;
  rt::ImageRecord image = {};
  std::map<std::string, rt::ImageRecord> own_images = {};  // for the inputs that need another
  std::vector<std::string> image_inputs = {};              // those that set_image can fill
};

// As flags and manifests spell them: "speed", "fp16".
const char* name_of(Goal goal);
const char* name_of(Weights weights);
const char* name_of(Precision precision);

// The inverse of rt::dtype_name(). DType::invalid if no tensor has a type of that name.
DType dtype_named(std::string_view name);

// "image float32 [?,8,8,1]", or "x int8 [1,4], scale 0.5, zero point -3"
std::string describe(const Port& port);
// The end of that, from the comma. It is empty for a port that is not quantized.
std::string describe_quantization(const Port& port);

std::vector<Port> input_ports(const Graph& graph);
std::vector<Port> output_ports(const Graph& graph);

// Rewrites a graph into the steps that will run. Throws one Error with all of its problems.
void lower(Graph& graph, const Options& options = {});

// One Program for all. A part whose weights are left out follows the one of its name that has them,
// and is linked in even if the others are external.
CompiledModel link(const std::vector<Part>& parts, bool external = false);

// Adds kernels that no model needs yet.
void add_kernels(CompiledModel& model, const std::vector<KernelUse>& kernels);

// lower(), then link().
CompiledModel compile(Graph graph, const Options& options = {});

}  // namespace forge::compiler
