// A benchmark with each kind of counter, on both clocks.
#include <benchmark/benchmark.h>

static void Copy(benchmark::State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
  using benchmark::Counter;
  state.SetBytesProcessed(4096 * state.iterations());
  state.SetItemsProcessed(512 * state.iterations());
  state.counters["work"] = Counter(3, Counter::kIsIterationInvariantRate);
  state.counters["per_item"] = Counter(512, Counter::kIsIterationInvariantRate | Counter::kInvert);
  state.counters["cpufreq"] = 2400;
  state.SetLabel("7");
}
BENCHMARK(Copy);
BENCHMARK(Copy)->UseRealTime();
BENCHMARK_MAIN();
