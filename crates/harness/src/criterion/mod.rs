//! Programs built on Criterion.rs.

mod harness;
mod saved;

use benchforge_exec::Runner;
use benchforge_results::Variant;
use benchforge_sweep::Harness;

use crate::framework::suite::{Framework, Suite};
use crate::framework::{Error, Settings};
use crate::tool::{Runnable, Tool};

pub(crate) const TOOL: Tool = Tool {
    name: harness::Criterion::NAME,
    run: Some(Runnable {
        about: "A Criterion.rs program, or `cargo bench --bench NAME`: each of its benchmarks is a case",
        list: |variants, settings, runner| Ok(Box::new(list(variants, settings, runner)?)),
    }),
    tree: Some(saved::read),
    hint: saved::hint,
    in_turns: "benchforge run --harness criterion BASE_COMMAND NEW_COMMAND",
    ..Tool::PLAIN
};

/// Asks each variant for its cases. A variant is a benchmark program, or a `cargo bench` of one.
pub fn list(
    variants: Vec<Variant>,
    settings: &Settings,
    runner: &mut Runner,
) -> Result<impl Harness + use<>, Error> {
    Suite::<harness::Criterion>::list(variants, settings, runner)
}
