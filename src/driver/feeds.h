#pragma once

#include "driver/specs.h"
#include "verify/feeds.h"

namespace forge::driver {

verify::Feeds read_feeds(const std::vector<FeedFile>& files);

// The library with each feed as an input of its models, so that a graph can be fed in the middle.
LibrarySpec with_fed_inputs(LibrarySpec library, const verify::Feeds& feeds);

}  // namespace forge::driver
