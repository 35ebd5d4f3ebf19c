#![doc = include_str!("../README.md")]

pub mod command;
pub mod command_line;
pub mod drivers;
pub mod google_benchmark;
pub mod mbr;
pub mod rocsparse;
