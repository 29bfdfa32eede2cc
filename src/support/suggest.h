#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace forge {

// "did you mean 'x'?" for the candidates nearest to a mistyped name; empty when none is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace forge
