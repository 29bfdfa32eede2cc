#pragma once

#include "builder/engine/provenance.h"
#include "driver/specs.h"

// When a library that was compiled earlier may be used again.
namespace forge::driver {

// Every file that compiling the library may read.
std::vector<fs::path> input_files(const LibrarySpec& library);

// All that the compiled library depends on besides forge itself: its files' hashes, by their paths,
// and the spec, spelled as flags so that --explain can say what changed.
builder::Provenance provenance_of(const LibrarySpec& library);

std::string cache_key(const builder::Provenance& provenance);

}  // namespace forge::driver
