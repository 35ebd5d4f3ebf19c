//! Tests that use the `benchmark` fixture of pytest-benchmark.

mod harness;
mod saved;

use crate::framework::suite::{Framework, Suite};
use crate::tool::{Runnable, Tool};
use harness::Pytest;

pub(crate) const TOOL: Tool = Tool {
    name: Pytest::NAME,
    run: Some(Runnable {
        about: "A pytest command: each test that uses the `benchmark` fixture is a case",
        list: |variants, settings, runner| {
            Ok(Box::new(Suite::<Pytest>::list(variants, settings, runner)?))
        },
    }),
    json: &[saved::FORMAT],
    describe: |ids, _, take| ids.iter().for_each(|id| take(saved::describe(id))),
    in_turns: "benchforge run --harness pytest-benchmark BASE_COMMAND NEW_COMMAND",
    ..Tool::PLAIN
};
