#pragma once

#include "runtime/executor.h"

namespace forge::rt {

// What a session holds for each model that it has selected.
struct LoadedModel {
  struct Output {
    Tensor tensor;  // a reference of its own, as the value may be an input
    int64_t dims[kMaxRank];
  };

  explicit LoadedModel(Resources& resources) : executor(resources) {}

  Executor executor;
  Buffer* storage = nullptr;  // holds this object and the two arrays below
  Output* outputs = nullptr;  // in the Program's order
  // For each of the API's inputs, and then for each of its outputs, the place in the Program.
  uint32_t* order = nullptr;
  // What the library's header declares, if an update's outputs must keep to that.
  const PortRecord* declared_outputs = nullptr;
  Buffer* arena = nullptr;  // while another model is selected
  LoadedModel* next = nullptr;
  bool planned = false;
  bool has_outputs = false;
};

}  // namespace forge::rt
