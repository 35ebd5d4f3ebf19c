#![doc = include_str!("../README.md")]

mod bisect;
mod blind_spots;
mod cache;
mod checkout;
pub mod config;
mod error;
mod event;
mod git;
mod notebook;
mod own_code;
mod project;
mod recipe;
mod repository;
pub mod search;
mod sides;
mod source;

pub use benchforge_exec::Cancel;
pub use bisect::{Bisect, Plan};
pub use cache::{Built, Cache};
pub use error::{Cause, Error};
pub use event::Event;
pub use own_code::require_own_code;
pub use project::{Benchmark, Project};
pub use recipe::Recipe;
pub use repository::{Commit, Repository};
pub use source::Source;
