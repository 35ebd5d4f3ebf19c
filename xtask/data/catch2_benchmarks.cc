#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>

static void spin(int turns) {
  for (volatile int turn = 0; turn < turns; turn = turn + 1) {
  }
}

TEST_CASE("loops") {
  BENCHMARK("short") { spin(100); };
  BENCHMARK("a name so long that the console would wrap it onto a second line") { spin(100000); };
}
