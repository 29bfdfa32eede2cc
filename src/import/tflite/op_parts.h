#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace forge::tflite {

// The ops and kernels that an op's float32 form is made of, by the names that --extra-ops takes.
// None for an op whose parts depend on its options, as those of a recurrent layer do.
std::vector<std::string> parts_of(std::string_view op);

}  // namespace forge::tflite
