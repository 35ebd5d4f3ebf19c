//! The files on which a batch rests once it is set up.
//!
//! What a step makes may differ from case to case. But within a case it must stay as it is, or one
//! variant's setup, or that of a case on another GPU, has taken the place of another's.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use benchforge_exec::{Access, Files};

use crate::Error;

/// A file's inode, size and time of modification, if it exists.
type Stamp = Option<(u64, u64, i64, i64)>;

#[derive(Default)]
pub(crate) struct Held(HashMap<PathBuf, Stamp>);

impl Held {
    /// Takes in what a job opened.
    pub(crate) fn note(&mut self, files: &Files, matters: impl Fn(&Path) -> bool) {
        for (path, access) in files {
            if *access == Access::Write {
                self.0.remove(path);
            } else if matters(path) {
                self.0.entry(path.clone()).or_insert_with(|| stamp(path));
            }
        }
    }

    /// Accepts the files as they are now.
    pub(crate) fn renew(&mut self) {
        (self.0.iter_mut()).for_each(|(path, held)| *held = stamp(path));
    }

    /// Fails if a file was replaced. One that is gone has misled nobody: a job may consume its input.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let mut files = self.0.iter();
        match files.find(|(path, held)| stamp(path).is_some_and(|now| Some(now) != **held)) {
            Some((path, _)) => Err(Error::Overwritten(path.clone())),
            None => Ok(()),
        }
    }
}

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.ino(), file.size(), file.mtime(), file.mtime_nsec()))
}
