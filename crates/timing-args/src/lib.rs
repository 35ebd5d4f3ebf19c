#![doc = include_str!("../README.md")]

mod flags;
mod policy;
mod value;

pub use flags::{Error, Flags};
pub use policy::{MAX_CALIBRATED_ITERATIONS, Policy};
pub use value::{InvalidValue, parse_iterations, parse_seconds, parse_switch};
