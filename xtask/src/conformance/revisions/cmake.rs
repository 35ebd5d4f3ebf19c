//! A CMake project with real Google Benchmark, whose kernel is in a shared library.

use std::fs;

use anyhow::{Context, Result};

use crate::history::Files;
use crate::workspace::root;

const PROJECT: &str = "\
cmake_minimum_required(VERSION 3.16)
project(kernels CXX)
find_package(benchmark REQUIRED)
add_library(kernels SHARED kernels.cc)
add_executable(bench bench.cc)
target_link_libraries(bench kernels benchmark::benchmark_main)
";

/// It sets its own time, so that no clock decides a verdict.
const BENCHMARK: &str = "\
#include <benchmark/benchmark.h>
double seconds();
static void sum(benchmark::State& state) {
  for (auto _ : state) state.SetIterationTime(seconds());
}
static void copy(benchmark::State& state) {
  for (auto _ : state) state.SetIterationTime(1);
}
BENCHMARK(sum)->UseManualTime();
BENCHMARK(copy)->UseManualTime();
";

/// The project with the manual's `benchforge.toml`, and a kernel that takes this long.
pub fn project(seconds: &str) -> Result<Files> {
    Ok(vec![
        ("CMakeLists.txt".into(), PROJECT.into()),
        ("bench.cc".into(), BENCHMARK.into()),
        (
            "kernels.cc".into(),
            format!("double seconds() {{ return {seconds}; }}"),
        ),
        ("benchforge.toml".into(), documented("toml")?),
    ])
}

/// The manual's first block in this language.
pub fn documented(language: &str) -> Result<String> {
    let manual = fs::read_to_string(root().join("docs/revisions.md"))?;
    let block = manual.split(&format!("```{language}\n")).nth(1);
    let block = block.and_then(|rest| rest.split("```").next());
    Ok(block
        .with_context(|| format!("no {language} block"))?
        .into())
}
