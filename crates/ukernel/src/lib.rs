#![cfg_attr(feature = "generate", doc = include_str!("../README.md"))]
#![cfg_attr(
    not(feature = "generate"),
    doc = "Micro-kernel names: start at [`Kernel::parse`]."
)]

mod error;
#[cfg(feature = "generate")]
mod generate;
mod isa;
mod kernel;
mod name;
mod source;
mod spelling;
mod target;
mod tile;

pub use error::{Error, NameError, Problem, ProblemKind};
#[cfg(feature = "generate")]
pub use generate::{Check, Family, Generated, Job, Manifest, Output, Stale};
pub use isa::{Isa, IsaTable};
pub use kernel::Kernel;
pub use name::Name;
pub use target::{Target, Unroll};
pub use tile::Tile;
