//! Command-line code that the six benchforge binaries share.
//!
//! This is no stable interface. To build on benchforge, depend on the `benchforge-*` crates.

pub mod advice;
mod entry;
mod exit;
pub mod invocation;
pub mod output;
pub mod run;
pub mod verdict;

pub use entry::main;
pub use exit::{Exit, UsageError};
