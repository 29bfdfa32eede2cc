/* Runs a model that adds 1 to two places of its state, which is its output. After each run, it
   prints whether that lies where it did before, and its values. */
#include <stdio.h>

#include "net.h"

int main(void) {
  net_session* session;
  if (net_create(NULL, &session) != NET_OK) return 1;
  const int64_t runs[][2] = {{0, 1}, {1, 2}, {0, 99}, {2, 2}};
  const int64_t dims[] = {2};
  const void* before = NULL;
  for (int run = 0; run < 4; ++run) {
    const net_tensor places = {.dtype = NET_INT64, .rank = 1, .dims = dims, .data = runs[run]};
    net_tensor state;
    if (net_set_input(session, 0, &places) != NET_OK) return 1;
    if (net_run(session) != NET_OK) {
      puts("failed");
      continue;
    }
    if (net_get_output(session, 0, &state) != NET_OK) return 1;
    printf("%s", state.data == before ? "same" : "new");
    for (int i = 0; i < state.dims[0]; ++i) printf(" %g", ((const float*)state.data)[i]);
    puts("");
    before = state.data;
  }
  net_destroy(session);
  return 0;
}
