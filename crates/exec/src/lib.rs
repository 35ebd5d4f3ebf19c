#![doc = include_str!("../README.md")]

mod cancel;
mod capture;
mod command;
mod cores;
mod group;
mod mentions;
mod outcome;
mod poll;
mod remote;
mod runner;
mod scheduling;
mod trace;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::PathBuf;

pub use cancel::Cancel;
pub use capture::Captured;
pub use command::{Command, Input, Output};
pub use mentions::{is_library, mentions};
pub use outcome::{Outcome, Status};
pub use remote::{FarMachine, Remote, is_far_path};
pub use runner::Runner;
pub use scheduling::Scheduling;
pub use trace::{Access, Files};

/// Why a program could not be run. One that ran and failed is an [`Outcome`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program is missing, not executable, or was refused its arguments.
    #[error("cannot start {}: {cause}", program.display())]
    Start {
        /// The first word of the command.
        program: OsString,
        /// What the system said.
        cause: io::Error,
    },
    /// The system refused a pipe, a wait or the like.
    #[error("cannot supervise a process: {0}")]
    System(io::Error),
    /// The far machine of a [`Remote`] was not reached, or was lost.
    #[error("the connection through `{via}` failed: {cause}")]
    Connection {
        /// The command that connects.
        via: String,
        /// What it said, or what was noticed.
        cause: String,
    },
    /// A file that a command needs on the far machine cannot be read. The text begins with its path.
    #[error("cannot copy {0}")]
    Copy(String),
    /// The far machine has another library under a path that a program insists on.
    #[error(
        "the far machine has another {}, which would be loaded in place of this build's; remove \
         it there, or link with an RPATH that begins with $ORIGIN",
        .0.display()
    )]
    Shadowed(PathBuf),
}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::System(cause)
    }
}

/// On Linux it lies in memory, so it needs no `TMPDIR` and writing to it disturbs no disk.
fn unnamed_file() -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if let Ok(file) = rustix::fs::memfd_create("benchforge", rustix::fs::MemfdFlags::CLOEXEC) {
        return Ok(file.into());
    }
    tempfile::tempfile()
}
