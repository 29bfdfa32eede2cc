#pragma once

#include <memory>

#include "compiler/compile.h"
#include "runtime/isa.h"

struct forge_session;

namespace forge::compiler {

// What one step of the main block took.
struct StepTime {
  std::string node;
  std::string kernel;
  std::string shape;  // of its first output
  double milliseconds = 0;
};

// Runs a compiled model inside forge, on the same runtime that libraries hold.
class LocalSession {
 public:
  explicit LocalSession(const CompiledModel& model, int threads = 1, rt::Isa isa = rt::best_isa());

  // One array for each of the model's inputs.
  void set_inputs(const std::vector<Array>& inputs);
  // Gives the milliseconds that it took.
  double run();
  // Each step's best time over that many runs.
  std::vector<StepTime> profile(int runs);
  std::vector<Array> outputs();

  forge_session* handle() { return session_.get(); }

 private:
  void require_ok(int32_t status) const;

  struct alignas(64) Line {
    char bytes[64];
  };
  std::vector<Line> program_;
  std::unique_ptr<std::string> last_message_ = std::make_unique<std::string>();
  std::unique_ptr<forge_session, void (*)(forge_session*)> session_;
};

}  // namespace forge::compiler
