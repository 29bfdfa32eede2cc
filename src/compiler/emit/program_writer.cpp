#include "compiler/emit/program_writer.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

#include "runtime/microkernels/compact_panels.h"
#include "runtime/program_check.h"

namespace forge::compiler {
namespace {

static_assert(std::endian::native == std::endian::little, "records are written as they lie");
static_assert(sizeof(rt::ModelRecord) == 148 && sizeof(rt::SourceRecord) == 24, "no padding");

size_t round_up(size_t value, size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace

uint32_t ProgramWriter::append(const void* data, size_t bytes, size_t alignment) {
  const size_t offset = round_up(bytes_.size(), alignment);
  bytes_.resize(offset);
  bytes_.append(static_cast<const char*>(data), bytes);
  return static_cast<uint32_t>(offset);
}

uint32_t ProgramWriter::write_text(const std::string& text) {
  const auto [entry, is_new] = texts_.try_emplace(text);
  if (is_new) entry->second = append(text.c_str(), text.size() + 1, 1);
  return entry->second;
}

void ProgramWriter::attach(rt::Slice<rt::ValueRecord> values, size_t index, std::string_view data) {
  weights_.emplace_back(
      values.offset + index * sizeof(rt::ValueRecord) + offsetof(rt::ValueRecord, data_offset),
      data);
}

void ProgramWriter::write_weights() {
  const size_t start = bytes_.size();
  size_t most_bytes = start + rt::kAlignment;
  for (const auto& [place, data] : weights_) most_bytes += data.size() + rt::kAlignment;
  bytes_.reserve(most_bytes);

  // A float16 layer's weights are those of its float32 form, without their header.
  std::set<size_t> sizes;
  for (const auto& [place, data] : weights_) sizes.insert(data.size() + rt::kCompactHeaderBytes);
  std::unordered_map<std::string_view, std::string_view> with_header;
  for (const auto& [place, data] : weights_) {
    if (sizes.contains(data.size())) with_header[data.substr(rt::kCompactHeaderBytes)] = data;
  }

  std::unordered_map<std::string_view, uint64_t> offsets;
  for (const auto& [place, own] : weights_) {
    const auto whole = with_header.find(own);
    const std::string_view data = whole != with_header.end() ? whole->second : own;
    const size_t alignment = data.size() < rt::kAlignment ? sizeof(uint64_t) : rt::kAlignment;
    const auto [entry, is_new] = offsets.try_emplace(data, round_up(bytes_.size(), alignment));
    if (is_new) {
      bytes_.resize(entry->second);
      bytes_ += data;
    }
    const uint64_t offset = entry->second + data.size() - own.size();
    std::memcpy(&bytes_[place], &offset, sizeof offset);
  }
  weight_bytes_ = bytes_.size() - start;
}

std::string ProgramWriter::finish(const std::vector<rt::ModelRecord>& models,
                                  const std::vector<rt::ModelRecord>& interfaces) {
  const rt::Slice<rt::ModelRecord> list = write_array(models);
  const rt::LibraryRecord library{interfaces.empty() ? list : write_array(interfaces)};
  std::memcpy(&bytes_[sizeof(rt::ProgramHeader)], &library, sizeof library);
  write_weights();
  bytes_.resize(round_up(bytes_.size() + 1, sizeof(uint64_t)));

  auto& header = *reinterpret_cast<rt::ProgramHeader*>(bytes_.data());
  std::ranges::copy(rt::kProgramMagic, header.magic);
  header.version = rt::kProgramVersion;
  header.total_bytes = bytes_.size();
  header.models = list;
  header.checksum = rt::program_checksum(header);
  return std::move(bytes_);
}

}  // namespace forge::compiler
