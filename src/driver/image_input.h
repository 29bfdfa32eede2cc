#pragma once

#include "driver/specs.h"

namespace forge::driver {

bool takes_images(const compiler::Port& input);

// Gives a part what its Program stores for set_image. One that takes no images gets no settings.
void add_image_records(ImageInput image_input, const std::optional<ImageSpec>& image,
                       compiler::Part& part);

// What it stores for one input of the graph. A usage error if that cannot take an image.
rt::ImageRecord image_record(const Graph& graph, const compiler::Port& input,
                             const ImageSpec& image);

// A usage error if none of them takes images.
void require_image_model(const std::vector<compiler::Part>& parts);

}  // namespace forge::driver
