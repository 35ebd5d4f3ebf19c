#![doc = include_str!("../README.md")]

mod blind_spots;
mod cache;
mod checkout;
pub mod config;
mod error;
mod git;
mod recipe;
mod repository;
pub mod search;
mod source;

pub use benchforge_exec::Cancel;
pub use cache::{Built, Cache, Event};
pub use error::Error;
pub use recipe::Recipe;
pub use repository::{Commit, Repository};
pub use source::Source;
