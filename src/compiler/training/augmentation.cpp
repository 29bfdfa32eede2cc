// Augmentation: a few random numbers for each image, which change it before any weights see it.
#include <algorithm>

#include "compiler/training/layers.h"

namespace forge::compiler {
namespace {

using Kind = Distribution::Kind;
using Bypass = std::map<ValueId, ValueId>;

// As many as a projective transform has.
constexpr Dim kMaxDrawsPerImage = 8;

// Keras's own names for its layers that pass their input on at inference.
bool is_keras_layer(std::string_view scope) {
  std::string_view name = scope.substr(scope.rfind('/') + 1);
  name = name.substr(0, name.find_last_not_of("_0123456789") + 1);
  constexpr std::string_view kLayers[] = {"aug_mix",
                                          "cut_mix",
                                          "mix_up",
                                          "rand_augment",
                                          "random_brightness",
                                          "random_color_degeneration",
                                          "random_color_jitter",
                                          "random_contrast",
                                          "random_elastic_transform",
                                          "random_erasing",
                                          "random_flip",
                                          "random_gaussian_blur",
                                          "random_grayscale",
                                          "random_hue",
                                          "random_invert",
                                          "random_perspective",
                                          "random_posterization",
                                          "random_rotation",
                                          "random_saturation",
                                          "random_sharpness",
                                          "random_shear",
                                          "random_translation",
                                          "random_zoom",
                                          "solarization"};
  return std::ranges::count(kLayers, name) > 0;
}

bool is_image(const Value& value) {
  if (!value.shape) return false;
  return value.shape->rank == 4 ||
         (value.shape->rank == 3 && value.shape->back() >= 1 && value.shape->back() <= 4);
}

bool is_drawn_per_image(const Graph& graph, const Node& draw) {
  const std::optional<Shape>& shape = graph[draw.outputs[0]].shape;
  if (!shape || !is_one_of(draw.op, {Op::RandomUniform, Op::RandomIntegers})) return false;
  const Dim count = shape->rank == 0 ? 1 : shape->count(1, shape->rank);
  return rt::is_known(count) && count <= kMaxDrawsPerImage;
}

// Of two values, the one that the other is the mirror image of.
std::optional<ValueId> unflipped(const Randomness& random, ValueId one, ValueId another) {
  for (const auto& [plain, flipped] : {std::pair(one, another), std::pair(another, one)}) {
    const Node* reverse = random.producer(flipped, Op::Reverse);
    if (reverse != nullptr && reverse->inputs[0] == plain) return plain;
  }
  return std::nullopt;
}

// What a node multiplies by a coin.
std::optional<ValueId> tossed(const Randomness& random, const Node* node) {
  if (node == nullptr || node->op != Op::Mul) return std::nullopt;
  if (random[node->inputs[0]].kind == Kind::coin) return node->inputs[1];
  if (random[node->inputs[1]].kind == Kind::coin) return node->inputs[0];
  return std::nullopt;
}

// A choice between an image and its mirror image: a selection, a branch, or a weighted sum.
Bypass bypass_of_flip(const Randomness& random, const Node& node) {
  std::optional<ValueId> plain;
  const Node* last = &node;
  if (is_one_of(node.op, {Op::Select, Op::SelectV2})) {
    plain = unflipped(random, node.inputs[1], node.inputs[2]);
  } else if (node.op == Op::Case && node.blocks.size() == 2 && node.outputs.size() == 1) {
    plain = unflipped(random, node.blocks[0].results[0], node.blocks[1].results[0]);
  } else if (tossed(random, &node) && random.users(node.outputs[0]).size() == 1) {
    last = random.users(node.outputs[0])[0];
    if (last->op != Op::Add) return {};
    const auto one = tossed(random, random.producer(last->inputs[0]));
    const auto another = tossed(random, random.producer(last->inputs[1]));
    if (one && another) plain = unflipped(random, *one, *another);
  }
  return plain ? Bypass{{last->outputs[0], *plain}} : Bypass{};
}

bool have_one_layout(const Value& a, const Value& b) {
  return a.dtype == b.dtype && a.shape && a.shape == b.shape;
}

// The nodes in one name scope that work on data.
class Layer {
 public:
  Layer(const Graph& graph, const Randomness& random, const std::string& scope)
      : graph_(graph), random_(random) {
    const std::string prefix = scope + '/';
    for (const Node* node : random.nodes()) {
      if (!node->origin.name.starts_with(prefix) || node->outputs.empty()) continue;
      if (random[node->outputs[0]].kind != Kind::data) continue;
      // At inference too, a layer casts its input to the type that it computes in.
      if (nodes_.empty() && has_trait(node->op, rt::kCast)) continue;
      nodes_.insert(node);
    }
  }

  bool has_weights() const {
    return std::ranges::any_of(nodes_, [](const Node* node) { return applies_weights(*node); });
  }

  // Whether it does nothing that inference might do too, such as scaling by a constant.
  bool only_augments() const {
    return std::ranges::all_of(nodes_, [&](const Node* node) {
      if (is_one_of(node->op, {Op::Add, Op::Sub, Op::Mul})) {
        return std::ranges::none_of(node->inputs,
                                    [&](ValueId id) { return graph_[id].is_fixed(); });
      }
      const bool clips = is_one_of(node->op, {Op::Minimum, Op::Maximum, Op::ClipByValue});
      return clips ||
             is_one_of(node->op, {Op::AdjustHue, Op::AdjustSaturation, Op::AdjustContrast}) ||
             is_one_of(node->op, {Op::ProjectiveTransform, Op::Reverse, Op::SelectV2, Op::Mean,
                                  Op::Reshape, Op::EnsureShape, Op::ExpandDims, Op::Squeeze});
    });
  }

  // Empty unless one tensor goes in, and one like it comes out.
  Bypass bypass() const {
    std::set<ValueId> inputs;
    std::set<ValueId> outputs;
    const auto note_input = [&](ValueId id) {
      if (random_[id].kind == Kind::data && !holds(id)) inputs.insert(id);
    };
    for (const Node* node : random_.nodes()) {
      const bool is_inside = nodes_.contains(node);
      std::vector<ValueId> used = node->inputs;
      for (const Block& block : node->blocks) {
        used.insert(used.end(), block.results.begin(), block.results.end());
      }
      for (const ValueId id : used) {
        if (is_inside) note_input(id);
        if (!is_inside && holds(id) && !has_trait(node->op, rt::kShapeOnly)) outputs.insert(id);
      }
    }
    for (const ValueId id : graph_.main.results) {
      if (holds(id)) outputs.insert(id);
    }
    if (inputs.size() != 1 || outputs.size() != 1) return {};
    if (!have_one_layout(graph_[*inputs.begin()], graph_[*outputs.begin()])) return {};
    return {{*outputs.begin(), *inputs.begin()}};
  }

 private:
  bool holds(ValueId id) const { return nodes_.contains(random_.producer(id)); }

  const Graph& graph_;
  const Randomness& random_;
  std::set<const Node*> nodes_;
};

// For a node whose layer has no name scope to show where it begins and ends.
Bypass bypass_of_node(const Graph& graph, const Node& node) {
  const bool is_whole =
      node.op == Op::ProjectiveTransform ||
      is_one_of(node.op, {Op::AdjustHue, Op::AdjustSaturation, Op::AdjustContrast});
  if (!is_whole || !have_one_layout(graph[node.inputs[0]], graph[node.outputs[0]])) return {};
  return {{node.outputs[0], node.inputs[0]}};
}

}  // namespace

std::optional<TrainingLayer> as_augmentation(const Graph& graph, const Randomness& random,
                                             const Node& node) {
  const auto is_random = [&](ValueId id) { return random[id].is_random(); };
  const auto found = std::ranges::find_if(node.inputs, is_random);
  if (found == node.inputs.end() || node.outputs.empty()) return std::nullopt;
  if (random[node.outputs[0]].kind != Kind::data) return std::nullopt;
  const Distribution& noise = random[*found];
  if (noise.rate) return std::nullopt;

  const std::string scope = shared_scope(node, noise);
  const bool is_from_keras = has_keras_seed(graph, noise);
  TrainingLayer result = {"augmentation", layer_name(node, noise), &node};
  if (is_from_keras && is_keras_layer(scope)) {
    result.bypass = Layer(graph, random, scope).bypass();
    return result;
  }
  // Random weights are dropout's, or meant.
  if (applies_weights(node) && !is_from_keras) return std::nullopt;
  result.bypass = bypass_of_flip(random, node);
  if (!result.bypass.empty()) return result;

  const auto is_plain_image = [&](ValueId id) {
    return random[id].kind == Kind::data && !random[id].follows_weights && is_image(graph[id]);
  };
  const bool changes_image = std::ranges::any_of(node.inputs, is_plain_image);
  const bool warps =
      node.op == Op::ProjectiveTransform ||
      (is_from_keras && changes_image && is_one_of(node.op, {Op::Gather, Op::GatherNd}));
  const bool may_augment = changes_image || is_from_keras;
  if (!warps && !(may_augment && is_drawn_per_image(graph, *noise.draw))) return std::nullopt;

  const Layer layer(graph, random, scope);
  // The noise may meet a single channel or a filtered copy, in a layer from image to image.
  if (!warps && !changes_image) {
    const Bypass ends = layer.bypass();
    if (ends.empty() || !is_plain_image(ends.begin()->second)) return std::nullopt;
  }
  if (scope.empty() || layer.has_weights()) {
    result.bypass = bypass_of_node(graph, node);
  } else if (layer.only_augments()) {
    result.bypass = layer.bypass();
  }
  return result;
}

}  // namespace forge::compiler
