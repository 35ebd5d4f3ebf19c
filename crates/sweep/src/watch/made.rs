//! What untimed steps make, such as a build or a fresh input, which may change during a run.
//!
//! Steps are not traced: a build may be done by a daemon, and `sudo` gains no rights under a trace.
//! A file is a step's if it changed while the step ran.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// The clock that stamps files lags by up to this.
pub(crate) const TICK: Duration = Duration::from_millis(10);

/// A step that is under way, with its start unless it is only repeated.
pub(crate) struct Running(Option<SystemTime>);

#[derive(Default)]
pub(super) struct Made {
    /// By the path under which they were opened.
    pub paths: HashSet<PathBuf>,
    /// How many steps are running, on all GPUs.
    pub running: usize,
    times: Vec<RangeInclusive<SystemTime>>,
}

impl Made {
    /// Whether a file that no job has used so far is a step's.
    pub(super) fn claims(&mut self, path: &Path) -> bool {
        let is_new = |time| self.times.iter().rev().any(|step| step.contains(&time));
        if !self.times.is_empty()
            && (path.metadata().and_then(|it| it.modified())).is_ok_and(is_new)
        {
            self.paths.insert(path.into());
        }
        self.paths.contains(path)
    }

    pub(super) fn begin(&mut self, is_first: bool) -> Running {
        self.running += 1;
        Running(is_first.then(SystemTime::now))
    }

    /// Returns whether the step may have changed files that no earlier one did.
    pub(super) fn end(&mut self, Running(started): Running) -> bool {
        self.running -= 1;
        (self.times).extend(started.map(|started| started - TICK..=SystemTime::now()));
        started.is_some()
    }
}
