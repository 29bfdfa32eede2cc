#include "inspect/live_bytes.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "runtime/kernels/bands/bands.h"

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
  // A region's bands count as scratch memory, and it releases nothing until it ends.
  const rt::BandPlan* bands = rt::find_band_plan(executor);
  bool is_in_region = false;
  std::vector<uint32_t> releases;
  for (const rt::StepRecord& step : program[program.model().main.steps]) {
    rt::BandStep planned{};
    planned.is_in_arena = executor.is_in_arena(index);
    if (bands != nullptr && index < bands->step_count) planned = bands->steps[index];
    for (const uint32_t id : program[step.outputs]) {
      if (planned.is_banded && bands->values[id].is_inner) continue;
      if (executor.kernel_of(step).run == nullptr && !planned.is_banded) {
        viewed[id] = viewed[program[step.inputs][0]];
        ++users[viewed[id]];
      } else if (planned.is_in_arena) {
        bytes[id] = rt::align_up(executor.value(id).bytes);
        live += bytes[id];
      }
    }
    peak.tensors = std::max(peak.tensors, live);
    const size_t scratch = rt::align_up(static_cast<size_t>(executor.scratch_bytes(index)));
    peak.with_scratch = std::max(peak.with_scratch, live + scratch);
    ++index;
    releases.insert(releases.end(), program[step.releases].begin(), program[step.releases].end());
    if (planned.is_banded) is_in_region = !planned.ends_region;
    if (is_in_region) continue;
    for (const uint32_t id : std::exchange(releases, {})) {
      if (--users[viewed[id]] == 0) live -= bytes[viewed[id]];
    }
  }
  return peak;
}

}  // namespace forge::inspect
