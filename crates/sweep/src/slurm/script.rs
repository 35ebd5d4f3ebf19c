//! The batch script, and the other files of a submission.

use std::ffi::{OsStr, OsString};
use std::io::{self, Seek};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{env, fs};

use benchforge_results::replace_file;

use super::{Error, Tasks};

/// The folder `slurm` in a results folder, as an absolute path.
pub(super) struct Files(PathBuf);

impl Files {
    pub(super) fn create(results: &Path) -> Result<Self, Error> {
        let folder = results.join("slurm");
        // Slurm accepts a job whose log has no folder, and then fails it without a word.
        fs::create_dir_all(&folder)
            .and_then(|()| fs::canonicalize(&folder))
            .map(Self)
            .map_err(Error::io(&folder))
    }

    pub(super) fn script(&self) -> PathBuf {
        self.0.join("task.sh")
    }

    pub(super) fn record(&self) -> PathBuf {
        self.0.join("array")
    }

    pub(super) fn log(&self, shard: usize) -> PathBuf {
        self.0.join(if self.has_backslash() {
            "tasks.log".into()
        } else {
            format!("task-{shard}.log")
        })
    }

    /// A backslash anywhere in a log's path turns off Slurm's `%` symbols.
    fn has_backslash(&self) -> bool {
        self.0.as_os_str().as_bytes().contains(&b'\\')
    }

    pub(super) fn write_script(&self, tasks: &Tasks) -> Result<(), Error> {
        let saved = self.0.join("stdin");
        if let Some(mut stdin) = tasks.stdin.as_ref() {
            replace_file(&saved, |out| {
                stdin
                    .rewind()
                    .and_then(|()| io::copy(&mut stdin, out))
                    .map(drop)
            })
            .map_err(Error::io(&saved))?;
        }
        let path = self.script();
        replace_file(&path, |out| {
            let quoted = |word: &OsStr| {
                shlex::bytes::try_quote(word.as_bytes())
                    .map(Vec::from)
                    .map_err(io::Error::other)
            };
            let mut words = tasks
                .argv
                .iter()
                .map(|word| quoted(word))
                .collect::<io::Result<Vec<_>>>()?;
            let shard = format!("\"--shard=$SLURM_ARRAY_TASK_ID/{}\"", tasks.count);
            words.insert(tasks.shard_at, shard.into());
            if tasks.stdin.is_some() {
                words.extend([b"<".into(), quoted(saved.as_os_str())?]);
            }
            out.write_all(b"#!/bin/sh\n#SBATCH --job-name=benchforge\ncd ")?;
            out.write_all(&quoted(env::current_dir()?.as_os_str())?)?;
            out.write_all(b" || exit\nexec ")?;
            out.write_all(&words.join(&b' '))?;
            out.write_all(b"\n")
        })
        .map_err(Error::io(&path))
    }

    /// Of two options the later counts, so the user's come after our defaults.
    pub(super) fn sbatch_options(&self, tasks: &Tasks, shards: &[usize]) -> Vec<OsString> {
        let (special, name) = if self.has_backslash() {
            (b'\\', "/tasks.log")
        } else {
            (b'%', "/task-%a.log")
        };
        let folder = self.0.as_os_str().as_bytes().iter();
        let doubled =
            folder.flat_map(|&byte| std::iter::repeat_n(byte, 1 + usize::from(byte == special)));
        let output = "--output=".bytes().chain(doubled).chain(name.bytes());
        // sbatch would take a line of a quoted argument that starts with `#PBS` for an option.
        let mut options = vec![
            OsString::from_vec(output.collect()),
            "--open-mode=append".into(),
            "--ignore-pbs".into(),
        ];
        options.extend(tasks.sbatch.iter().map(OsString::from));
        let runs = shards
            .chunk_by(|one, next| one + 1 == *next)
            .map(|run| match run {
                [first, .., last] => format!("{first}-{last}"),
                _ => run[0].to_string(),
            });
        options.push(format!("--array={}", runs.collect::<Vec<_>>().join(",")).into());
        options
    }
}
