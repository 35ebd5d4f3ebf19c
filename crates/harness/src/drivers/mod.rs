//! Commands for MIOpenDriver, IREE Turbine's BOO driver, `rocblas-bench` and `hipblaslt-bench`.
//!
//! A [`Loader`] has an [`Interpreter`] turn the lines of files into entries, and a [`Workload`]
//! counts the distinct problems among them. A [`Lineup`] says which programs run those, and gives
//! the harness, [`Drivers`].

pub mod boo;
mod by_hand;
mod clients;
mod harness;
mod lineup;
mod listing;
mod loader;
pub mod miopen;
mod names;
mod output;
mod workload;

pub use by_hand::command_for;
pub use harness::Drivers;
pub use lineup::{Lineup, LineupError, guess_dialect};
pub use loader::{Census, Loader, Remark};
pub use output::GPU_TIME;
pub use workload::{Entry, Interpreter, LineError, Target, Workload};
