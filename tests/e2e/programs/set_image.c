/* set_image MODEL FRAME INPUT FORMAT WIDTH HEIGHT ROTATION ROW_BYTES YUV THREADS writes the input
 * that a frame becomes. The frame ends where a page that may not be read begins. */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "eyes.h"

enum { ROOM = 1 << 20 };

int main(int argc, char** argv) {
  char* room = mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (argc != 11 || mprotect(room + ROOM, ROOM, PROT_NONE) != 0) return 2;
  const size_t size = fread(room, 1, ROOM, fopen(argv[2], "rb"));

  eyes_image image = {0};
  image.data = memmove(room + ROOM - size, room, size);
  image.format = atoi(argv[4]);
  image.width = atoi(argv[5]);
  image.height = atoi(argv[6]);
  image.rotation = atoi(argv[7]);
  image.row_bytes = (size_t)atoll(argv[8]);
  image.yuv = atoi(argv[9]);
  eyes_options options = {0};
  options.model = argv[1];
  options.threads = atoi(argv[10]);

  eyes_session* session;
  eyes_tensor input;
  if (eyes_create(&options, &session) || eyes_set_image(session, 0, &image) || eyes_run(session) ||
      eyes_get_output(session, 0, &input)) {
    fprintf(stderr, "%s\n", eyes_error(session));
    return 1;
  }
  return fwrite(input.data, 1, input.bytes, fopen(argv[3], "wb")) == input.bytes ? 0 : 2;
}
