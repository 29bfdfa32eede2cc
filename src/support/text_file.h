#pragma once

#include <string>
#include <string_view>

#include "support/files.h"
#include "support/text.h"

namespace forge {

// From little-endian UTF-16 with no byte order mark, to UTF-8.
std::string from_utf16(std::string_view bytes);

std::string_view without_utf8_mark(std::string_view text);

// Text that had the mark of UTF-16 becomes UTF-8. `path` is for the error if it is damaged.
std::string without_byte_order_mark(std::string text, const fs::path& path);

// A file that a user saved as UTF-8, or as UTF-16 with a byte order mark, in UTF-8 with no mark.
// Any other, or one of more than `max_bytes`, is a usage error.
std::string read_text_file(const fs::path& path, size_t max_bytes);

// The text with U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(const std::string& text);

// Split at any system's line ends, less the empty lines at the end.
Words lines_of(std::string_view text);

}  // namespace forge
