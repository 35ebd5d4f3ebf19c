//! From a spec, a template and an ISA table to generated files.

mod banner;
mod check;
mod context;
mod entry;
mod family;
mod generated;
mod item;
mod job;
mod keys;
mod limits;
mod manifest;
mod orphans;
mod paths;
mod pattern;
mod spec;
mod template;
mod yaml;

pub use check::{Check, Stale};
pub use family::Family;
pub use generated::{Generated, Output};
pub use job::Job;
pub use manifest::Manifest;
