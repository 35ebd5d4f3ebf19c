//! From a spec, a template and an ISA table to generated files.

mod banner;
mod check;
mod context;
mod family;
mod generated;
mod job;
mod keys;
mod manifest;
mod orphans;
mod paths;
mod spec;
mod template;
mod yaml;

pub use check::{Check, Stale};
pub use family::Family;
pub use generated::{Generated, Output};
pub use job::Job;
pub use manifest::Manifest;
