// Sessions on a program that has state, a loop, a list, and shapes that only a run can tell.

#include <algorithm>
#include <catch2/catch.hpp>
#include <cfenv>
#include <cstdlib>

#include "compiler/compile.h"
#include "graph/builder.h"
#include "graph/kernel_registry.h"
#include "runtime/params/variable_params.h"

namespace forge::inspect {
namespace {

// Gives a row x + i for each i below `iterations`, and the sum of all x so far, which begins at
// 100.
Graph stateful_loop() {
  Graph graph;
  const ValueId x = graph.add_value(DType::f32, Shape{rt::kFreeDim});
  const ValueId iterations = graph.add_value(DType::i32, Shape{});
  GraphBuilder main(graph, graph.main.nodes, {"main", "Test"});
  graph.variables = {main.scalar(DType::f32, 100)};
  const rt::VariableParams total{0};
  const ValueId before = main.emit_node(Op::ReadVariable, DType::f32, {}, {DType::f32}, total)[0];
  const ValueId after = main.emit(Op::Add, {before, main.emit(Op::Sum, {x, main.ints({0})})});
  main.emit_node(Op::AssignVariable, DType::f32, {after}, {}, total);

  const ValueId any_shape = main.scalar(DType::i32, -1);
  const ValueId zero = main.scalar(DType::i32, 0);
  const ValueId one = main.scalar(DType::i32, 1);
  const auto new_state = [&] {
    return std::vector{graph.add_value(DType::i32), graph.add_value(DType::list)};
  };
  Node loop;
  loop.op = Op::While;
  loop.inputs = {zero, main.emit_as(DType::list, Op::ListReserve, {any_shape, zero})};
  loop.outputs = new_state();
  loop.blocks = {{new_state(), {}, {}}, {new_state(), {}, {}}};
  Block& condition = loop.blocks[0];
  condition.results = {GraphBuilder(graph, condition.nodes, {"condition", "Test"})
                           .emit_as(DType::boolean, Op::Less, {condition.params[0], iterations})};
  Block& body = loop.blocks[1];
  GraphBuilder round(graph, body.nodes, {"round", "Test"});
  const ValueId row = round.emit(Op::Add, {x, round.cast(body.params[0], DType::f32)});
  body.results = {round.emit(Op::Add, {body.params[0], one}),
                  round.emit(Op::ListSet, {body.params[1], body.params[0], row, one})};
  const ValueId list = loop.outputs[1];
  main.append(std::move(loop));

  graph.main.params = {x, iterations};
  graph.main.results = {main.emit_as(DType::f32, Op::ListStack, {list, any_shape}), after};
  graph.input_names = {"x", "iterations"};
  graph.output_names = {"rows", "total"};
  return graph;
}

// A session through the C interface, on an allocator that counts and can be made to fail.
struct Harness {
  Harness() {
    const std::string program = compiler::compile(stateful_loop()).program;
    REQUIRE(program.size() <= sizeof aligned);
    program.copy(aligned, program.size());
    for (const KernelEntry& entry : all_kernels()) kernels.push_back({entry.name, entry.kernel});
    options.allocator_context = this;
    options.allocate = [](void* context, size_t bytes) -> void* {
      Harness& self = *static_cast<Harness*>(context);
      const bool is_refusing =
          ++self.allocations >= self.failing_allocation && self.failing_allocation != 0;
      if (is_refusing || self.held + bytes > self.budget) return nullptr;
      self.held += bytes;
      self.peak = std::max(self.peak, self.held);
      return std::malloc(bytes);
    };
    options.deallocate = [](void* context, void* memory, size_t bytes) {
      static_cast<Harness*>(context)->held -= bytes;
      std::free(memory);
    };
  }

  forge_status create() {
    const forge_library library{aligned, kernels.data(), kernels.size()};
    return forge_create_from_memory(&library, aligned, sizeof aligned, &options, &session);
  }

  forge_status run(const std::vector<float>& x, int32_t iterations) const {
    const auto length = static_cast<int64_t>(x.size());
    const forge_tensor inputs[] = {{static_cast<int32_t>(DType::f32), 1, &length, x.data(), 0},
                                   {static_cast<int32_t>(DType::i32), 0, nullptr, &iterations, 0}};
    for (int32_t i = 0; i < 2; ++i) {
      if (const forge_status status = forge_set_input(session, i, &inputs[i])) return status;
    }
    return forge_run(session);
  }

  std::vector<float> output(int32_t index) const {
    forge_tensor tensor;
    REQUIRE(forge_get_output(session, index, &tensor) == 0);
    const auto* first = static_cast<const float*>(tensor.data);
    const size_t count = tensor.bytes / sizeof(float);
    return {first, first + count};
  }

  void destroy() const {
    forge_destroy(session);
    CHECK(held == 0);
  }

  alignas(64) char aligned[8192] = {};
  std::vector<forge_kernel_entry> kernels;
  forge_options options{};
  forge_session* session = nullptr;
  size_t budget = SIZE_MAX;
  int allocations = 0;
  int failing_allocation = 0;
  size_t held = 0;
  size_t peak = 0;
};

using Floats = std::vector<float>;
constexpr auto kOutOfMemory = static_cast<forge_status>(rt::Status::out_of_memory);

TEST_CASE_METHOD(Harness, "state lasts across runs and shapes until it is reset") {
  REQUIRE(create() == 0);
  REQUIRE(run({1, 2}, 2) == 0);
  CHECK(output(0) == Floats{1, 2, 2, 3});
  CHECK(output(1) == Floats{103});
  REQUIRE(run({10}, 3) == 0);
  CHECK(output(0) == Floats{10, 11, 12});
  CHECK(output(1) == Floats{113});
  REQUIRE(forge_reset_state(session) == 0);
  CHECK(output(1) == Floats{113});
  REQUIRE(run({10}, 1) == 0);
  CHECK(output(1) == Floats{110});
  destroy();
}

TEST_CASE_METHOD(Harness, "a second run on the same input allocates nothing") {
  REQUIRE(create() == 0);
  REQUIRE(run({1, 2, 3}, 50) == 0);
  const int after_first_run = allocations;
  for (int i = 0; i < 3; ++i) REQUIRE(run({1, 2, 3}, 50) == 0);
  CHECK(allocations == after_first_run);
  destroy();
}

TEST_CASE_METHOD(Harness, "a loop fills a list in place") {
  REQUIRE(create() == 0);
  // Copying the list in each round would move 200 GB.
  REQUIRE(run({0}, 60'000) == 0);
  CHECK(output(0).back() == 59'999);
  destroy();
}

TEST_CASE_METHOD(Harness, "a failed run names its node, and the session goes on") {
  REQUIRE(create() == 0);
  CHECK(run({1}, 0) == static_cast<forge_status>(rt::Status::run_failed));
  CHECK_THAT(forge_error(session), Catch::EndsWith("shape is unknown, in node 'main'"));
  REQUIRE(run({1}, 1) == 0);
  CHECK(output(0) == Floats{1});
  destroy();
}

TEST_CASE("any one allocation may fail") {
  for (int failing = 1;; ++failing) {
    Harness harness;
    harness.options.threads = 2;
    harness.failing_allocation = failing;
    forge_status status = harness.create();
    if (status == 0) status = harness.run({1, 2}, 3);
    if (harness.session != nullptr) {
      harness.failing_allocation = 0;
      REQUIRE(harness.run({5}, 2) == 0);
      CHECK(harness.output(0) == Floats{5, 6});
    }
    harness.destroy();
    if (status == 0) break;
    CHECK(status == kOutOfMemory);
  }
}

TEST_CASE_METHOD(Harness, "idle buffers go back to an allocator that refuses more") {
  budget = 700'000;
  REQUIRE(create() == 0);
  for (const int64_t length : {100'000, 130'000}) {
    const Floats x(length);
    const forge_tensor input{static_cast<int32_t>(DType::f32), 1, &length, x.data(), 0};
    CHECK(forge_set_input(session, 0, &input) == 0);
  }
  destroy();
}

TEST_CASE_METHOD(Harness, "the memory limit holds inside loops") {
  options.memory_limit = 60'000;
  REQUIRE(create() == 0);
  CHECK(run({1, 2}, 5000) == kOutOfMemory);
  CHECK_THAT(forge_error(session), Catch::Contains("memory_limit 60000"));
  CHECK(run({1, 2}, 5) == 0);
  CHECK(peak <= options.memory_limit);
  destroy();
}

TEST_CASE_METHOD(Harness, "a run flushes denormals and restores the caller's mode") {
  REQUIRE(create() == 0);
  std::fesetround(FE_UPWARD);
  const forge_status status = run({1e-40F}, 1);
  volatile float small = 1e-30F;
  const float denormal = small * 1e-10F;
  const float rounded_up = 1 + small;
  std::fesetround(FE_TONEAREST);
  REQUIRE(status == 0);
  CHECK(output(0) == Floats{0});
  CHECK(denormal > 0);
  CHECK(rounded_up > 1);
  destroy();
}

TEST_CASE_METHOD(Harness, "a missing kernel or a foreign Program is a status") {
  std::erase_if(kernels, [](const auto& entry) { return entry.name == std::string("While.any"); });
  CHECK(create() == static_cast<forge_status>(rt::Status::missing_kernel));
  aligned[0] = 'X';
  CHECK(create() == static_cast<forge_status>(rt::Status::invalid_program));
  destroy();
}

}  // namespace
}  // namespace forge::inspect
