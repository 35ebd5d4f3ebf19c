// A timer for sum kernels that needs no library. It takes the flags and writes the JSON of
// Google Benchmark, as far as `benchforge run --harness google-benchmark` needs them.
#pragma once

#include <regex.h>
#include <time.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "kernels.h"

namespace harness {

struct Case {
  const char* name;
  demo_f32_rsum_ukernel* kernel;
  size_t count;
  bool supported;
};

struct Options {
  bool list = false;
  const char* filter = ".";
  double min_seconds = 0.1;
  const char* out = nullptr;
};

struct Timing {
  long long iterations;
  double real_seconds, cpu_seconds;
};

[[noreturn]] inline void fail(const char* cause, const char* subject) {
  std::fprintf(stderr, "error: %s: %s\n", cause, subject);
  std::exit(1);
}

inline const char* after(const char* word, const char* prefix) {
  return std::strncmp(word, prefix, std::strlen(prefix)) ? nullptr : word + std::strlen(prefix);
}

inline Options parse(char** words) {
  Options options;
  for (const char* value; *words; words++) {
    if ((value = after(*words, "--benchmark_list_tests"))) {
      options.list = std::strcmp(value, "=false") != 0;
    } else if ((value = after(*words, "--benchmark_filter="))) {
      options.filter = *value && std::strcmp(value, "all") ? value : ".";
    } else if ((value = after(*words, "--benchmark_min_time="))) {
      char* unit;
      options.min_seconds = std::strtod(value, &unit);
      if (unit == value || (*unit && std::strcmp(unit, "s"))) fail("expected seconds", *words);
    } else if ((value = after(*words, "--benchmark_out="))) {
      options.out = value;
    } else if (!after(*words, "--benchmark_")) {
      fail("unknown flag", *words);
    }
  }
  return options;
}

// As in Google Benchmark, a filter that begins with `-` selects what does not match.
inline std::vector<Case> select(const std::vector<Case>& cases, const char* filter) {
  const bool negated = *filter == '-';
  regex_t regex;
  if (regcomp(&regex, filter + negated, REG_EXTENDED | REG_NOSUB)) fail("bad filter", filter);
  std::vector<Case> selected;
  for (const Case& one : cases) {
    if ((regexec(&regex, one.name, 0, nullptr, 0) == 0) != negated) selected.push_back(one);
  }
  regfree(&regex);
  if (selected.empty()) fail("no benchmark matches", filter);
  return selected;
}

inline double seconds(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

inline Timing measure(const Case& one, double min_seconds) {
  // Aligned, so that no run is slower only because its loads straddle cache lines.
  float* input = static_cast<float*>(std::aligned_alloc(64, (one.count / 16 + 1) * 64));
  // Small whole numbers add up exactly in any order.
  double expected = 0;
  for (size_t i = 0; i < one.count; i++) expected += input[i] = static_cast<int>(i % 7) - 3;
  if (one.kernel(input, one.count) != expected) fail("wrong sum", one.name);

  demo_f32_rsum_ukernel* volatile kernel = one.kernel;
  for (long long iterations = 1;;) {
    const double cpu_start = seconds(CLOCK_THREAD_CPUTIME_ID), start = seconds(CLOCK_MONOTONIC);
    for (long long i = 0; i < iterations; i++) kernel(input, one.count);
    const double real = seconds(CLOCK_MONOTONIC) - start;
    const double cpu = seconds(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
    if (cpu >= min_seconds) {
      std::free(input);
      return {iterations, real, cpu};
    }
    iterations = iterations * std::min(10.0, 1.1 * min_seconds / std::max(cpu, 1e-9)) + 1;
  }
}

inline void run(const Case& one, double min_seconds, FILE* json) {
  std::fprintf(json, R"({"name": "%s", "run_name": "%s", "run_type": "iteration", )", one.name, one.name);
  Timing timing{};
  double scale = 0;
  if (one.supported) {
    timing = measure(one, min_seconds);
    scale = 1e9 / timing.iterations;
    std::printf("%-36s %10.1f ns %10.1f ns %12lld\n", one.name, timing.real_seconds * scale,
                timing.cpu_seconds * scale, timing.iterations);
  } else {
    std::printf("%-36s skipped: this CPU lacks the ISA\n", one.name);
    std::fputs(R"("skipped": true, "skip_message": "this CPU lacks the ISA", )", json);
  }
  std::fprintf(json, R"("iterations": %lld, "real_time": %.9g, "cpu_time": %.9g, "time_unit": "ns"})",
               timing.iterations, timing.real_seconds * scale, timing.cpu_seconds * scale);
}

inline int main(char** argv, const std::vector<Case>& all) {
  const Options options = parse(argv + 1);
  const std::vector<Case> cases = select(all, options.filter);
  if (options.list) {
    for (const Case& one : cases) std::puts(one.name);
    return 0;
  }
  const char* out = options.out ? options.out : "/dev/null";
  FILE* json = std::fopen(out, "w");
  if (!json) fail("cannot write", out);
  std::printf("%-36s %13s %13s %12s\n", "Benchmark", "Time", "CPU", "Iterations");
  std::fputs(R"({"context": {}, "benchmarks": [)", json);
  for (const Case& one : cases) {
    std::fputs(&one == &cases.front() ? "\n  " : ",\n  ", json);
    run(one, options.min_seconds, json);
  }
  std::fputs("\n]}\n", json);
  if (std::fclose(json)) fail("cannot write", out);
  return 0;
}

}  // namespace harness
