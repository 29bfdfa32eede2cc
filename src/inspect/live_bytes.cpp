#include "inspect/live_bytes.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace forge::inspect {

LiveBytes peak_live_bytes(rt::Executor& executor) {
  const rt::Program& program = executor.program();
  const size_t values = program.model().values.count;
  std::vector<uint32_t> viewed(values);  // the value whose memory each one looks at
  std::iota(viewed.begin(), viewed.end(), 0);
  std::vector<size_t> bytes(values);
  std::vector<int> users(values, 1);

  size_t live = 0;
  LiveBytes peak;
  uint32_t index = 0;
  for (const rt::StepRecord& step : program[program.model().main.steps]) {
    for (const uint32_t id : program[step.outputs]) {
      if (executor.kernel_of(step).run == nullptr) {
        viewed[id] = viewed[program[step.inputs][0]];
        ++users[viewed[id]];
      } else if (executor.is_in_arena(index)) {
        bytes[id] = rt::align_up(executor.value(id).bytes);
        live += bytes[id];
      }
    }
    peak.tensors = std::max(peak.tensors, live);
    const size_t scratch = rt::align_up(static_cast<size_t>(executor.scratch_bytes(index)));
    peak.with_scratch = std::max(peak.with_scratch, live + scratch);
    for (const uint32_t id : program[step.releases]) {
      if (--users[viewed[id]] == 0) live -= bytes[viewed[id]];
    }
    ++index;
  }
  return peak;
}

}  // namespace forge::inspect
