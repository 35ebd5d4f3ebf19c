//! The crate through its public interface.

mod odd_results;
mod text;
