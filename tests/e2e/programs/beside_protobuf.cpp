// An app that reads a GraphDef's first tag with its own protobuf, and has the library load the
// rest.
#include <google/protobuf/io/coded_stream.h>

#include <fstream>
#include <iostream>
#include <iterator>

#include "digits.hpp"

int main(int /*count*/, char** arguments) {
  std::ifstream file(arguments[1], std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  const digits::Session session = digits::Session::from_graphdef(bytes.data(), bytes.size());
  std::cout << stream.ReadTagWithCutoff(1U << 20).first << ' ' << session.input_count() << '\n';
}
