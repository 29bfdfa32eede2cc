// What a session promises still holds when it runs in bands. tests/e2e/import/test_bands.py checks
// the results.
#include <catch2/catch.hpp>
#include <cstring>
#include <random>

#include "graph/kernel_registry.h"
#include "graph/text/parser.h"
#include "inspect/local_session.h"
#include "runtime/params/band_params.h"
#include "runtime/program_source.h"
#include "runtime/session.h"

namespace forge::inspect {
namespace {

// Its wide tensors have 256 bytes for each pixel.
constexpr const char* kWideNet = R"(
input %x: f32[?,?,?,4]
%wide = Conv(%x, f32[1,1,4,64]{...}) {window={rank=2, axes=[{stride=1, dilation=1}, {stride=1, dilation=1}]}}
%framed = MirrorPad(%wide, i32[4,2]{0, 0, 1, 1, 1, 1, 0, 0})
%pooled = MaxPool(%framed) {window={rank=2, axes=[{size=3, stride=1, dilation=1}, {size=3, stride=1, dilation=1}]}}
%sum = Add(%wide, %pooled)
%y = Max(%sum, i32[1]{3}) {keep_dims=1}
output %y
)";

compiler::CompiledModel wide_net(std::optional<int32_t> band_rows = {}) {
  return compiler::compile(parse_graph(kWideNet), {.band_rows = band_rows});
}

Array noise_image(Dim height, Dim width) {
  std::mt19937 random(1);
  std::vector<float> pixels(height * width * 4);
  for (float& pixel : pixels) pixel = static_cast<float>(random() % 256);
  return Array::of(DType::f32, Shape{1, height, width, 4}, pixels);
}

// Through the C API, which gives statuses.
class ApiSession {
 public:
  ApiSession(const std::string& program, const Array& image, size_t memory_limit = 0)
      : lines_(program.size() / sizeof(Line) + 1) {
    std::memcpy(lines_.data(), program.data(), program.size());
    forge_options options{};
    options.memory_limit = memory_limit;
    const forge_library library = library_of(lines_.data());
    REQUIRE(forge_session::create({&library, &options, nullptr, 0, rt::detect_cpu_features()},
                                  rt::open_linked, &session) == 0);
    const std::vector<int64_t> dims(image.shape().begin(), image.shape().end());
    const forge_tensor tensor{static_cast<int32_t>(DType::f32), 4, dims.data(),
                              image.bytes().data(), image.bytes().size()};
    REQUIRE(forge_set_input(session, 0, &tensor) == 0);
  }
  ApiSession(const ApiSession&) = delete;
  ApiSession& operator=(const ApiSession&) = delete;
  ~ApiSession() { forge_destroy(session); }

  rt::Status run() const { return static_cast<rt::Status>(forge_run(session)); }

  forge_session* session = nullptr;

 private:
  struct alignas(64) Line {
    char bytes[64];
  };
  std::vector<Line> lines_;
};

TEST_CASE("one session goes back and forth between bands and whole images") {
  LocalSession banded(wide_net());
  LocalSession whole(wide_net(0));
  for (const Dim height : {301, 20, 299}) {
    for (LocalSession* session : {&banded, &whole}) {
      session->set_inputs({noise_image(height, 256)});
      session->run();
    }
    CHECK(banded.outputs()[0].bytes() == whole.outputs()[0].bytes());
    CHECK((banded.memory_use().arena < whole.memory_use().arena) == (height > 20));
    const size_t held = banded.memory_use().held;
    banded.run();
    CHECK(banded.memory_use().held == held);
  }
}

TEST_CASE("bands become lower to fit the memory limit, and a run fails cleanly if none does") {
  const std::string program = wide_net().program;
  const Array image = noise_image(300, 256);
  ApiSession unlimited(program, image);
  REQUIRE(unlimited.run() == rt::Status::ok);

  ApiSession limited(program, image, unlimited.session->held_bytes() / 2);
  CHECK(limited.run() == rt::Status::ok);

  ApiSession starved(program, image, image.bytes().size() + 200'000);
  CHECK(starved.run() == rt::Status::out_of_memory);
  CHECK_THAT(starved.session->error(), Catch::Contains("memory_limit"));
}

TEST_CASE("cancelling takes effect after the band, and the next run is whole") {
  const ApiSession api(wide_net(1).program, noise_image(50, 8));
  struct Watch {
    forge_session* session;
    int calls;
  } watch{api.session, 0};
  api.session->executor().observe(
      [](void* context, const rt::StepRecord& /*step*/, rt::Context& /*operands*/) {
        auto& seen = *static_cast<Watch*>(context);
        if (++seen.calls == 20) forge_cancel(seen.session);
      },
      &watch);
  CHECK(api.run() == rt::Status::cancelled);
  CHECK(watch.calls < 24);
  CHECK(api.run() == rt::Status::ok);
  CHECK(watch.calls > 5 * 50);
}

TEST_CASE("a Program with wrong row rules runs or fails, and stays within its memory") {
  const std::string honest = wide_net(2).program;
  const rt::Program program(honest.data());
  const rt::ModelRecord& model = program[program.header().models][0];
  const rt::StepRecord& bands = *(program[model.main.steps].end() - 1);
  const rt::ValueRecord& table = program[model.values][program[bands.inputs][0]];
  const Array image = noise_image(21, 6);

  std::mt19937 random(1);
  constexpr size_t kFields = sizeof(rt::RowRule) / sizeof(int32_t);
  constexpr int32_t kValues[] = {0, 1, 2,  3,  4,  5,  6,         7,
                                 8, 9, 10, 11, 12, -1, INT32_MAX, INT32_MIN};
  int failures = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bytes = honest;
    for (int change = 0; change < 3; ++change) {
      const size_t rule = random() % (table.data_bytes / sizeof(rt::RowRule));
      const size_t field = rule * kFields + (change == 0 ? 0 : random() % kFields);
      std::memcpy(&bytes[table.data_offset + field * sizeof(int32_t)],
                  &kValues[random() % std::size(kValues)], sizeof(int32_t));
    }
    const ApiSession api(bytes, image);
    const rt::Status status = api.run();
    REQUIRE((status == rt::Status::ok || status == rt::Status::run_failed));
    failures += status == rt::Status::ok ? 0 : 1;
  }
  CHECK(failures > 0);
}

}  // namespace
}  // namespace forge::inspect
