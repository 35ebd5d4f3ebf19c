//! Which files a program and all its descendants open.
//!
//! A seccomp filter has Linux pause each call that opens, starts or renames a file until we have
//! noted its path. Other calls run at full speed, and debuggers and sanitizers still work.

#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod linux;
#[cfg(target_os = "linux")]
mod seccomp;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub(crate) use linux::Trace;

/// The absolute paths that a program tried, whether or not there was such a file.
pub type Files = BTreeMap<PathBuf, Access>;

/// The most that a program did to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// It opened it for reading.
    Read,
    /// It started it.
    Execute,
    /// It opened it for writing, or put another file in its place.
    Write,
}
