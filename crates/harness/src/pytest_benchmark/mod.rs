//! Tests that use the `benchmark` fixture of pytest-benchmark.

mod harness;
mod saved;

use benchforge_exec::Runner;
use benchforge_results::Variant;
use benchforge_sweep::Harness;

use crate::framework::suite::{Framework, Suite};
use crate::framework::{Error, Settings};
use crate::tool::{Runnable, Tool};

pub(crate) const TOOL: Tool = Tool {
    name: harness::Pytest::NAME,
    run: Some(Runnable {
        about: "A pytest command: each test that uses the `benchmark` fixture is a case",
        list: |variants, settings, runner| Ok(Box::new(list(variants, settings, runner)?)),
    }),
    json: &[saved::FORMAT],
    describe: |ids, _, take| ids.iter().for_each(|id| take(saved::describe(id))),
    in_turns: "benchforge run --harness pytest-benchmark BASE_COMMAND NEW_COMMAND",
    ..Tool::PLAIN
};

/// Asks each variant for its cases. A variant is a command that runs pytest.
pub fn list(
    variants: Vec<Variant>,
    settings: &Settings,
    runner: &mut Runner,
) -> Result<impl Harness + use<>, Error> {
    Suite::<harness::Pytest>::list(variants, settings, runner)
}
