#pragma once

namespace forge::package {

// The optional parts of a library, as --with and a manifest name them.
constexpr const char* kImageInput = "image-input";
constexpr const char* kGraphDefLoader = "graphdef-loader";

}  // namespace forge::package
