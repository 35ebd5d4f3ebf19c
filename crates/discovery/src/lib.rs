#![doc = include_str!("../README.md")]

mod bindings;
mod config;
mod error;
mod files;
mod module;
mod nesting;
mod scan;
mod source;
mod survey;
mod value;

pub use config::{Config, Prefixes, Stats};
pub use error::{Error, ErrorKind};
pub use files::{Discovery, File, discover};
pub use module::{Certainty, Function, Hint, HintKind, Module};
pub use scan::scan;

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: usize = 16 << 20;
/// How deep brackets may nest. CPython has the same limit.
pub const MAX_BRACKETS: usize = 200;
/// How deep blocks may nest. CPython has the same limit.
pub const MAX_INDENTS: usize = 100;
/// How many operators one expression may chain, as in `a + b + c`.
pub const MAX_OPERATORS: usize = 5000;
