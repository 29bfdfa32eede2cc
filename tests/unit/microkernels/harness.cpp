#include "harness.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <memory>
#include <numeric>
#include <stdexcept>

#include "runtime/resources.h"

namespace forge::rt {
namespace {

// Memory between two pages that fault, filled with NaN.
class Guarded {
 public:
  Guarded(size_t bytes, bool at_end) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    // Never none, which qemu's mprotect() refuses.
    const size_t usable = std::max((bytes + page - 1) / page * page, page);
    mapped_ = usable + 2 * page;
    base_ = static_cast<char*>(mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0));
    if (base_ == MAP_FAILED || mprotect(base_ + page, usable, PROT_READ | PROT_WRITE) != 0) {
      throw std::runtime_error("cannot map memory");
    }
    std::fill_n(base_ + page, usable, '\xff');
    data_ = base_ + page + (at_end ? usable - bytes : 0);
  }
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded() { munmap(base_, mapped_); }

  void* data() const { return data_; }

 private:
  char* base_;
  size_t mapped_;
  char* data_;
};

void require_ok(Status status, const Resources& resources) {
  if (status != Status::ok) throw std::runtime_error(resources.error.text());
}

}  // namespace

Values Call::run(CpuFeatures cpu, int threads, bool guard_after, bool in_place) const {
  Resources resources(Memory(forge_options{}), cpu);
  require_ok(resources.threads.start(threads, resources.memory), resources);
  const auto stop = [](Resources* used) {
    used->threads.stop(used->memory);
    used->memory.trim();
  };
  const std::unique_ptr<Resources, decltype(stop)> stopper(&resources, stop);
  std::deque<Guarded> memory;
  std::vector<Tensor> tensors;
  const auto give_memory = [&](Tensor& tensor) {
    require_ok(resources.measure(tensor), resources);
    tensor.data = memory.emplace_back(tensor.bytes, guard_after).data();
  };
  for (const Values& input : inputs) {
    Tensor& tensor = tensors.emplace_back(Tensor{input.dtype, input.shape});
    give_memory(tensor);
    if (input.elements.empty()) {
      std::ranges::copy(input.bytes, tensor.as<char>());
    } else if (input.dtype == DType::i32) {
      std::ranges::copy(input.elements, tensor.as<i32>());
    } else {
      std::ranges::copy(input.elements, tensor.as<f32>());
    }
  }
  Tensor& output = tensors.emplace_back(Tensor{output_type, {}});
  std::vector<uint32_t> indices(tensors.size());
  std::iota(indices.begin(), indices.end(), 0);

  Context context(resources, {tensors.data(), indices.data(), &indices.back(),
                              static_cast<int>(inputs.size()), 1, params.data(), params.size()});
  require_ok(kernel->shape(context), resources);
  give_memory(output);
  for (size_t i = inputs.size(); in_place && i-- > 0;) {
    if (may_overwrite(*kernel, i) && tensors[i].bytes == output.bytes)
      output.data = tensors[i].data;
  }
  const size_t scratch_bytes = (context.scratch_bytes() + 63) / 64 * 64;
  context.set_scratch(memory.emplace_back(scratch_bytes, guard_after).data());
  if (output.count() > 0) require_ok(kernel->run(context), resources);
  if (output_type != DType::f32) {
    return {output.shape, {}, output_type, {output.as<char>(), output.as<char>() + output.bytes}};
  }
  return {output.shape, {output.as<f32>(), output.as<f32>() + output.count()}};
}

std::string difference(const Call& call, const Values& expected, float tolerance) {
  float limit = 0;
  for (const float value : expected.elements) {
    if (std::isfinite(value)) limit = std::max(limit, tolerance * std::abs(value));
  }
  const auto same = [&](float a, float b) {
    return a == b || std::abs(a - b) <= limit || (std::isnan(a) && std::isnan(b));
  };
  for (const CpuFeatures cpu : cpus_to_test()) {
    for (const auto& [threads, in_place] : {std::pair{1, false}, {3, false}, {2, true}}) {
      if (in_place && (is_reference(cpu) || call.kernel->traits < overwrites(0))) continue;
      const Values actual = call.run(cpu, threads, threads == 1, in_place);
      const std::string where = "CPU features " + std::to_string(static_cast<uint32_t>(cpu)) +
                                ", " + std::to_string(threads) +
                                (in_place ? " threads, in place: " : " threads: ");
      if (actual.shape != expected.shape) return where + "the shapes differ";
      if (actual.bytes != expected.bytes) {
        const auto at = std::ranges::mismatch(actual.bytes, expected.bytes);
        return where + "byte " + std::to_string(at.in1 - actual.bytes.begin()) + " is " +
               std::to_string(int{static_cast<int8_t>(*at.in1)}) + ", not " +
               std::to_string(int{static_cast<int8_t>(*at.in2)});
      }
      const auto [got, wanted] = std::ranges::mismatch(actual.elements, expected.elements, same);
      if (got == actual.elements.end()) continue;
      return where + "element " + std::to_string(got - actual.elements.begin()) + " is " +
             std::to_string(*got) + ", not " + std::to_string(*wanted);
    }
  }
  return {};
}

int seed_step() {
  const char* step = std::getenv("FORGE_TEST_SEED_STEP");
  return step != nullptr ? std::stoi(step) : 1;
}

int32_t Draw::integer(int32_t low, int32_t high) {
  return low + static_cast<int32_t>(random_() % (high - low + 1));
}

Values Draw::values(const Shape& shape) {
  Values result{shape, std::vector<float>(shape.count())};
  for (float& element : result.elements) element = static_cast<float>(integer(-4, 4));
  return result;
}

Values Draw::hostile_values(const Shape& shape) {
  Values result = values(shape);
  for (const float special : {NAN, INFINITY, -INFINITY}) {
    if (result.elements.empty() || !one_in(6)) continue;
    result.elements[random_() % result.elements.size()] = special;
  }
  return result;
}

}  // namespace forge::rt
