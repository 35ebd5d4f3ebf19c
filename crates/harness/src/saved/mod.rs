//! What the readers of other tools' files share. Times are converted to seconds.

pub(crate) mod json;
mod parsed;
mod repair;

pub(crate) use parsed::{CaseNames, Format};
pub use parsed::{EXPORT, Parsed};
