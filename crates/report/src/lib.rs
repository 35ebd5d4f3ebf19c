#![doc = include_str!("../README.md")]

mod csv;
mod table;

pub use csv::{Csv, Field};
pub use table::{Table, markdown_text, printable};
