//! The crate through its public interface.

mod noise;
mod pairing;
mod ranking;
mod statistics;
mod stopping;
mod support;
mod verdicts;
