/* Prints the GFLOP/s of one core on independent multiply-adds, and its instruction set. */
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
#define NAME "AVX-512"
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define NAME "AVX2"
#define VECTOR_BYTES 32
#elif defined(__ARM_NEON)
#define NAME "NEON"
#define VECTOR_BYTES 16
#else
#define NAME "SSE2"
#define VECTOR_BYTES 16
#endif

typedef float Vector __attribute__((vector_size(VECTOR_BYTES)));

/* Enough sums to hide the latency, and few enough for 16 registers. */
enum { SUMS = 12, STEPS = 1000000, TRIALS = 500 };

static volatile Vector opaque;

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

static double trial(void) {
  const double start = seconds();
  const Vector factor = opaque, term = opaque;
  Vector sums[SUMS];
#pragma GCC unroll SUMS
  for (int i = 0; i < SUMS; ++i) sums[i] = opaque;
  for (int step = 0; step < STEPS; ++step) {
#pragma GCC unroll SUMS
    for (int i = 0; i < SUMS; ++i) sums[i] = sums[i] * factor + term;
  }
#pragma GCC unroll SUMS
  for (int i = 0; i < SUMS; ++i) opaque = sums[i];
  return 2e-9 * STEPS * SUMS * (VECTOR_BYTES / sizeof(float)) / (seconds() - start);
}

int main(void) {
  double best = 0;
  for (int i = 0; i < TRIALS; ++i) {
    const double gflops = trial();
    if (gflops > best) best = gflops;
  }
  printf("%f %s\n", best, NAME);
  return 0;
}
