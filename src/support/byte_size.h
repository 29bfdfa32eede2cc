#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace forge {

// "1500", "512kB", "1.5 MB" or "2GiB", in any letter case. Other text is a usage error that starts
// with `place`.
uint64_t parse_byte_size(std::string_view text, std::string_view place);

// "14.1 MB"
std::string byte_size_text(uint64_t bytes);

}  // namespace forge
