/* subtract PROGRAM ANY_INTERFACE loads an update of `difference = a - b` from its file and from
 * memory, and prints each one's result for a = 7 8 and b = 3 3, or why there is none. */
#include <stdio.h>
#include <stdlib.h>

#include "calc.h"

static char reason[256];

static calc_status set(calc_session* session, int32_t index, float first, float second) {
  const int64_t dims[] = {2};
  const float values[] = {first, second};
  const calc_tensor tensor = {.dtype = CALC_FLOAT32, .rank = 1, .dims = dims, .data = values};
  return calc_set_input(session, index, &tensor);
}

static void print_result(calc_status status, calc_session* session) {
  calc_tensor result = {0};
  if (status == CALC_OK) status = set(session, CALC_INPUT_A, 7, 8);
  if (status == CALC_OK) status = set(session, CALC_INPUT_B, 3, 3);
  if (status == CALC_OK) status = calc_run(session);
  if (status == CALC_OK) status = calc_get_output(session, CALC_OUTPUT_DIFFERENCE, &result);
  if (status == CALC_OK) {
    printf("%g %g\n", ((const float*)result.data)[0], ((const float*)result.data)[1]);
  } else {
    printf("%s: %s\n", calc_status_text(status), session ? calc_error(session) : reason);
  }
  calc_destroy(session);
}

int main(int argc, char** argv) {
  static char bytes[1 << 16];
  FILE* file = argc == 3 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL) return 2;
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  const calc_options options = {
      .error = reason, .error_bytes = sizeof reason, .any_interface = atoi(argv[2])};

  calc_session* session;
  calc_status status = calc_create_from_file(argv[1], &options, &session);
  print_result(status, session);
  status = calc_create_from_memory(bytes, size, &options, &session);
  print_result(status, session);
  return fclose(file);
}
