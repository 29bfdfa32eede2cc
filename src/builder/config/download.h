#pragma once

#include <string>

#include "config/node.h"

namespace forge::builder {

// An archive that is pinned by its hash.
struct Download {
  Words urls;       // upstream's, and then those of copies
  std::string pip;  // in place of a URL: a requirement, for the user's own pip to fetch
  std::string sha256;
  Words file_names;    // what a mirror may call it; forge keeps it under the first
  std::string folder;  // the part that is wanted; by default, the only folder at its top
};

Download read_download(const config::Node& settings);

}  // namespace forge::builder
