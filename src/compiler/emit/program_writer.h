#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/program.h"

namespace forge::compiler {

// Lays out the bytes of the format that runtime/program.h describes.
class ProgramWriter {
 public:
  ProgramWriter() : bytes_(sizeof(rt::ProgramHeader) + sizeof(rt::LibraryRecord), '\0') {}

  template <typename Container, typename Element = typename Container::value_type>
  rt::Slice<Element> write_array(const Container& elements) {
    if (elements.empty()) return {0, 0};
    return {append(elements.data(), elements.size() * sizeof(Element), alignof(Element)),
            static_cast<uint32_t>(elements.size())};
  }
  uint32_t write_text(const std::string& text);

  // Has finish() store the bytes, which must last until then, and point a written record at them.
  void attach(rt::Slice<rt::ValueRecord> values, size_t index, std::string_view data);

  // Call it once. Equal weights are stored once, whichever models they belong to.
  // Without `interfaces`, the models stand for those too.
  std::string finish(const std::vector<rt::ModelRecord>& models,
                     const std::vector<rt::ModelRecord>& interfaces);
  size_t weight_bytes() const { return weight_bytes_; }

 private:
  uint32_t append(const void* data, size_t bytes, size_t alignment);
  void write_weights();

  std::string bytes_;
  std::unordered_map<std::string, uint32_t> texts_;
  std::vector<std::pair<size_t, std::string_view>> weights_;  // by where their offset goes
  size_t weight_bytes_ = 0;
};

}  // namespace forge::compiler
