/* Holds a session of each of two libraries at once, and prints what each gives for inputs of 1. */
#include <stdio.h>

#include "dense.h"
#include "digits.h"

int main(void) {
  float ones[64];
  for (int at = 0; at < 64; ++at) ones[at] = 1;
  const int64_t image_dims[] = {1, 8, 8, 1}, x_dims[] = {1, 3};
  const digits_tensor image = {DIGITS_FLOAT32, 4, image_dims, ones, 0};
  const dense_tensor x = {DENSE_FLOAT32, 2, x_dims, ones, 0};
  const digits_options digits_threads = {.threads = 2};
  const dense_options dense_threads = {.threads = 2};

  digits_session* digits;
  dense_session* dense;
  digits_tensor scores;
  dense_tensor y;
  if (digits_create(&digits_threads, &digits) || dense_create(&dense_threads, &dense) ||
      digits_set_input(digits, DIGITS_INPUT_IMAGE, &image) ||
      dense_set_input(dense, DENSE_INPUT_X, &x) || digits_run(digits) || dense_run(dense) ||
      digits_get_output(digits, DIGITS_OUTPUT_SCORES, &scores) ||
      dense_get_output(dense, DENSE_OUTPUT_Y, &y)) {
    return 1;
  }
  for (int at = 0; at < 10; ++at) printf("%g ", ((const float*)scores.data)[at]);
  for (int at = 0; at < 2; ++at) printf("%g ", ((const float*)y.data)[at]);
  digits_destroy(digits);
  dense_destroy(dense);
  return 0;
}
