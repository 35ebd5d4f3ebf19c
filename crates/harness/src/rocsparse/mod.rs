//! `rocsparse-bench`: the commands of case files, as they are or with their sweeps split into jobs.

mod files;
mod harness;
mod job_file;
mod merge;
mod names;
mod saved;

pub use files::{Error, ResultFiles, check_outputs};
pub use harness::{MAX_Y_OPTIONS, Rocsparse};
pub use merge::Merged;

use crate::tool::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "rocsparse-bench",
    json: &[saved::FORMAT],
    describe: |all, _, take| all.iter().for_each(|it| take(names::describe(it))),
    in_turns: "rocsparse-bench-execute --baseline BASE_DIR -w NEW_DIR CASE.json",
    ..Tool::PLAIN
};
