#![doc = include_str!("../README.md")]

mod costs;
mod csv;
mod export;
mod html;
mod json;
mod number;
mod ranking;
mod records;
mod report;
mod summary;
mod table;
mod verdicts;

pub use anstyle::{AnsiColor, Style};
pub use csv::{Csv, Field};
pub use export::Export;
pub use json::JsonArray;
pub use number::{exact_percent, percent, quantity};
pub use records::{Records, Render};
pub use report::{Content, Report};
pub use table::{Table, markdown_text, printable};
