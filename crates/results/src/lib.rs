#![doc = include_str!("../README.md")]

mod error;
mod header;
mod model;
mod replace;

pub use error::Error;
pub use header::{FORMAT_VERSION, Header, Machine, Program, Rounds, Shard, Variant};
pub use model::{Direction, Failure, Measurement, Metric, Origin, Outcome, Results, Value, median};
pub use replace::replace_file;
