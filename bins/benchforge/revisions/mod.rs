//! What `check` and `bisect` share: their settings, their builds, and the harness for those.

mod builds;
mod project;
mod session;
mod settings;
mod sides;

pub use builds::{Builds, Checkout};
pub use project::Typed;
pub use session::{Session, results_folder};
pub use sides::{Lacking, warn_if_unused};
