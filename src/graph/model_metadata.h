#pragma once

#include <map>
#include <string>
#include <vector>

namespace forge {

// The model wants (pixel - mean) / std. Each has one element, or one for each channel.
struct Normalization {
  std::vector<float> mean;
  std::vector<float> std;
};

// Each map's key is the name of an input or an output.
struct ModelMetadata {
  std::map<std::string, Normalization> normalization;
  std::map<std::string, std::vector<std::string>> labels;
  // The other name of a port that has two, such as a signature's key and its tensor's name.
  std::map<std::string, std::string> input_aliases;
  std::map<std::string, std::string> output_aliases;
};

}  // namespace forge
