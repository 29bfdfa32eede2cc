/* Classifies one handwritten digit. From the top of the checkout:
 *
 *   scripts/forge build --target host --graph examples/digits.pb
 *   cc examples/classify_digit.c -Iout/host/include out/host/lib/libdigits.a -lm -lpthread
 *   ./a.out
 */
#include <stdio.h>

#include "digits.h"

/* A held-out 3 from the data that train_digits.py credits. 16 is full ink. */
/* clang-format off */
static const float pixels[8][8] = {
    { 0,  0,  6, 14, 16, 16,  2,  0},
    { 0,  5, 16, 13, 11, 16,  0,  0},
    { 0,  0,  7,  2, 15, 12,  0,  0},
    { 0,  0,  0,  7, 16, 13,  1,  0},
    { 0,  0,  0,  0,  6, 15, 10,  0},
    { 0,  0,  0,  0,  0, 15,  9,  0},
    { 0,  0,  3, 11,  8, 16,  6,  0},
    { 0,  0,  7, 16, 16,  8,  0,  0},
};
/* clang-format on */

static digits_status classify(digits_session* session) {
  const int64_t dims[] = {1, 8, 8, 1};
  const digits_tensor image = {.dtype = DIGITS_FLOAT32, .rank = 4, .dims = dims, .data = pixels};
  digits_tensor output;
  digits_status status = digits_set_input(session, DIGITS_INPUT_IMAGE, &image);
  if (status == DIGITS_OK) status = digits_run(session);
  if (status == DIGITS_OK) status = digits_get_output(session, DIGITS_OUTPUT_SCORES, &output);
  if (status != DIGITS_OK) return status;

  const float* scores = output.data;
  int best = 0;
  for (int digit = 1; digit < 10; ++digit) {
    if (scores[digit] > scores[best]) best = digit;
  }
  printf("This is a %d (score %.3f).\n", best, scores[best]);
  return DIGITS_OK;
}

int main(void) {
  digits_session* session;
  digits_status status = digits_create(NULL, &session);
  if (status != DIGITS_OK) {
    fprintf(stderr, "%s\n", digits_status_text(status));
    return 1;
  }
  status = classify(session);
  if (status != DIGITS_OK) fprintf(stderr, "%s\n", digits_error(session));
  digits_destroy(session);
  return status != DIGITS_OK;
}
