//! The files on which a batch rests once it is set up.
//!
//! What a step makes may differ from case to case. But within a case it must stay as it is, or one
//! variant's setup, or that of a case on another GPU, has taken the place of another's.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use benchforge_exec::{Access, Files};

use crate::Error;

/// A file's inode, size and time of modification, if it exists.
type Stamp = Option<(u64, u64, SystemTime)>;

#[derive(Default)]
pub(crate) struct Held {
    stamps: HashMap<PathBuf, Stamp>,
    /// What the batch's own jobs write.
    written: HashSet<PathBuf>,
    /// When its last step ended, if it has run one.
    pub ready: Option<SystemTime>,
}

impl Held {
    /// Takes in what a job opened, and fails if any of that is newer than the batch's own steps.
    pub(crate) fn note(
        &mut self,
        files: &Files,
        matters: impl Fn(&Path) -> bool,
    ) -> Result<(), Error> {
        let Some(ready) = self.ready else {
            return Ok(());
        };
        for (path, access) in files {
            if *access == Access::Write {
                self.stamps.remove(path);
                self.written.insert(path.clone());
            } else if matters(path) && !self.written.contains(path) {
                let held = self
                    .stamps
                    .entry(path.clone())
                    .or_insert_with(|| stamp(path));
                if held.is_some_and(|(.., time)| (ready..SystemTime::now()).contains(&time)) {
                    return Err(Error::Overwritten(path.clone()));
                }
            }
        }
        Ok(())
    }

    /// Accepts the files as they are now.
    pub(crate) fn renew(&mut self) {
        (self.stamps.iter_mut()).for_each(|(path, held)| *held = stamp(path));
    }

    /// Fails if a file was replaced. One that is gone has misled nobody: a job may consume its input.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let mut files = self.stamps.iter();
        match files.find(|(path, held)| stamp(path).is_some_and(|now| Some(now) != **held)) {
            Some((path, _)) => Err(Error::Overwritten(path.clone())),
            None => Ok(()),
        }
    }
}

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.ino(), file.size(), file.modified().ok()?))
}
