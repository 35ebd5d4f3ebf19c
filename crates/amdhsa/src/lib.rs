#![doc = include_str!("../README.md")]

mod allow;
mod assembly;
#[cfg(feature = "built-code")]
mod built;
mod cause;
mod code_hash;
mod demangle;
mod diff;
mod ending;
mod error;
mod gather;
mod index;
mod inventory;
mod kernel;
mod lint;
mod list;
mod magic;
mod metadata;
mod occupancy;
mod options;
mod origin;
mod outcome;
#[cfg(feature = "packages")]
mod package;
mod parallel;
mod read;
mod saved;
mod summary;
mod target;
mod text;
mod triton;
mod triton_config;
mod walk;

pub use allow::AllowList;
pub use assembly::parse_integer;
pub use code_hash::CodeHash;
pub use demangle::demangle;
pub use diff::{Change, Diff, Figures, Matching, Rename, Status, Subject, diff, notable};
pub use error::Error;
pub use index::Index;
pub use inventory::{Form, Inventory, Unit};
pub use kernel::{Claims, Kernel};
pub use lint::{Finding, Rule, lint};
pub use list::{List, Listed, Selection, SortKey};
pub use occupancy::{Limit, Occupancy, Usage};
pub use options::{Launch, Options};
/// The type of [`Selection::name`].
pub use regex::Regex;
/// The type of [`Kernel::custom_config`].
pub use serde_json::Value as JsonValue;
pub use summary::{TargetSummary, summarize};
pub use target::{Processor, Target};
pub use triton_config::TritonConfig;
