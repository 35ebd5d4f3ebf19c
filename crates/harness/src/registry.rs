//! The tools of this build.

use benchforge_results::Results;

use crate::tool::{Runnable, Tool};

/// The first tool that recognises a file reads it.
pub(crate) const TOOLS: &[Tool] = &[
    #[cfg(feature = "command")]
    crate::command::TOOL,
    #[cfg(feature = "criterion")]
    crate::criterion::TOOL,
    #[cfg(feature = "pytest-benchmark")]
    crate::pytest_benchmark::TOOL,
    #[cfg(feature = "csv")]
    crate::records::TOOL,
    #[cfg(feature = "google-benchmark")]
    crate::google_benchmark::TOOL,
    #[cfg(feature = "hyperfine")]
    crate::hyperfine::TOOL,
    #[cfg(feature = "rocsparse")]
    crate::rocsparse::TOOL,
    #[cfg(feature = "lnt")]
    crate::lnt::TOOL,
    #[cfg(feature = "mbr")]
    crate::mbr::TOOL,
    #[cfg(feature = "drivers")]
    crate::drivers::boo::TOOL,
    #[cfg(feature = "drivers")]
    crate::drivers::miopen::TOOL,
    #[cfg(feature = "blas")]
    crate::blas::TOOL,
];

/// The name of each framework whose programs this build can run, and how it runs them.
pub fn runnables() -> impl Iterator<Item = (&'static str, Runnable)> {
    TOOLS.iter().filter_map(|tool| Some((tool.name, tool.run?)))
}

/// The tool that measured some results.
pub(crate) fn tool_of(results: &Results) -> &'static Tool {
    let is_theirs = |tool: &&Tool| results.tool() == Some(tool.name);
    TOOLS.iter().find(is_theirs).unwrap_or(&Tool::PLAIN)
}
