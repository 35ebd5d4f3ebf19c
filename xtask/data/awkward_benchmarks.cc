// Benchmarks that are hard on a harness. They set their own times, so no clock decides a verdict.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#ifdef CHANGED
constexpr bool kChanged = true;
#else
constexpr bool kChanged = false;
#endif

static void Take(benchmark::State& state, double seconds) {
  for (auto _ : state) state.SetIterationTime(seconds);
  state.counters["zero"] = 0;  // Its coefficient of variation is written as a bare NaN.
}

static auto* Add(const char* name, void (*body)(benchmark::State&)) {
  return benchmark::RegisterBenchmark(name, body)->UseManualTime();
}

int main(int argc, char** argv) {
  std::puts("a banner of the program's own");
  std::printf("a line that differs each time: %d\n", getpid());
  auto steady = [](benchmark::State& state) { Take(state, 1); };
  Add("f<a*>(b)[1]{2}|$^\\", steady)->Iterations(2);
  Add("repeated", steady)->Iterations(2)->Repetitions(3)->ReportAggregatesOnly();
  Add("f32_rdsum/avx2", steady)->Iterations(2);
  Add("twin", steady)->Iterations(2);
  Add("twin", [](benchmark::State& state) { Take(state, kChanged ? 1.2 : 1); })->Iterations(2);
  Add("crashes", [](benchmark::State& state) {
    if (kChanged) std::abort();
    Take(state, 1);
  })->Iterations(2);
  Add("missing_isa", [](benchmark::State& state) { state.SkipWithError("no such ISA"); });
  // The library crashes where all that is chosen of such a family skips.
  Add("fitted", [](benchmark::State& state) {
    if (state.range(0) == 2) return state.SkipWithError("size unsupported");
    Take(state, 1);
    state.SetComplexityN(state.range(0));
  })->Arg(1)->Arg(2)->Iterations(2)->Complexity();
  // Before 1.9, its time is divided by its threads.
  Add("threaded", steady)->Iterations(2)->Threads(4);
  // Its first call is as slow as a compiler, and it gets slower in its others.
  Add("lazy", [](benchmark::State& state) {
    static int calls = 0;
    for (auto _ : state) state.SetIterationTime(calls++ == 0 ? 9 : kChanged ? 3e-4 : 1e-4);
  });
  // The library's own minimum of 0.5 s would need 500 iterations of this.
  Add("excluded", [](benchmark::State& state) {
    Take(state, 0.001);
    if (state.iterations() > 100) std::abort();
  });
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  std::printf("and one at the end: %d\n", getpid());
}
