//! Commands for MIOpenDriver and for IREE Turbine's BOO driver.

mod workload;

pub use workload::{Entry, Interpreter, LineError, Workload};
