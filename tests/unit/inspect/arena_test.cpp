// The planner shares memory between tensors. The reference kernels, for which it shares least, say
// what the results must be.
#include <algorithm>
#include <catch2/catch.hpp>
#include <random>

#include "graph/builder.h"
#include "inspect/local_session.h"

namespace forge::inspect {
namespace {

constexpr Dim kWidth = 48;
constexpr size_t kRowBytes = kWidth * sizeof(float);

// Builds graphs of matrices that are all kWidth wide, and whose arithmetic is exact.
class Network {
 public:
  struct Matrix {
    ValueId id;
    Dim rows;
  };

  Matrix input(Dim rows) {
    std::vector<float> elements(rows * kWidth);
    for (float& element : elements) element = static_cast<float>(random_() % 19) - 9;
    inputs_.push_back(Array::of(DType::f32, Shape{rows, kWidth}, elements));
    graph_.input_names.push_back("x" + std::to_string(inputs_.size()));
    graph_.main.params.push_back(graph_.add_value(DType::f32, Shape{rows, kWidth}));
    return {graph_.main.params.back(), rows};
  }

  void output(Matrix x) {
    graph_.main.results.push_back(x.id);
    graph_.output_names.push_back("y" + std::to_string(graph_.main.results.size()));
  }

  Matrix combine(Op op, Matrix a, Matrix b) { return {emit(op, {a.id, b.id}), a.rows}; }

  // A step that cannot work in place.
  Matrix flip(Matrix x, int axis = 1) {
    return {emit(Op::Reverse, {x.id, main_.ints({axis})}), x.rows};
  }

  Matrix view(Matrix x) {
    return {main_.reshape(main_.reshape(x.id, {-1}), {x.rows, kWidth}), x.rows};
  }

  Matrix stack(Matrix a, Matrix b) {
    return {emit(Op::Concat, {a.id, b.id, main_.scalar(DType::i32, 0)}), a.rows + b.rows};
  }

  Matrix side_by_side(Matrix a, Matrix b) {
    const ValueId wide = emit(Op::Concat, {a.id, b.id, main_.scalar(DType::i32, 1)});
    return {main_.reshape(wide, {-1, kWidth}), 2 * a.rows};
  }

  Matrix first_rows(Matrix x, Dim rows) {
    if (rows == x.rows) return x;
    return {emit(Op::Slice, {x.id, main_.ints({0, 0}), main_.ints({rows, kWidth})}), rows};
  }

  // Checks the outputs of two runs.
  MemoryUse run() {
    const compiler::CompiledModel model = compiler::compile(graph_);
    LocalSession reference(model, 1, rt::CpuFeatures::reference);
    reference.set_inputs(inputs_);
    reference.run();
    LocalSession session(model, 1);
    session.set_inputs(inputs_);
    for (int run = 0; run < 2; ++run) {
      session.run();
      CHECK(std::ranges::equal(session.outputs(), reference.outputs(), {}, &Array::bytes,
                               &Array::bytes));
    }
    return session.memory_use();
  }

 private:
  ValueId emit(Op op, std::vector<ValueId> inputs) { return main_.emit(op, std::move(inputs)); }

  Graph graph_;
  GraphBuilder main_{graph_, graph_.main.nodes, {"main", "Test"}};
  std::vector<Array> inputs_;
  std::mt19937 random_{1};
};

TEST_CASE_METHOD(Network, "an elementwise step takes the place of an input that ends there") {
  const Matrix x = input(10);
  output(combine(Op::Sub, x, view(flip(x))));
  const MemoryUse use = run();
  CHECK(use.live.tensors == 20 * kRowBytes);
  CHECK(use.arena == 10 * kRowBytes);
}

TEST_CASE_METHOD(Network, "an input that is still in view is not overwritten") {
  const Matrix x = input(10);
  const Matrix flipped = flip(x);
  output(view(flipped));
  output(combine(Op::Sub, x, flipped));
  CHECK(run().arena == 20 * kRowBytes);
}

TEST_CASE_METHOD(Network, "parts that follow one another are computed inside the whole") {
  const Matrix x = input(10);
  output(stack(stack(flip(x, 0), flip(x, 1)), flip(input(5))));
  const MemoryUse use = run();
  CHECK(use.live.tensors == 50 * kRowBytes);
  CHECK(use.arena == 25 * kRowBytes);
}

Network::Matrix draw_step(Network& network, std::mt19937& random, Network::Matrix a,
                          Network::Matrix b) {
  constexpr Dim kMaxRows = 200;
  const Dim common_rows = std::min(a.rows, b.rows);
  switch (a.rows + b.rows > kMaxRows ? 0 : random() % 8) {
    case 0:
      return network.first_rows(a, static_cast<Dim>(1 + random() % a.rows));
    case 1:
      return network.view(a);
    case 2:
    case 3:
      return network.flip(a, static_cast<int>(random() % 2));
    case 4:
      return network.stack(a, b);
    case 5:
      return network.side_by_side(network.first_rows(a, common_rows),
                                  network.first_rows(b, common_rows));
    default:
      return network.combine(random() % 2 == 0 ? Op::Sub : Op::Maximum,
                             network.first_rows(a, common_rows),
                             network.first_rows(b, common_rows));
  }
}

TEST_CASE("a seeded graph's arena is within a tenth of its live tensors") {
  const unsigned seed = GENERATE(range(0U, 300U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  Network network;
  std::vector values{network.input(20), network.input(33)};
  // Mostly from the last few steps, and now and then over a long skip.
  const auto pick = [&] {
    const size_t reach = random() % 6 == 0 ? values.size() : std::min<size_t>(values.size(), 3);
    return values[values.size() - 1 - random() % reach];
  };
  for (unsigned step = 0; step < 10 + seed % 80; ++step) {
    const Network::Matrix a = pick();
    const Network::Matrix b = pick();
    values.push_back(draw_step(network, random, a, b));
    if (random() % 25 == 0) network.output(values.back());
  }
  network.output(network.flip(values.back()));
  const MemoryUse use = network.run();
  CHECK(use.arena <= use.live.tensors + use.live.tensors / 10);
}

}  // namespace
}  // namespace forge::inspect
