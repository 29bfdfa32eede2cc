#pragma once

#include "runtime/executor.h"

namespace forge::rt {

// What a session holds for each model that it has selected. Its outputs follow it in memory, so it
// is aligned for their dims on 32-bit targets too.
struct alignas(int64_t) LoadedModel {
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

static_assert(sizeof(LoadedModel) % alignof(LoadedModel::Output) == 0);

}  // namespace forge::rt
