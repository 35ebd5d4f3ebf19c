//! Finding the commits that made cases slower.
//!
//! Revisions are numbered from 0, the good one, along first parents. The search asks a [`Lab`] for
//! measurements, and has no other state or chance: given the same answers, it asks the same again.

mod evidence;
mod finding;
mod glance;
mod lab;
mod walk;

pub use benchforge_compare::statistics::Estimate;
pub use benchforge_results::Direction;
pub use finding::{Finding, Kind};
pub use lab::{Answer, Lab, Suspect, Trial, suspects};
pub use walk::search;
