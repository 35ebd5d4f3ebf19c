#![doc = include_str!("../README.md")]

mod stopping;

pub use stopping::{DEFAULT_THRESHOLD, Stopping, sequential};
