#![doc = include_str!("../README.md")]
// What the tools share is partly unused in a build that has only some of them.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused_imports))]

#[cfg(feature = "blas")]
mod blas;
#[cfg(feature = "command")]
pub mod command;
#[cfg(feature = "criterion")]
mod criterion;
#[cfg(feature = "drivers")]
pub mod drivers;
#[cfg(feature = "google-benchmark")]
pub mod google_benchmark;
#[cfg(feature = "hyperfine")]
mod hyperfine;
#[cfg(feature = "lnt")]
pub mod lnt;
#[cfg(feature = "mbr")]
pub mod mbr;
#[cfg(feature = "pytest-benchmark")]
mod pytest_benchmark;
#[cfg(feature = "csv")]
mod records;
#[cfg(feature = "rocsparse")]
pub mod rocsparse;

mod advice;
pub mod command_line;
pub mod framework;
mod grouping;
mod path_name;
mod read;
mod registry;
mod saved;
mod tool;

pub use advice::in_turns;
pub use grouping::group;
pub use read::{describe, read, read_measurements};
pub use registry::runnables;
pub use saved::{EXPORT, Parsed};
pub use tool::Runnable;
