/* Prints the return addresses on the stack while the library allocates, as a crash reporter finds
 * them: by the chain of frame pointers alone. */
#include <stdio.h>
#include <stdlib.h>

#include "mean.h"

struct frame {
  const struct frame* caller;
  const char* return_address;
};

static const struct frame* outermost;
static int is_running;

static void* allocate(void* context, size_t bytes) {
  (void)context;
  const struct frame* frame = __builtin_frame_address(0);
  for (; is_running && frame < outermost && frame->caller > frame; frame = frame->caller) {
    printf("%p\n", (const void*)(frame->return_address - 1));
  }
  is_running = 0;
  return malloc(bytes);
}

static void deallocate(void* context, void* memory, size_t bytes) {
  (void)context;
  (void)bytes;
  free(memory);
}

int main(void) {
  const float values[12] = {0};
  const int64_t dims[] = {4, 3};
  const mean_tensor x = {.dtype = MEAN_FLOAT32, .rank = 2, .dims = dims, .data = values};
  const mean_options options = {.allocate = allocate, .deallocate = deallocate};
  mean_session* session = NULL;
  outermost = __builtin_frame_address(0);
  if (mean_create(&options, &session) != MEAN_OK) return 1;
  if (mean_set_input(session, 0, &x) != MEAN_OK) return 1;
  is_running = 1;
  const mean_status status = mean_run(session);
  mean_destroy(session);
  return status != MEAN_OK;
}
