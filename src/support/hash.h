#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace forge {

// 64 lower-case hex digits.
std::string sha256(std::string_view bytes);

// The same in the unpadded, URL-safe Base64 of a Python wheel's RECORD.
std::string sha256_in_base64(std::string_view bytes);

// In hex, without holding the file in memory. One that cannot be read is a usage error.
std::string sha256_of_file(const fs::path& path);

// One hash of several fields. Moving a byte from one field to the next changes it.
std::string sha256_of_fields(const std::vector<std::string>& fields);

}  // namespace forge
