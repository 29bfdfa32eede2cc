#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace forge::tensorflow {

// The entries of a table in LevelDB's format, which a checkpoint's index uses. Throws the reason
// if it is damaged.
std::map<std::string, std::string> read_sorted_table(std::string_view file);

// CRC-32C, rotated and offset as LevelDB and TensorFlow store it.
uint32_t masked_crc32c(std::string_view bytes);
bool has_checksum(std::string_view bytes, uint32_t stored);

}  // namespace forge::tensorflow
