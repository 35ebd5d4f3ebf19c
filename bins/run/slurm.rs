//! `--slurm`: the same command line, run by the tasks of a job array, a shard each.

use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use benchforge_exec::Cancel;
use benchforge_report::printable;
use benchforge_results::Results;
use benchforge_sweep::slurm::{Event, Submission, Tasks, count_states, last_words};
use benchforge_sweep::{Harness, Options};

use super::RunFlags;
use super::errors::{resuming, with_advice};
use super::progress::Reporter;
use crate::{UsageError, invocation, output};

static SAVED_STDIN: OnceLock<File> = OnceLock::new();

/// Our stdin, or the copy that [`RunFlags::save_stdin`] has made of it.
pub fn stdin() -> Box<dyn Read + Send> {
    match SAVED_STDIN.get() {
        Some(saved) => Box::new(saved),
        None => Box::new(io::stdin()),
    }
}

impl RunFlags {
    /// The number of tasks, if this process submits them. A task has `--shard` as well.
    pub(super) fn tasks_to_submit(&self) -> Option<usize> {
        self.slurm
            .shards
            .filter(|_| self.shard.is_none())
            .map(usize::from)
    }

    pub(super) fn check_slurm(&self) -> Result<()> {
        let is_task = std::env::var_os("SLURM_ARRAY_TASK_ID").is_some();
        if self.slurm.shards.is_some() && self.shard.is_some() && !is_task {
            return Err(
                UsageError("--slurm runs every shard, so it takes no --shard".into()).into(),
            );
        }
        Ok(())
    }

    /// Copies stdin for the tasks, if there will be any. Call it before reading [`stdin`].
    pub fn save_stdin(&self) -> Result<()> {
        if self.tasks_to_submit().is_some() {
            let copy = || {
                let mut file = tempfile::tempfile()?;
                io::copy(&mut io::stdin(), &mut file)?;
                file.rewind().map(|()| file)
            };
            let file = copy().context("cannot save stdin for the tasks")?;
            SAVED_STDIN.get_or_init(|| file);
        }
        Ok(())
    }

    /// Submits the tasks and waits for them. There are no results after `--no-wait` or a signal.
    pub(super) fn submit(
        &self,
        harness: &dyn Harness,
        options: &Options,
        folder: &Path,
        count: usize,
        cancel: &Cancel,
    ) -> Result<Option<Results>> {
        let tasks = self.tasks(options, folder, count)?;
        let reporter = Reporter::new(harness, Some(folder), false);
        let shown = RefCell::default();
        let observe = |event: Event| {
            report(
                &event,
                &reporter,
                harness.case_count(),
                &mut shown.borrow_mut(),
            )
        };
        let submission =
            Submission::start(harness, options, folder, tasks, &observe).map_err(with_advice)?;
        if self.slurm.no_wait && submission.is_pending() && cancel.signal().is_none() {
            output::note(format_args!(
                "To wait for the results, {} and without --no-wait",
                resuming(folder)
            ));
            return Ok(None);
        }
        submission.wait(cancel).map_err(with_advice)
    }

    fn tasks(&self, options: &Options, folder: &Path, count: usize) -> Result<Tasks> {
        let mut argv = invocation::ours();
        argv[0] = std::env::current_exe()
            .context("cannot find this program's own file")?
            .into();
        let mut out = OsString::from("--out=");
        out.push(folder);
        let seed =
            benchforge_results::read_header(folder)?.map_or(options.seed, |begun| begun.seed);
        let flags = [
            "--shard".into(),
            out,
            "--resume".into(),
            format!("--seed={seed}").into(),
        ];
        let shard_at = 1 + invocation::add(&mut argv, flags);
        let stdin = SAVED_STDIN.get().map(File::try_clone).transpose()?;
        Ok(Tasks {
            count,
            argv,
            shard_at,
            stdin,
            sbatch: self.slurm.sbatch.concat(),
        })
    }
}

fn report(event: &Event, reporter: &Reporter, cases: usize, shown: &mut String) {
    match *event {
        Event::Submitted { array, shards } => reporter.aside(|| {
            output::note(format_args!(
                "Submitted job array {}, of {}",
                array.id,
                output::counted(shards.len(), "task")
            ));
        }),
        Event::Found(array) => {
            output::note(format_args!("Job array {} is still in the queue", array.id))
        }
        Event::Progress {
            tasks,
            cases_measured,
        } => {
            let measured = format!("{cases_measured} of {cases} cases measured");
            let line = [vec![measured], count_states(tasks)].concat().join("; ");
            if line != *shown {
                shown.clone_from(&line);
                reporter.show_line(line, cases_measured as u64, cases as u64);
            }
        }
        Event::Unfinished {
            shard,
            state,
            log,
            again,
        } => reporter.aside(|| {
            let state = state
                .map(|state| format!(" ({})", state.0))
                .unwrap_or_default();
            if again {
                return output::warn(format_args!(
                    "task {shard} ended early{state}; submitting it again"
                ));
            }
            output::error(format_args!(
                "task {shard} ended early{state}; see {}",
                log.display()
            ));
            for line in last_words(log) {
                output::note(format_args!("  {}", printable(&line)));
            }
        }),
        Event::Warning(message) => reporter.aside(|| output::warn(message)),
        _ => {}
    }
}
