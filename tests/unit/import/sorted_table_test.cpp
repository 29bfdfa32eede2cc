#include "import/tensorflow/checkpoint/sorted_table.h"

#include <bit>
#include <catch2/catch.hpp>

#include "support/error.h"

namespace forge::tensorflow {
namespace {

using namespace std::string_literals;

constexpr const char* kMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";

std::string word(uint32_t value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Lengths stay below 128, so each varint is one byte.
std::string entry(size_t shared, const std::string& rest_of_key, const std::string& value) {
  const std::string lengths{static_cast<char>(shared), static_cast<char>(rest_of_key.size()),
                            static_cast<char>(value.size())};
  return lengths + rest_of_key + value;
}

// Appends a block, and gives its handle.
std::string append_block(std::string& file, const std::string& entries, bool compressed) {
  std::string block = entries + word(0) + word(1);
  if (compressed) {
    // Snappy's form for bytes with no repeats: the length, and then one literal.
    block.insert(0, {static_cast<char>(block.size()), static_cast<char>((block.size() - 1) << 2)});
  }
  std::string handle{static_cast<char>(file.size()), static_cast<char>(block.size())};
  block += compressed ? '\1' : '\0';
  file += block + word(masked_crc32c(block));
  return handle;
}

std::string two_block_table(bool compressed) {
  std::string file;
  const std::string first =
      append_block(file, entry(0, "layer/bias", "1") + entry(6, "kernel", "22"), compressed);
  const std::string second = append_block(file, entry(0, "step", ""), compressed);
  std::string footer =
      "\0\0"s + append_block(file, entry(0, "m", first) + entry(0, "t", second), compressed);
  footer.resize(40);
  return file + footer + kMagic;
}

const std::map<std::string, std::string>& contents() {
  static const std::map<std::string, std::string> entries = {
      {"layer/bias", "1"}, {"layer/kernel", "22"}, {"step", ""}};
  return entries;
}

TEST_CASE("the checksum is CRC-32C, masked") {
  CHECK(std::rotl(masked_crc32c("123456789") - 0xa282ead8, 15) == 0xe3069283);
}

TEST_CASE("a table is read with or without Snappy") {
  CHECK(read_sorted_table(two_block_table(GENERATE(false, true))) == contents());
}

TEST_CASE("a damaged table is refused, unless the damage is to padding") {
  const std::string whole = two_block_table(GENERATE(false, true));
  size_t refused = 0;
  for (size_t at = 0; at < whole.size(); ++at) {
    CHECK_THROWS_AS(read_sorted_table(whole.substr(0, at)), Error);
    std::string damaged = whole;
    damaged[at] ^= 0x41;
    try {
      const bool unharmed = read_sorted_table(damaged) == contents();
      CHECK(unharmed);
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused >= whole.size() - 38);
}

TEST_CASE("a block that claims to unpack to gigabytes is refused") {
  const std::string block = "\xff\xff\xff\xff\x0f\1";
  std::string footer = "\0\0\0\5"s;
  footer.resize(40);
  CHECK_THROWS_WITH(read_sorted_table(block + word(masked_crc32c(block)) + footer + kMagic),
                    Catch::Contains("256 MB"));
}

}  // namespace
}  // namespace forge::tensorflow
