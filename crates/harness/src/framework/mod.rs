//! What the harnesses of benchmark frameworks share: programs that list their cases and time them.

mod choice;
pub(crate) mod counters;
pub(crate) mod ladder;
pub(crate) mod listed;
pub(crate) mod load;
mod settings;
pub(crate) mod suite;

pub use choice::{Choice, Undirected};
pub use settings::{Error, Settings};
