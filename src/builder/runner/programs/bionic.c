/* The one import of an Android library that musl, which stands in for Bionic, does not have. */
#include <errno.h>

int* __errno(void) {
  return &errno;
}
