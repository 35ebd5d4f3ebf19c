//! What Linux's scheduler says about a process, which tells its own time from its neighbours'.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use rustix::process::Pid;

/// How a program's first thread shared the cores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scheduling {
    /// How long that thread ran.
    pub running: Duration,
    /// How long it was ready to run, but had no core.
    pub waiting: Duration,
    /// How long we had no core on which to notice the program's end.
    pub lag: Duration,
}

impl Scheduling {
    /// Reads the figures of a process that has ended, but is not yet reaped.
    pub(crate) fn of(pid: Pid, lag: &Lag) -> Option<Self> {
        let lag = lag.at_exit();
        let file = File::open(format!("/proc/{}/schedstat", pid.as_raw_pid())).ok()?;
        let [running, waiting, turns] = counters(&file)?;
        // A kernel without these statistics prints zeros.
        (turns > 0).then(|| Self {
            running: Duration::from_nanos(running),
            waiting: Duration::from_nanos(waiting),
            lag,
        })
    }
}

/// Our own thread's counters before the last wait for a program, and before the one before it.
pub(crate) struct Lag([[u64; 3]; 2]);

impl Lag {
    pub(crate) fn start() -> Self {
        Self([own_counters(); 2])
    }

    pub(crate) fn before_waiting(&mut self) {
        self.0 = [self.0[1], own_counters()];
    }

    fn at_exit(&self) -> Duration {
        let ([earlier, last], now) = (self.0, own_counters());
        // If the last wait did not sleep, the program had ended before it.
        let since = if now[2] == last[2] { earlier } else { last };
        Duration::from_nanos(now[1].saturating_sub(since[1]))
    }
}

fn own_counters() -> [u64; 3] {
    thread_local!(static FILE: Option<File> = File::open("/proc/thread-self/schedstat").ok());
    FILE.with(|file| file.as_ref().and_then(counters).unwrap_or_default())
}

/// Nanoseconds on a core, nanoseconds in its queue, and turns on it.
fn counters(file: &File) -> Option<[u64; 3]> {
    let mut text = [0; 64];
    let length = file.read_at(&mut text, 0).ok()?;
    let mut words = str::from_utf8(&text[..length]).ok()?.split_whitespace();
    let mut next = || words.next()?.parse().ok();
    Some([next()?, next()?, next()?])
}
