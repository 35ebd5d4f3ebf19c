// A chain of STEPS multiplications. It notes how long it ran in the file that RUN_LOG names.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(void) {
  double start = now();
  unsigned long state = 1;
  for (long step = 0; step < STEPS; step++) {
    state = state * 6364136223846793005ul + 1;
    __asm__ volatile("" : "+r"(state));
  }
  FILE* log = fopen(getenv("RUN_LOG"), "a");
  return fprintf(log, "%f\n", now() - start) < 0;
}
