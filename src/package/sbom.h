#pragma once

#include <string>

#include "package/library.h"
#include "package/model.h"

namespace forge::package {

// A CycloneDX 1.6 bill of materials, in JSON. It holds no time and nothing random.
std::string sbom_text(const Library& library, const ModelSource& model);

}  // namespace forge::package
