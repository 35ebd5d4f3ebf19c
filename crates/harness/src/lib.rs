#![doc = include_str!("../README.md")]

pub mod command;
pub mod command_line;
pub mod drivers;
pub mod google_benchmark;
mod hyperfine;
mod lnt;
pub mod mbr;
mod read;
pub mod rocsparse;
pub mod saved;

pub use read::read;
