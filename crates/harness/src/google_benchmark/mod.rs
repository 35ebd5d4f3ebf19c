//! Programs built on Google Benchmark, from version 1.7 on.

mod counters;
mod filter;
mod harness;
mod hints;
mod list;
mod load;
mod repetition;
mod run;
mod sampling;
pub mod saved;
mod tool;
mod ukernels;
mod unsupported;

pub use crate::framework::{Error, Settings};
pub use harness::GoogleBenchmark;
pub(crate) use tool::TOOL;
