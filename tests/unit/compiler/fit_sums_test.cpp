#include <catch2/catch.hpp>
#include <random>

#include "compiler/integer/integer_rules.h"
#include "compiler/integer/tabulate.h"
#include "compiler/passes.h"
#include "graph/quantized/arithmetic.h"

namespace forge::compiler {
namespace {

// A sum of two int8 inputs, with scales such as a residual connection has.
Graph random_sum(std::mt19937& random) {
  const auto draw_type = [&](float low, float high) {
    const float share = static_cast<float>(random() % 1000000) / 1e6F;
    return QuantizedType{DType::i8, low + share * (high - low),
                         static_cast<int32_t>(random() % 256) - 128};
  };
  Graph graph;
  GraphBuilder out(graph, graph.main.nodes, {"sum", "ADD"});
  const auto add_input = [&](const char* name) {
    const ValueId input = graph.add_input(name, DType::i8, Shape{4});
    const QuantizedType type = draw_type(0.02F, 0.2F);
    graph[input].quantization = Quantization{{type.scale}, {type.zero_point}};
    return input;
  };
  const ValueId a = add_input("a");
  const ValueId b = add_input("b");
  const QBinary operands = {a, b, {draw_type(0.05F, 0.3F)}};
  graph.main.results = {emit_qadd(out, operands, random() % 4 == 0)};
  graph.output_names = {"sum"};
  return graph;
}

std::string results_for_every_pair(const Graph& graph) {
  const Array bytes = every_byte(DType::i8);
  const std::vector<Array> operands = {bytes.reshaped({kByteValues, 1}), bytes};
  return std::string(evaluate_on(graph, graph.main.nodes.back(), operands).value().bytes());
}

}  // namespace

TEST_CASE("nearly every quantized sum has a ScaledSum, which gives the same for every pair") {
  constexpr int kSums = 300;
  int fitted = 0;
  for (int seed = 0; seed < kSums; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Graph graph = random_sum(random);
    simplify(graph);
    const std::string expected = results_for_every_pair(graph);
    Rewriter::apply(graph, fit_scaled_sum);
    fitted += graph.main.nodes.back().op == Op::ScaledSum ? 1 : 0;
    const bool is_same = results_for_every_pair(graph) == expected;
    REQUIRE(is_same);
  }
  CHECK(fitted >= kSums * 97 / 100);
}

}  // namespace forge::compiler
