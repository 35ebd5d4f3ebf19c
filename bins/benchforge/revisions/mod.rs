//! What `check` and `bisect` share: their settings, and how they begin and end.

mod project;
mod session;
mod settings;

pub use project::{Settings, Typed};
pub use session::{cause, results_folder, run, warn_if_unused};
