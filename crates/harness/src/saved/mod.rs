//! What the readers of other tools' files share. Times are converted to seconds.

pub(crate) mod json;
mod parsed;
mod repair;

pub use parsed::Parsed;
pub(crate) use parsed::{CaseNames, Format};
