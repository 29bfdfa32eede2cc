#include "runtime/program_check.h"

#include <cstring>

#include "runtime/kernel.h"
#include "runtime/platform/cold.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

// Lists may overlap, so a small file could describe a vast walk. This many items are allowed
// besides one for each byte.
constexpr uint64_t kSpareVisits = 1U << 22;

// A value's state. In between these, it is live and belongs to the block of that depth.
constexpr uint8_t kUndefined = 0;
constexpr uint8_t kLasting = 253;
constexpr uint8_t kPending = 254;  // the output of a step whose blocks are running
constexpr uint8_t kGone = 255;

class Checker {
 public:
  Checker(Resources& resources, const Program& program)
      : resources_(resources),
        program_(program),
        size_(program.header().total_bytes),
        visits_left_(size_ + kSpareVisits) {}
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  ~Checker() { resources_.memory.release(tables_); }

  bool check_names() {
    for (const ModelRecord& model : read(program_.header().models)) check_text(model.name);
    return valid_;
  }

  Status check(const forge_library& library) {
    const ModelRecord& model = program_.model();
    const Items<uint32_t> names = read(model.kernels);
    values_ = read(model.values);
    FORGE_TRY(resources_.allocate_zeros(
        static_cast<Dim>(names.size() * sizeof(void*) + values_.size()), tables_));
    kernels_ = static_cast<const Kernel**>(tables_->data());
    for (const uint32_t name : names) {
      if (check_text(name)) kernels_[kernel_count_++] = find_kernel(library, program_.at(name));
    }
    states_ = reinterpret_cast<uint8_t*>(kernels_ + names.size());

    for (uint32_t id = 0; id < values_.size(); ++id) check_value(id);
    for (const uint32_t id : read(model.variables)) require(state_of(id) == kLasting);
    require(model.prepare.params.count == 0);
    check_block(model.prepare, 1);
    is_preparing_ = false;
    check_block(model.main, 1);
    check_ports(model.inputs, model.main.params);
    check_ports(model.outputs, model.main.results);
    return valid_ ? Status::ok : refuse();
  }

 private:
  bool require(bool condition) { return valid_ = valid_ && condition; }

  bool holds(uint64_t offset, uint64_t bytes, uint32_t alignment) {
    return require(offset <= size_ && bytes <= size_ - offset && (offset & (alignment - 1)) == 0);
  }

  uint32_t checked_count(uint32_t offset, uint32_t count, uint32_t size, uint32_t alignment) {
    require(count <= visits_left_);
    visits_left_ -= count;
    return holds(offset, uint64_t{count} * size, alignment) ? count : 0;
  }

  // Empty once anything is amiss, which ends every loop.
  template <typename Element>
  Items<Element> read(Slice<Element> slice) {
    slice.count = checked_count(slice.offset, slice.count, sizeof(Element), alignof(Element));
    return program_[slice.count != 0 ? slice : Slice<Element>{}];
  }

  // The Program's last byte is a zero, which ends any text.
  bool check_text(uint32_t offset) { return require(offset < size_); }

  uint8_t& state_of(uint32_t id) { return require(id < values_.size()) ? states_[id] : nowhere_; }

  void move(Slice<uint32_t> ids, uint8_t from, uint8_t to) {
    for (const uint32_t id : read(ids)) {
      uint8_t& state = state_of(id);
      require(state == from);
      state = to;
    }
  }

  // As move(), but passes over the values in other states.
  void move_some(Slice<uint32_t> ids, uint8_t from, uint8_t to) {
    for (const uint32_t id : read(ids)) {
      uint8_t& state = state_of(id);
      if (state == from) state = to;
    }
  }

  void require_live(Slice<uint32_t> ids) {
    for (const uint32_t id : read(ids)) {
      const uint8_t state = state_of(id);
      require(state != kUndefined && state <= kLasting);
    }
  }

  // The executor compares a constant's size with its shape.
  void check_value(uint32_t id) {
    const ValueRecord& value = values_[id];
    require(value.dtype > DType::invalid && value.dtype <= DType::list);
    read(value.dims);
    if (value.is_constant == 0) return;
    require(value.dtype != DType::list);
    states_[id] = kLasting;
    if (!holds(value.data_offset, value.data_bytes, 8) || value.dtype != DType::boolean) return;
    const auto* bools = reinterpret_cast<const uint8_t*>(program_.at(value.data_offset));
    const uint32_t count = checked_count(0, static_cast<uint32_t>(value.data_bytes), 1, 1);
    require(count == value.data_bytes);
    for (uint32_t i = 0; i < count; ++i) require(bools[i] <= 1);
  }

  void check_ports(Slice<PortRecord> ports, Slice<uint32_t> ids) {
    require(ports.count == ids.count);
    for (const PortRecord& port : read(ports)) {
      check_text(port.name);
      require(port.rank == -1 || static_cast<uint32_t>(port.rank) == read(port.dims).size());
      read(port.dims);
    }
    for (const uint32_t id : read(ids)) require(values_[id].dtype != DType::list);
  }

  void check_block(const BlockRecord& block, uint8_t depth) {
    if (!require(depth - 1 <= kMaxBlockDepth)) return;  // the outermost is at 1
    move(block.params, kUndefined, depth);
    for (const StepRecord& step : read(block.steps)) {
      if (!check_text(step.name)) return;
      check_step(step, depth);
      if (!valid_ && culprit_ == nullptr) culprit_ = &step;
    }
    require_live(block.results);
    if (is_preparing_) {
      move_some(block.results, depth, kLasting);
    } else {
      move(block.releases, depth, kGone);
    }
    move_some(block.params, depth, kGone);
    for (const StepRecord& step : read(block.steps)) move_some(step.outputs, depth, kGone);
  }

  // A branch owns the lists that its step releases. Only one runs, so the next finds them again.
  void check_inner_block(const BlockRecord& block, Slice<uint32_t> handed, uint8_t depth) {
    for (const uint32_t id : read(handed)) {
      uint8_t& state = state_of(id);
      if (state == kPending || !require(state == depth)) continue;
      if (values_[id].dtype == DType::list) state = depth + 1;
    }
    check_block(block, depth + 1);
    move_some(handed, depth + 1, depth);
    move_some(handed, kGone, depth);
  }

  void check_step(const StepRecord& step, uint8_t depth) {
    if (!require(step.kernel < kernel_count_)) return;
    const Kernel* kernel = kernels_[step.kernel];
    if (!require(kernel != nullptr)) {
      missing_ = program_.at(program_[program_.model().kernels][step.kernel]);
      return;
    }
    require(!is_preparing_ || (kernel->traits & kEffect) == 0);
    require(kernel->fits != nullptr || step.blocks.count == 0);
    read(step.params);
    require_live(step.inputs);
    move(step.outputs, kUndefined, kPending);
    for (const BlockRecord& block : read(step.blocks)) {
      check_inner_block(
          block, (kernel->traits & kBranches) != 0 ? step.releases : Slice<uint32_t>{}, depth);
    }
    move(step.outputs, kPending, depth);
    move(step.releases, depth, kGone);

    SignatureMatch match(kernel->signature, kernel->types);
    for (const Slice<uint32_t> side : {step.inputs, step.outputs}) {
      require(match.expect(side.count));
      for (const uint32_t id : read(side)) require(match.accept(values_[id].dtype));
    }
    if (valid_ && kernel->fits != nullptr) require(kernel->fits(program_, step));
  }

  Status refuse() {
    const Status status =
        missing_ != nullptr
            ? resources_.fail(Status::missing_kernel,
                              "this library has no kernel for {}; --extra-ops adds one", {missing_})
            : resources_.fail(Status::invalid_program, "the Program is malformed");
    if (culprit_ != nullptr)
      resources_.error.append(", in node '{}'", {program_.at(culprit_->name)});
    return status;
  }

  Resources& resources_;
  const Program& program_;
  uint64_t size_;
  uint64_t visits_left_;
  Items<ValueRecord> values_{nullptr, 0};
  Buffer* tables_ = nullptr;  // holds the two arrays below
  const Kernel** kernels_ = nullptr;
  uint8_t* states_ = nullptr;
  uint32_t kernel_count_ = 0;
  uint8_t nowhere_ = kUndefined;
  bool valid_ = true;
  bool is_preparing_ = true;
  const StepRecord* culprit_ = nullptr;
  const char* missing_ = nullptr;
};

}  // namespace

uint64_t program_checksum(const ProgramHeader& header) {
  const auto* bytes = reinterpret_cast<const char*>(&header);
  uint64_t sum = 0;
  for (size_t at = offsetof(ProgramHeader, total_bytes); at < header.total_bytes;
       at += sizeof sum) {
    uint64_t word = 0;
    std::memcpy(&word, bytes + at, sizeof word);
    sum = (sum ^ (sum >> 32) ^ word) * 0x9e3779b97f4a7c15U;
  }
  return sum;
}

Status check_program(Resources& resources, const void* bytes, size_t size) {
  const auto refuse = [&](const char* format, Message::Parts parts) {
    return resources.fail(Status::invalid_program, format, parts);
  };
  if (size < sizeof(ProgramHeader) ||
      std::memcmp(bytes, kProgramMagic, sizeof kProgramMagic) != 0) {
    return refuse("this is not a Program, which `forge export` writes", {});
  }
  const Program program(bytes);
  const ProgramHeader& header = program.header();
  if (header.version != kProgramVersion) {
    return refuse("the Program is of version {}, and this library reads {}",
                  {header.version, kProgramVersion});
  }
  if (header.total_bytes > size) {
    return refuse("the Program is truncated, at {} of {} bytes", {size, header.total_bytes});
  }
  const bool is_whole = header.total_bytes >= sizeof header && header.total_bytes % 8 == 0 &&
                        *program.at(header.total_bytes - 1) == '\0' &&
                        header.checksum == program_checksum(header);
  if (is_whole && Checker(resources, program).check_names()) return Status::ok;
  return refuse("the Program is damaged; fetch it again", {});
}

Status check_model(Resources& resources, const Program& program, const forge_library& library) {
  return Checker(resources, program).check(library);
}

const forge_kernel* find_kernel(const forge_library& library, const char* name) {
  for (size_t i = 0; i < library.kernel_count; ++i) {
    if (std::strcmp(library.kernels[i].name, name) == 0) return library.kernels[i].kernel;
  }
  return nullptr;
}

}  // namespace forge::rt

FORGE_END_COLD
