#pragma once

#include "driver/specs.h"

namespace forge::driver {

// What a Program stores for a lowered graph. One that takes no images gets no settings.
rt::ImageRecord image_record(ImageInput image_input, const std::optional<ImageSpec>& image,
                             const Graph& graph);

// A usage error if none of them takes images.
void require_image_model(const std::vector<compiler::Part>& parts);

}  // namespace forge::driver
