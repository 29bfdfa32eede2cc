#pragma once

#include <map>
#include <string>
#include <string_view>

// The options of custom ops, which are FlexBuffers. Damage is thrown as an Error.
namespace forge::tflite {

// The numbers and bools of a map, by their keys.
std::map<std::string, double> read_option_map(std::string_view options);

// The serialized NodeDef of a Flex op.
std::string read_flex_node(std::string_view options);

}  // namespace forge::tflite
