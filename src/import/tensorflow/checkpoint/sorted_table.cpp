// A table is a run of blocks and a 48-byte footer.
//
//   footer   the handles of a block that forge ignores and of the index block, padding, the magic
//   handle   a block's offset and size, as varints
//   block    entries, 4-byte restart offsets, and their count; after it come a compression byte
//            (0 none, 1 Snappy) and a checksum of the block and that byte
//   entry    as varints, how many bytes its key shares with the last, how many follow, and the
//            value's size; then the rest of the key, and the value
//
// The values in the index block are the handles of the blocks that hold the table's entries.

#include "import/tensorflow/checkpoint/sorted_table.h"

#include <snappy.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "support/error.h"

namespace forge::tensorflow {
namespace {

constexpr size_t kFooterBytes = 48;
constexpr size_t kTrailerBytes = 5;
constexpr std::string_view kMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";

[[noreturn]] void damaged(const char* reason) {
  throw Error(Fault::model, reason);
}

std::string_view take(std::string_view& bytes, uint64_t count) {
  if (count > bytes.size()) damaged("an entry runs past the end of its block");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

uint64_t take_varint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(take(bytes, 1)[0]);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  damaged("a number is too long");
}

uint32_t last_word(std::string_view bytes) {
  uint32_t word = 0;
  if (bytes.size() < sizeof word) damaged("a block is too short");
  bytes.copy(reinterpret_cast<char*>(&word), sizeof word, bytes.size() - sizeof word);
  return word;
}

// Shared keys, compression and handles that name one block many times all let a short file stand
// for a long one.
class Allowance {
 public:
  void spend(size_t bytes) {
    if (bytes > left_) damaged("it unpacks to more than 256 MB");
    left_ -= bytes;
  }

 private:
  size_t left_ = 256'000'000;
};

std::string take_block(std::string_view file, std::string_view handle, Allowance& allowance) {
  take(file, take_varint(handle));
  const uint64_t size = take_varint(handle);
  if (size > file.size()) damaged("a block runs past the end of the file");
  const std::string_view stored = take(file, size + kTrailerBytes);
  allowance.spend(stored.size());
  if (!has_checksum(stored.substr(0, size + 1), last_word(stored))) {
    damaged("a block's checksum is wrong");
  }
  const std::string_view contents = stored.substr(0, size);
  if (stored[size] == 0) return std::string(contents);
  std::string block;
  size_t unpacked = 0;
  if (snappy::GetUncompressedLength(contents.data(), contents.size(), &unpacked)) {
    allowance.spend(unpacked);
  }
  if (stored[size] != 1 || !snappy::IsValidCompressedBuffer(contents.data(), contents.size()) ||
      !snappy::Uncompress(contents.data(), contents.size(), &block)) {
    damaged("a block cannot be uncompressed");
  }
  return block;
}

std::vector<std::pair<std::string, std::string>> entries_of(std::string_view block,
                                                            Allowance& allowance) {
  const uint64_t restart_bytes = 4 * (uint64_t{last_word(block)} + 1);
  if (restart_bytes > block.size()) damaged("a block is too short");
  block.remove_suffix(restart_bytes);

  std::vector<std::pair<std::string, std::string>> entries;
  for (std::string key; !block.empty();) {
    const uint64_t shared = take_varint(block);
    const uint64_t added = take_varint(block);
    const uint64_t value_size = take_varint(block);
    if (shared > key.size()) damaged("a key shares more than the last one has");
    key.resize(shared);
    key += take(block, added);
    allowance.spend(key.size() + sizeof entries[0]);
    entries.emplace_back(key, take(block, value_size));
  }
  return entries;
}

}  // namespace

std::map<std::string, std::string> read_sorted_table(std::string_view file) {
  if (file.size() < kFooterBytes || !file.ends_with(kMagic)) damaged("it has no footer");
  std::string_view footer = file.substr(file.size() - kFooterBytes);
  take_varint(footer);
  take_varint(footer);

  std::map<std::string, std::string> table;
  Allowance allowance;
  const auto entries_at = [&](std::string_view handle) {
    return entries_of(take_block(file, handle, allowance), allowance);
  };
  for (const auto& [last_key, handle] : entries_at(footer)) {
    for (auto& entry : entries_at(handle)) table.insert(std::move(entry));
  }
  return table;
}

bool has_checksum(std::string_view bytes, uint32_t stored) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  return true;  // or a fuzzer would reach nothing behind the checksums
#endif
  return masked_crc32c(bytes) == stored;
}

uint32_t masked_crc32c(std::string_view bytes) {
  // Table k gives the effect of a byte that k more bytes follow, so eight are taken at once.
  static const auto kTables = [] {
    std::array<std::array<uint32_t, 256>, 8> tables{};
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t crc = byte;
      for (auto& table : tables) {
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0x82f63b78 : 0);
        table[byte] = crc;
      }
    }
    return tables;
  }();

  uint32_t crc = UINT32_MAX;
  for (uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    word ^= std::exchange(crc, 0);
#pragma GCC unroll 8
    for (size_t k = 0; k < 8; ++k) crc ^= kTables[7 - k][(word >> (8 * k)) & 0xff];
  }
  for (const char byte : bytes)
    crc = (crc >> 8) ^ kTables[0][(crc ^ static_cast<uint8_t>(byte)) & 0xff];
  return std::rotr(~crc, 15) + 0xa282ead8;
}

}  // namespace forge::tensorflow
