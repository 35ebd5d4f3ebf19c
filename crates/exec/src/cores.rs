//! Confining a program to some cores, which it inherits from the thread that starts it.

use std::io;

#[cfg(target_os = "linux")]
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

/// Keeps this thread on some cores until it is dropped.
#[cfg(target_os = "linux")]
pub(crate) struct Pinned(CpuSet);

#[cfg(target_os = "linux")]
impl Pinned {
    pub(crate) fn to(cores: &[usize]) -> io::Result<Self> {
        let earlier = Self(sched_getaffinity(None)?);
        let mut wanted = CpuSet::new();
        for &core in cores {
            // Linux would pass over a missing core, or let us leave those that a scheduler gave us.
            if core >= CpuSet::MAX_CPU || !earlier.0.is_set(core) {
                let message = format!("core {core} is not one of those that this process may use");
                return Err(io::Error::other(message));
            }
            wanted.set(core);
        }
        sched_setaffinity(None, &wanted)?;
        Ok(earlier)
    }
}

#[cfg(target_os = "linux")]
impl Drop for Pinned {
    fn drop(&mut self) {
        // It fails only if all of those cores have gone offline.
        let _ = sched_setaffinity(None, &self.0);
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) struct Pinned;

#[cfg(not(target_os = "linux"))]
impl Pinned {
    pub(crate) fn to(_cores: &[usize]) -> io::Result<Self> {
        Err(io::Error::other("only Linux can pin a program to cores"))
    }
}
