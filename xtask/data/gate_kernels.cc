// Real kernels for measuring the gate's error rates. WORK scales their work, and SLOW_CHANCE is the
// chance that a process does three times as much. `plain` runs one for about 40 ms and ends, and
// `neighbour` works and sleeps in bursts for as long as its parent lives.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

using benchmark::DoNotOptimize;
using benchmark::State;
using std::chrono::milliseconds;

static double work = 1;

static double Setting(const char* name, double otherwise) {
  const char* text = std::getenv(name);
  return text ? std::atof(text) : otherwise;
}

static long Scaled(long count) { return static_cast<long>(count * work + 0.5); }

// About 1.5 ns a step.
static uint64_t Mix(long steps, uint64_t x = 1) {
  DoNotOptimize(x);
  for (long step = 0; step < steps; ++step) x = (x ^ x >> 29) * 0x9e3779b97f4a7c15u + 1;
  DoNotOptimize(x);
  return x;
}

static void Hash(State& state) {
  uint64_t x = 1;
  for (auto _ : state) x = Mix(Scaled(state.range(0)), x);
}

static void Dot(State& state) {
  std::vector<float> a(Scaled(2000), 1.5f), b(a);
  for (auto _ : state) {
    float sum = 0;
    for (size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    DoNotOptimize(sum);
  }
}

static void Chase(State& state) {
  std::vector<uint32_t> next(4096);
  for (size_t i = 0; i < next.size(); ++i) next[i] = (i * 1237 + 71) % next.size();
  const long steps = Scaled(5000);
  uint32_t at = 0;
  for (auto _ : state) {
    for (long step = 0; step < steps; ++step) at = next[at];
    DoNotOptimize(at);
  }
}

static void Gemv(State& state) {
  const long rows = Scaled(100), columns = 64;
  std::vector<double> matrix(rows * columns, 0.5), x(columns, 2), y(rows);
  for (auto _ : state) {
    for (long row = 0; row < rows; ++row) {
      double sum = 0;
      for (long i = 0; i < columns; ++i) sum += matrix[row * columns + i] * x[i];
      y[row] = sum;
    }
    benchmark::ClobberMemory();
  }
}

static void Divide(State& state) {
  const long steps = Scaled(3000);
  double x = 3;
  for (auto _ : state) {
    for (long step = 0; step < steps; ++step) x = 7 / x + 1;
    DoNotOptimize(x);
  }
}

// The output is untouched memory, so the first iteration of each sample pays for its pages.
static void Stream(State& state) {
  const size_t count = state.range(0) / 2 / sizeof(float);
  std::vector<float> in(count, 1);
  std::unique_ptr<float[]> out(new float[count]);
  for (auto _ : state) {
    std::transform(in.begin(), in.end(), out.get(), [](float x) { return 2 * x; });
    DoNotOptimize(out[0]);
    benchmark::ClobberMemory();
  }
}

// A pool of two threads: the caller and one worker each do half.
static void Pool(State& state) {
  std::mutex mutex;
  std::condition_variable changed;
  enum { kIdle, kBusy, kStop } turn = kIdle;
  auto set = [&](auto to) {
    std::lock_guard lock(mutex);
    turn = to;
    changed.notify_all();
  };
  auto await = [&](auto is_ready) {
    std::unique_lock lock(mutex);
    changed.wait(lock, is_ready);
    return turn;
  };
  const long steps = Scaled(100000);
  std::thread worker([&] {
    while (await([&] { return turn != kIdle; }) == kBusy) Mix(steps), set(kIdle);
  });
  for (auto _ : state) set(kBusy), Mix(steps), await([&] { return turn == kIdle; });
  set(kStop);
  worker.join();
}

// Where WORK is above 1, these do the same work, but stop for 3 ms in every 500th call.
template <bool kSleeps>
static void Stall(State& state) {
  static long calls = 0;
  for (auto _ : state) {
    Mix(10000);
    if (work > 1 && ++calls % 500 == 0) {
      if (kSleeps) std::this_thread::sleep_for(milliseconds(3));
      else Mix(2000000);
    }
  }
}

// An operator that packs its weights in its first call, and is made afresh for each sample.
static void Packing(State& state) {
  bool is_packed = false;
  for (auto _ : state) {
    if (!std::exchange(is_packed, true)) Mix(2000000);
    Mix(Scaled(20000));
  }
}

BENCHMARK(Hash)->Name("kernel/hash")->Arg(500)->Arg(100000)->UseRealTime();
BENCHMARK(Dot)->Name("kernel/dot")->UseRealTime();
BENCHMARK(Chase)->Name("kernel/chase")->UseRealTime();
BENCHMARK(Gemv)->Name("kernel/gemv")->UseRealTime();
BENCHMARK(Divide)->Name("kernel/divide")->UseRealTime();
BENCHMARK(Hash)->Name("range/hash")->Arg(36)->Arg(36000)->Arg(3600000)->Arg(36000000)->UseRealTime();
BENCHMARK(Stream)->Name("range/stream")->RangeMultiplier(8)->Range(16 << 10, 64 << 20)->UseRealTime();
BENCHMARK(Pool)->Name("pool")->UseRealTime();
BENCHMARK(Stall<false>)->Name("hidden/stall");
BENCHMARK(Stall<true>)->Name("hidden/sleep");
BENCHMARK(Packing)->Name("packing");

int main(int argc, char** argv) {
  std::mt19937 random(std::random_device{}());
  const bool is_slow = std::bernoulli_distribution(Setting("SLOW_CHANCE", 0))(random);
  work = Setting("WORK", 1) * (is_slow ? 3 : 1);
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "plain") return Mix(Scaled(28000000)) == 0;
  if (mode == "neighbour") {
    for (const pid_t parent = getppid(); getppid() == parent;) {
      std::vector<char> memory(4 << 20, 1);
      const auto end = std::chrono::steady_clock::now() + milliseconds(5 + random() % 100);
      while (std::chrono::steady_clock::now() < end) {
        std::rotate(memory.begin(), memory.begin() + 4097, memory.end());
      }
      std::this_thread::sleep_for(milliseconds(5 + random() % 60));
    }
    return 0;
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
