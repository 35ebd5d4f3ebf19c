//! Command-line code that the six benchforge binaries share.
//!
//! This is no stable interface. To build on benchforge, depend on the `benchforge-*` crates.

mod entry;
mod exit;
pub mod output;

pub use entry::main;
pub use exit::{Exit, UsageError};
