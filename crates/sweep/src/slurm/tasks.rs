//! What the tasks of an array run, and what they cannot be given.

use std::ffi::OsString;
use std::fs::File;

use super::error::Error;

/// Files that are gone, or are others, on a node.
const OUR_DESCRIPTORS: [&str; 3] = ["/dev/stdin", "/dev/fd/", "/proc/self/fd/"];
/// Options of sbatch. With `--quiet`, it would submit the array and keep its id to itself.
const OUR_OPTIONS: [&str; 4] = ["--array", "--quiet", "--wait", "--wrap"];

/// What to submit.
#[derive(Debug)]
pub struct Tasks {
    /// The number of shards.
    pub count: usize,
    /// The command of a task, which runs in our current folder and must resume its journal.
    pub argv: Vec<OsString>,
    /// Where in `argv` a task's shard is inserted, as a word `I/N`.
    pub shard_at: usize,
    /// What every task reads as its stdin.
    pub stdin: Option<File>,
    /// The user's own options for `sbatch`.
    pub sbatch: Vec<String>,
}

/// Refuses the options of `sbatch` that a [`Submission`](super::Submission) cannot work with.
pub fn check_sbatch(options: &[String]) -> Result<(), Error> {
    // sbatch takes any unambiguous start of a long option.
    let is_ours = |word: &&String| {
        let name = word.split('=').next().unwrap_or_default();
        let abbreviates = |option: &&str| name.len() > 3 && option.starts_with(name);
        OUR_OPTIONS.iter().any(abbreviates) || matches!(name.get(..2), Some("-a" | "-Q" | "-W"))
    };
    options.iter().find(is_ours).map_or(Ok(()), |word| {
        Err(Error::Tasks(format!(
            "benchforge makes the array, reads its id and waits for it, so {word} cannot be given"
        )))
    })
}

impl Tasks {
    pub(super) fn check(&self) -> Result<(), Error> {
        if self.count == 0 || self.shard_at > self.argv.len() {
            let cause = "an array needs a task, and a place for the shard in its command";
            return Err(Error::Tasks(cause.into()));
        }
        for word in self.argv.iter().map(|word| word.to_string_lossy()) {
            if OUR_DESCRIPTORS.iter().any(|start| word.starts_with(start)) {
                let cause = format!("Slurm's tasks cannot read {word}; save it to a file first");
                return Err(Error::Tasks(cause));
            }
        }
        check_sbatch(&self.sbatch)
    }
}
