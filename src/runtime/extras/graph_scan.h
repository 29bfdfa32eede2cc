#pragma once

#include "runtime/tensor.h"

// Reads a binary GraphDef without building it. forge describes a graph with this same code, so the
// fingerprints that it stores are those that a library computes.
namespace forge::rt {

struct ByteView {
  const uint8_t* data = nullptr;
  int size = 0;
};

// A node, or a whole function of the graph's library.
struct ScannedNode {
  ByteView name;
  // Of its op, inputs and attributes, with only the type and shape of a constant. It leaves out
  // what two saves of one graph may differ in: the device, debug information, attributes that start
  // with an underscore, and the order of attributes and of control inputs.
  uint64_t outline = 0;
  ByteView tensor;  // a constant's TensorProto

  // With the constant's elements.
  uint64_t fingerprint() const;
};

// Calls visit(context, node) for each, in the file's order. False if that gives false, or if the
// bytes are no GraphDef.
bool scan_graph(ByteView graph, bool (*visit)(void*, const ScannedNode&), void* context);

// Fills a tensor that has its type, its shape and its memory. False if the elements do not fit.
bool read_elements(ByteView proto, Tensor& tensor);

}  // namespace forge::rt
