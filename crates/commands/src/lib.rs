#![doc = include_str!("../README.md")]

pub mod case_file;
