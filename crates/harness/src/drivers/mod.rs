//! Commands for MIOpenDriver, IREE Turbine's BOO driver, `rocblas-bench` and `hipblaslt-bench`.
//!
//! An [`Interpreter`] turns lines into entries, a [`Workload`] counts the distinct problems among
//! them, and [`Drivers`] has a sweep time each.

pub mod boo;
mod by_hand;
mod clients;
mod harness;
pub mod miopen;
mod names;
mod output;
mod workload;

pub use by_hand::command_for;
pub use harness::{Drivers, guess_dialect};
pub use output::GPU_TIME;
pub use workload::{Entry, Interpreter, LineError, Target, Workload};
