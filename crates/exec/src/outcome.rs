//! How a program ended and what it used.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use crate::{Captured, Files, Scheduling};

/// What came of running a [`Command`](crate::Command).
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// Its stdout, if that was captured.
    pub stdout: Captured,
    /// Its stderr, if that was captured.
    pub stderr: Captured,
    /// The time from its start to its end.
    pub wall_time: Duration,
    /// User and system time, with that of the children it waited for.
    pub cpu_time: Duration,
    /// The peak resident bytes of its largest process. Linux starts that count at the size of
    /// the parent, so a smaller program shows your size; see [`fork`](crate::Command::fork).
    pub peak_memory: u64,
    /// How often any of its threads, or those of children it waited for, had to give up a core.
    pub preemptions: u64,
    /// How its first thread shared the cores, where the system says.
    pub scheduling: Option<Scheduling>,
    /// The files that it and its descendants opened, if it was [traced](crate::Command::trace).
    /// That takes Linux 5.9, and is not possible for a program that gains rights, as `sudo` does.
    /// Of a job on a [`Remote`](crate::Remote), they are the files here that it was given.
    pub files: Option<Files>,
    /// Set if it ran on a [`Remote`](crate::Remote), where only its wall time is known. A time below
    /// this is too short for the clock there.
    pub far_clock_limit: Option<Duration>,
}

impl Outcome {
    /// The CPU time of its other threads and of its children.
    pub fn helpers_time(&self) -> Duration {
        (self.scheduling).map_or(Duration::ZERO, |it| {
            self.cpu_time.saturating_sub(it.running)
        })
    }

    /// The part of the wall time that is known to have gone to other programs on a busy machine.
    ///
    /// Its own helpers may have held the core too, so their time is not counted as such.
    pub fn time_lost(&self) -> Duration {
        self.scheduling.map_or(Duration::ZERO, |it| {
            let lost = it.waiting.saturating_sub(self.helpers_time()) + it.lag;
            lost.min(self.wall_time.saturating_sub(it.running))
        })
    }
}

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It exited with this code.
    Exited(i32),
    /// It died of this signal, which we did not send.
    Signaled(i32),
    /// We ended it after this long.
    TimedOut(Duration),
    /// We ended it, or never began it, because of a [`Cancel`](crate::Cancel).
    Cancelled,
}

impl Status {
    /// Whether it exited with code 0.
    pub fn is_success(self) -> bool {
        self == Self::Exited(0)
    }

    /// Whether it died of a fault of its own, also as a shell passes that on.
    pub fn is_crash(self) -> bool {
        let faults = [
            libc::SIGABRT,
            libc::SIGBUS,
            libc::SIGFPE,
            libc::SIGILL,
            libc::SIGSEGV,
        ];
        let is_cause =
            |&signal| self == Self::Signaled(signal) || self == Self::Exited(128 + signal);
        faults.iter().any(is_cause)
    }
}

impl Default for Status {
    fn default() -> Self {
        Self::Exited(0)
    }
}

impl From<ExitStatus> for Status {
    fn from(status: ExitStatus) -> Self {
        match status.signal() {
            Some(signal) => Self::Signaled(signal),
            None => Self::Exited(status.code().unwrap_or(-1)),
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Signaled(signal) => write!(f, "killed by {}", ExitStatus::from_raw(signal)),
            Self::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_secs_f64()),
            Self::Cancelled => f.write_str("cancelled"),
        }
    }
}
