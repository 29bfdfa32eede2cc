/* The imports of an Android library that musl, which stands in for Bionic, does not have. */
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

int* __errno(void) {
  return &errno;
}

void arc4random_buf(void* to, size_t bytes) {
  if (getrandom(to, bytes, 0) < 0) abort();
}
