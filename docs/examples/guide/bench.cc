#include "harness.h"

int main(int, char** argv) {
  return harness::main(argv, {
    {"sum/simple/512", sum_simple, 512, true},
    {"sum/simple/4096", sum_simple, 4096, true},
    {"sum/paired/512", sum_paired, 512, true},
    {"sum/paired/4096", sum_paired, 4096, true},
    {"sum/unrolled/512", sum_unrolled, 512, true},
    {"sum/unrolled/4096", sum_unrolled, 4096, true},
  });
}
