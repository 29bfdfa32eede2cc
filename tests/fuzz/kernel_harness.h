#pragma once

#include <cstdlib>
#include <numeric>
#include <string_view>
#include <vector>

#include "runtime/kernel.h"
#include "runtime/resources.h"

// Runs single kernels, with nothing of forge but the runtime.
namespace forge::fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

// The kernels must give back all the memory that they take.
class KernelRunner {
 public:
  KernelRunner() : resources_(rt::Memory(options()), rt::detect_cpu_features()) {
    resources_.memory.set_reuse(false);  // so that ASan knows each buffer's size
  }
  KernelRunner(const KernelRunner&) = delete;
  KernelRunner& operator=(const KernelRunner&) = delete;
  ~KernelRunner() {
    for (rt::Tensor& output : made_) resources_.memory.release(output);
    require(resources_.memory.held() == 0);
  }

  static rt::Tensor string(std::string_view bytes) {
    return {rt::DType::string, {}, const_cast<char*>(bytes.data()), bytes.size()};
  }

  // The outputs, which last as long as this does. None if the kernel fails.
  template <typename Params>
  std::vector<rt::Tensor> run(const forge_kernel& kernel, std::vector<rt::Tensor> values,
                              const std::vector<rt::DType>& output_types, const Params& params) {
    return run_with_bytes(kernel, std::move(values), output_types,
                          {reinterpret_cast<const char*>(&params), sizeof params});
  }

  std::vector<rt::Tensor> run_with_bytes(const forge_kernel& kernel, std::vector<rt::Tensor> values,
                                         const std::vector<rt::DType>& output_types,
                                         std::string_view params) {
    const auto input_count = static_cast<int>(values.size());
    for (const rt::DType type : output_types) values.emplace_back().dtype = type;
    std::vector<uint32_t> ids(values.size());
    std::iota(ids.begin(), ids.end(), 0);
    rt::Context context(resources_,
                        {values.data(), ids.data(), ids.data() + input_count, input_count,
                         static_cast<int>(output_types.size()), params.data(), params.size()});
    const bool succeeded = rt::evaluate(kernel, context) == rt::Status::ok;
    values.erase(values.begin(), values.begin() + input_count);
    made_.insert(made_.end(), values.begin(), values.end());
    return succeeded ? values : std::vector<rt::Tensor>();
  }

 private:
  static forge_options options() {
    forge_options limited{};
    limited.memory_limit = 20'000'000;
    return limited;
  }

  rt::Resources resources_;
  std::vector<rt::Tensor> made_;
};

}  // namespace forge::fuzz
