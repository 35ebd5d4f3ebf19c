//! Programs built on Google Benchmark, from version 1.7 on.

mod filter;
mod harness;
mod list;
mod load;
mod run;
mod sampling;
pub mod saved;
mod settings;
mod tool;
mod unsupported;

pub use harness::GoogleBenchmark;
pub use settings::{Error, Settings};
pub(crate) use tool::TOOL;
