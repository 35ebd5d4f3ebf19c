//! The batch script, and the other files of a submission.

use std::ffi::{OsStr, OsString};
use std::io::{self, Seek};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use benchforge_results::replace_file;

use super::error::Error;
use super::tasks::Tasks;

/// Slurm gives every vendor's mask the same GPUs. ROCr renumbers them from 0, and HIP would then
/// look among those for CUDA's numbers, as OpenCL would for its own, and find none.
const UNSTACK_MASKS: &str = r#"if [ "$ROCR_VISIBLE_DEVICES" ]; then
  [ "$GPU_DEVICE_ORDINAL" = "$ROCR_VISIBLE_DEVICES" ] && unset GPU_DEVICE_ORDINAL
  [ "${HIP_VISIBLE_DEVICES:-$CUDA_VISIBLE_DEVICES}" = "$ROCR_VISIBLE_DEVICES" ] &&
    export HIP_VISIBLE_DEVICES="$(seq -s , 0 "$(echo "$ROCR_VISIBLE_DEVICES" | tr -cd , | wc -c)")"
fi
"#;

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
        self.0.join(format!("task-{shard}.log"))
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
        // The command may hold a password. A file that is replaced keeps its permissions.
        let private = fs::File::options()
            .append(true)
            .create(true)
            .mode(0o600)
            .open(&path);
        private.map_err(Error::io(&path))?;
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
            let shard = format!("\"$SLURM_ARRAY_TASK_ID/{}\"", tasks.count);
            words.insert(tasks.shard_at, shard.into());
            if tasks.stdin.is_some() {
                words.extend([b"<".into(), quoted(saved.as_os_str())?]);
            }
            out.write_all(b"#!/bin/sh\n#SBATCH --job-name=benchforge\n")?;
            if self.log_pattern().is_none() {
                out.write_all(b"exec >> ")?;
                out.write_all(&quoted(self.0.as_os_str())?)?;
                out.write_all(b"/task-$SLURM_ARRAY_TASK_ID.log 2>&1\n")?;
            }
            out.write_all(UNSTACK_MASKS.as_bytes())?;
            out.write_all(b"cd ")?;
            out.write_all(&quoted(env::current_dir()?.as_os_str())?)?;
            out.write_all(b" || exit\nexec ")?;
            out.write_all(&words.join(&b' '))?;
            out.write_all(b"\n")
        })
        .map_err(Error::io(&path))
    }

    /// Of two options the later counts, so the user's come after our defaults.
    pub(super) fn sbatch_options(&self, tasks: &Tasks, shards: &[usize]) -> Vec<OsString> {
        let runs = shards
            .chunk_by(|one, next| one + 1 == *next)
            .map(|run| match run {
                [first, .., last] => format!("{first}-{last}"),
                _ => run[0].to_string(),
            });
        let array = format!("--array={}", runs.collect::<Vec<_>>().join(","));
        // sbatch would take a line of a quoted argument that starts with `#PBS` for an option.
        let ours = [&array, "--open-mode=append", "--ignore-pbs"];
        let log = self.log_pattern().unwrap_or_else(|| b"/dev/null".into());
        let mut options = vec![OsString::from_vec([&b"--output="[..], &log].concat())];
        options.extend(ours.map(OsString::from));
        options.extend(tasks.sbatch.iter().map(OsString::from));
        options
    }

    /// What `--output` needs for the logs. A backslash turns a pattern's symbols off, and current
    /// Slurm drops it even when doubled, so such a folder has none.
    fn log_pattern(&self) -> Option<Vec<u8>> {
        let folder = self.0.as_os_str().as_bytes();
        let pieces: Vec<_> = folder.split(|&byte| byte == b'%').collect();
        (!folder.contains(&b'\\'))
            .then(|| [&pieces.join(&b"%%"[..]), &b"/task-%a.log"[..]].concat())
    }
}
