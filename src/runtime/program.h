#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/dtype.h"

// A Program is a compiled model: little-endian, free of pointers, the same for every target, and
// used in place from an address that is a multiple of 64.
//
//   ProgramHeader | records, index lists and texts | weights, aligned to 64 bytes if that long
//
// Offsets count from the header's first byte. A text is the offset of NUL-terminated UTF-8. A value
// is an index into the header's `values`; each is a constant, a block's parameter or the output of
// one step. Kernels are named, never numbered, so that a Program does not depend on which others
// a library holds.
namespace forge::rt {

constexpr char kProgramMagic[8] = {'F', 'O', 'R', 'G', 'E', 'P', 'R', 'G'};
constexpr uint32_t kProgramVersion = 1;

// An array elsewhere in the Program, aligned for its elements.
template <typename Element>
struct Slice {
  uint32_t offset;
  uint32_t count;
};

struct ValueRecord {
  DType dtype;
  uint32_t is_constant;  // the remaining fields describe constants alone
  Slice<int64_t> dims;
  uint64_t data_offset;
  uint64_t data_bytes;
};

struct BlockRecord;

struct StepRecord {
  uint32_t kernel;  // an index into the header's `kernels`
  uint32_t name;    // a text: the node that the step came from
  Slice<uint32_t> inputs;
  Slice<uint32_t> outputs;
  Slice<uint32_t> releases;  // the values that nothing uses after this step
  Slice<char> params;        // the kernel's attribute struct
  Slice<BlockRecord> blocks;
};

struct BlockRecord {
  Slice<StepRecord> steps;
  Slice<uint32_t> params;
  Slice<uint32_t> results;
  Slice<uint32_t> releases;  // the block's own values that no step has released
};

// What the caller is told of an input or an output.
struct PortRecord {
  uint32_t name;
  int32_t rank;         // -1 when unknown
  Slice<int64_t> dims;  // -1 when free
};

struct ProgramHeader {
  char magic[8];
  uint32_t version;
  uint32_t reserved;
  uint64_t total_bytes;
  Slice<uint32_t> kernels;  // texts
  Slice<ValueRecord> values;
  Slice<uint32_t> variables;  // each one's first value
  Slice<PortRecord> inputs;   // one for each of main's parameters
  Slice<PortRecord> outputs;  // one for each of main's results
  BlockRecord prepare;        // runs at create, and its results stay
  BlockRecord main;
};

template <typename Element>
class Range {
 public:
  Range(const Element* first, uint32_t count) : first_(first), count_(count) {}
  const Element* begin() const { return first_; }
  const Element* end() const { return first_ + count_; }
  uint32_t size() const { return count_; }
  const Element& operator[](uint32_t i) const { return first_[i]; }

 private:
  const Element* first_;
  uint32_t count_;
};

class Program {
 public:
  explicit Program(const void* bytes) : bytes_(static_cast<const char*>(bytes)) {}

  const ProgramHeader& header() const { return *reinterpret_cast<const ProgramHeader*>(bytes_); }
  const char* at(uint64_t offset) const { return bytes_ + offset; }

  template <typename Element>
  Range<Element> operator[](Slice<Element> slice) const {
    return {reinterpret_cast<const Element*>(at(slice.offset)), slice.count};
  }

 private:
  const char* bytes_;
};

}  // namespace forge::rt
