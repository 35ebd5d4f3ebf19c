//! Google Benchmark as a tool, and its names.

use super::hints::hint;
use super::{GoogleBenchmark, saved, ukernels};
use crate::path_name;
use crate::tool::{Runnable, Tool};

pub(crate) const TOOL: Tool = Tool {
    name: "google-benchmark",
    run: Some(Runnable {
        about: "A Google Benchmark program: each of its benchmarks is a case",
        list: |variants, settings, runner| {
            Ok(Box::new(GoogleBenchmark::list(variants, settings, runner)?))
        },
    }),
    json: saved::FORMATS,
    hint,
    describe: |names, part, take| {
        path_name::describe(names, part, is_setting, ukernels::family, take)
    },
    in_turns: "benchforge run --harness google-benchmark BASE_COMMAND NEW_COMMAND",
    ..Tool::PLAIN
};

/// What the library adds to a name to say how it was timed.
const CLOCKS: [&str; 3] = ["real_time", "manual_time", "process_time"];
const SETTINGS: [&str; 4] = ["min_time:", "min_warmup_time:", "iterations:", "repeats:"];

fn is_setting(part: &str) -> bool {
    CLOCKS.contains(&part) || SETTINGS.iter().any(|setting| part.starts_with(setting))
}
