//! Programs built on Criterion.rs.

mod harness;
mod saved;

use crate::framework::suite::{Framework, Suite};
use crate::tool::{Runnable, Tool};
use harness::Criterion;

pub(crate) const TOOL: Tool = Tool {
    name: Criterion::NAME,
    run: Some(Runnable {
        about: "A Criterion.rs program, or `cargo bench --bench NAME`: each of its benchmarks is a case",
        list: |variants, settings, runner| {
            Ok(Box::new(Suite::<Criterion>::list(
                variants, settings, runner,
            )?))
        },
    }),
    tree: Some(saved::read),
    hint: saved::hint,
    in_turns: "benchforge run --harness criterion BASE_COMMAND NEW_COMMAND",
    ..Tool::PLAIN
};
