/* Runs a library named "model" on zeros, and marks its second run for block_counter.c. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "model.h"

enum { MAX_RANK = 8, WIDEST_ELEMENT = 8 };

static model_session* session;

static void check(model_status status) {
  if (status == MODEL_OK) return;
  fprintf(stderr, "%s\n", model_error(session));
  exit(EXIT_FAILURE);
}

/* A free dimension gets the size 1. */
static void set_zeros(int32_t index) {
  model_tensor_info info;
  check(model_input_info(session, index, &info));
  int64_t dims[MAX_RANK];
  size_t count = 1;
  for (int32_t axis = 0; axis < info.rank; ++axis) {
    dims[axis] = info.dims[axis] < 0 ? 1 : info.dims[axis];
    count *= dims[axis];
  }
  void* zeros = calloc(count, WIDEST_ELEMENT);
  check(model_set_input(session, index, &(model_tensor){info.dtype, info.rank, dims, zeros, 0}));
  free(zeros);
}

int main(void) {
  check(model_create(NULL, &session));
  for (int32_t index = 0; index < model_input_count(session); ++index) set_zeros(index);
  check(model_run(session));
  getpgid(0);
  const model_status status = model_run(session);
  getpgid(0);
  check(status);
}
