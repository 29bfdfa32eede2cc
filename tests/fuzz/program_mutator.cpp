// Random bytes rarely get past the loader, so most mutations here keep a Program well-formed, and
// change what only the kernels can check: attributes, shapes, indices, and which kernel runs.

#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "program.h"
#include "runtime/kernel.h"
#include "runtime/program_check.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace forge::fuzz {
namespace {

class Mutator {
 public:
  Mutator(std::string& file, unsigned seed) : file_(file), random_(seed) {}

  // False if the file is not sound enough to be taken apart.
  bool open() {
    if (file_.size() < sizeof(rt::ProgramHeader)) return false;
    if (header().total_bytes > file_.size() || header().total_bytes % 8 != 0) return false;
    header().checksum = rt::program_checksum(header());
    rt::Resources resources(rt::Memory(forge_options{}), rt::CpuFeatures::none);
    if (rt::check_program(resources, file_.data(), file_.size()) != rt::Status::ok ||
        header().models.count == 0) {
      return false;
    }
    model_ = first(header().models);
    if (rt::check_model(resources, rt::Program(file_.data(), model_), whole_library()) !=
        rt::Status::ok) {
      return false;
    }
    list_steps(model_->prepare);
    list_steps(model_->main);
    return !steps_.empty();
  }

  void mutate() {
    for (uint32_t i = 0; i < model_->inputs.count; ++i) first(model_->inputs)[i].rank = -1;
    rt::StepRecord& step = *steps_[below(steps_.size())];
    const size_t kind = below(16);
    if (kind < 5 && step.params.count >= 4)
      return change<int32_t>(step.params.offset, step.params.count);
    if (kind < 10 && step.inputs.count > 0) return change_operand(step);
    if (kind < 12) return change<uint16_t>(header().total_bytes, 12, below(2));
    if (kind < 13) return change<uint8_t>(header().total_bytes, file_.size());
    if (kind < 14) return change<uint32_t>(0, header().total_bytes);
    swap_kernel(step);
  }

 private:
  rt::ProgramHeader& header() { return *reinterpret_cast<rt::ProgramHeader*>(file_.data()); }
  size_t below(size_t limit) { return random_() % limit; }

  template <typename Element>
  Element* first(rt::Slice<Element> slice) {
    return reinterpret_cast<Element*>(file_.data() + slice.offset);
  }

  void list_steps(const rt::BlockRecord& block) {
    for (uint32_t i = 0; i < block.steps.count; ++i) {
      rt::StepRecord& step = *steps_.emplace_back(first(block.steps) + i);
      for (uint32_t j = 0; j < step.blocks.count; ++j) list_steps(first(step.blocks)[j]);
    }
  }

  template <typename Number>
  void change(size_t start, size_t bytes, size_t skew = 0) {
    constexpr int64_t kEdges[] = {INT32_MAX, INT32_MIN, INT64_MAX,  INT64_MIN,  1 << 30,
                                  1 << 16,   255,       0x7fc00000, 0x7f800000, int64_t{1} << 40};
    const size_t at =
        start + skew + below(bytes / sizeof(Number) + (bytes < sizeof(Number))) * sizeof(Number);
    if (at + sizeof(Number) > file_.size()) return;
    uint64_t number = 0;
    std::memcpy(&number, &file_[at], sizeof(Number));
    const uint64_t choices[] = {
        number + 1,    number - 1,
        number * 2,    0,
        below(12) - 3, below(12) - 3,
        below(70),     static_cast<uint64_t>(kEdges[below(std::size(kEdges))])};
    std::memcpy(&file_[at], &choices[below(std::size(choices))], sizeof(Number));
  }

  void change_operand(rt::StepRecord& step) {
    uint32_t& id = first(step.inputs)[below(step.inputs.count)];
    rt::ValueRecord& value = first(model_->values)[id];
    const size_t kind = below(8);
    if (kind == 0) {
      --step.inputs.count;
    } else if (value.is_constant == 0 || kind == 1) {
      id = static_cast<uint32_t>(below(model_->values.count));
    } else if (kind < 5 && value.dims.count > 0) {
      reshape(value);
    } else if (rt::element_size(value.dtype) == 8) {
      change<uint64_t>(value.data_offset, value.data_bytes);
    } else {
      change<uint32_t>(value.data_offset, value.data_bytes);
    }
  }

  void reshape(rt::ValueRecord& value) {
    if (below(4) == 0) {
      --value.dims.count;
    } else {
      change<uint64_t>(value.dims.offset, value.dims.count * sizeof(int64_t));
    }
    value.data_bytes = rt::element_size(value.dtype);
    for (uint32_t i = 0; i < value.dims.count; ++i) value.data_bytes *= first(value.dims)[i];
    if (value.data_bytes > header().total_bytes - value.data_offset) value.data_offset = 0;
  }

  bool fits(const rt::Kernel& kernel, const rt::StepRecord& step) {
    rt::SignatureMatch match(kernel.signature, kernel.types);
    for (const rt::Slice<uint32_t> side : {step.inputs, step.outputs}) {
      if (!match.expect(side.count)) return false;
      for (uint32_t i = 0; i < side.count; ++i) {
        if (!match.accept(first(model_->values)[first(side)[i]].dtype)) return false;
      }
    }
    return true;
  }

  // The new name goes at the Program's end.
  void swap_kernel(const rt::StepRecord& step) {
    const forge_library& library = whole_library();
    for (int tries = 0; tries < 2000; ++tries) {
      const forge_kernel_entry& entry = library.kernels[below(library.kernel_count)];
      if (!fits(*entry.kernel, step)) continue;
      std::string name = entry.name;
      name.resize(name.size() / 8 * 8 + 8);
      const auto end = static_cast<uint32_t>(header().total_bytes);
      first(model_->kernels)[step.kernel] = end;
      header().total_bytes += name.size();
      file_.insert(end, name);
      return;
    }
  }

  std::string& file_;
  std::mt19937 random_;
  rt::ModelRecord* model_ = nullptr;
  std::vector<rt::StepRecord*> steps_;
};

}  // namespace
}  // namespace forge::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::string file(data, data + size);
  forge::fuzz::Mutator mutator(file, seed);
  if (seed % 16 == 0 || !mutator.open()) return LLVMFuzzerMutate(data, size, most);
  mutator.mutate();
  return file.copy(reinterpret_cast<char*>(data), most);
}
