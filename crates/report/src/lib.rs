#![doc = include_str!("../README.md")]

mod chart;
mod costs;
mod csv;
mod excerpt;
mod export;
mod finding;
mod html;
mod json;
mod logs;
mod names;
mod number;
mod ranking;
mod rankings;
mod records;
mod report;
mod screen;
mod summary;
mod table;
mod verdicts;

pub use anstyle::{AnsiColor, Style};
pub use chart::write_svg;
pub use csv::{Csv, Field};
pub use export::Export;
pub use json::JsonArray;
pub use logs::log_ends;
pub use number::{exact_percent, percent, quantity};
pub use rankings::Rankings;
pub use records::{Records, Render};
pub use report::{Content, Report};
pub use screen::Screen;
pub use table::{Table, markdown_text, printable};
