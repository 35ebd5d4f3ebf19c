//! Running one check, and counting how it went.

use std::cell::Cell;
use std::time::Instant;

use anyhow::Result;

use crate::workspace::{Binaries, Material};

/// What checks work with, and their tally.
pub struct Suite<'a> {
    pub binaries: Binaries,
    pub material: &'a Material,
    /// If given, only the checks whose names hold this text are run.
    pub(super) only: Option<&'a str>,
    pub(super) passed: Cell<usize>,
    pub(super) failed: Cell<usize>,
}

impl Suite<'_> {
    /// Runs one check, which says on success what it saw, such as "13 specs match".
    pub fn check(&self, name: &str, check: impl FnOnce(&Self) -> Result<String>) {
        if self.only.is_some_and(|text| !name.contains(text)) {
            return;
        }
        let start = Instant::now();
        match check(self) {
            Ok(seen) => {
                println!(
                    "ok      {name}: {seen} ({:.1} s)",
                    start.elapsed().as_secs_f64()
                );
                self.passed.update(|count| count + 1);
            }
            Err(error) => {
                println!("FAILED  {name}: {error:#}");
                self.failed.update(|count| count + 1);
            }
        }
    }
}
