//! The crate through its public interface.

mod nan;
mod noise;
mod pairing;
mod ranking;
mod statistics;
mod stopping;
mod support;
mod verdicts;
