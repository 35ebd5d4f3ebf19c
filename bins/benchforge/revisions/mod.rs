//! What `check` and `bisect` share: their settings, and how they begin and end.

mod keys;
mod session;
mod settings;

pub use session::{cause, results_folder, run};
pub use settings::{Settings, Typed};
