//! The shards of a sweep as the tasks of a Slurm job array.
//!
//! Each task is a process that runs one shard into a folder that all nodes share. What is done is
//! read from the journals and what is running from `squeue`, so no accounting database is needed.

mod array;
mod error;
mod script;
mod shards;
mod status;
mod tasks;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::{Duration, Instant};

use benchforge_exec::Cancel;
use benchforge_results::Results;

use crate::{Harness, Options};
pub use array::{Array, State};
pub use error::Error;
use script::Files;
use shards::Shards;
pub use status::{count_states, last_words};
pub use tasks::{Tasks, check_sbatch};

/// A shard is given up once this many of its tasks in a row have recorded nothing.
const FRUITLESS_TASKS: u32 = 2;
/// How long the controller may fail to answer.
const OUTAGE: Duration = Duration::from_secs(600);
/// Slurm's default time from TERM to KILL, and a little.
const CANCEL_WAIT: Duration = Duration::from_secs(35);

/// What a [`Submission`] tells its caller.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Slurm has accepted an array.
    Submitted {
        /// The array.
        array: &'a Array,
        /// Its tasks, which are numbered as their shards are.
        shards: &'a [usize],
    },
    /// An earlier process submitted this array, which is still in the queue.
    Found(&'a Array),
    /// The queue has been looked at.
    Progress {
        /// The tasks that Slurm still knows.
        tasks: &'a BTreeMap<usize, State>,
        /// The cases that have a measurement.
        cases_measured: usize,
    },
    /// A task has ended before its shard was done.
    Unfinished {
        /// The shard.
        shard: usize,
        /// How the task ended, unless Slurm has forgotten.
        state: Option<&'a State>,
        /// The task's output.
        log: &'a Path,
        /// Whether the shard is submitted again.
        again: bool,
    },
    /// Something that the user should know.
    Warning(&'a str),
}

/// The one process that looks after the job array of a results folder.
pub struct Submission<'a> {
    harness: &'a dyn Harness,
    folder: &'a Path,
    tasks: Tasks,
    files: Files,
    shards: Shards<'a>,
    observe: &'a dyn Fn(Event),
    /// Locked while we live. It names the latest array.
    record: File,
    array: Option<Array>,
}

impl<'a> Submission<'a> {
    /// Submits the shards that are not done, unless their array is still in the queue.
    ///
    /// As with [`run`](crate::run), a used `folder` needs `options.resume`, and one that holds
    /// another run is refused.
    pub fn start(
        harness: &'a dyn Harness,
        options: &'a Options,
        folder: &'a Path,
        tasks: Tasks,
        observe: &'a dyn Fn(Event),
    ) -> Result<Self, crate::Error> {
        tasks.check()?;
        let shards = Shards::open(harness, options, folder, tasks.count)?;
        let files = Files::create(folder)?;
        let (record, earlier) = lock(&files.record())?;
        if earlier.is_some() && !options.resume {
            return Err(benchforge_results::Error::Used {
                folder: folder.to_owned(),
            }
            .into());
        }
        let mut this = Self {
            harness,
            folder,
            tasks,
            files,
            shards,
            observe,
            record,
            array: earlier,
        };
        if let Some(array) = &this.array
            && array.is_running(&this.files.script())?
        {
            observe(Event::Found(array));
        } else {
            this.shards.refresh()?;
            this.submit(&this.shards.with_work())?;
        }
        Ok(this)
    }

    /// Whether there is an array to wait for.
    pub fn is_pending(&self) -> bool {
        self.array.is_some()
    }

    /// Waits until no task is left, and returns the results of all. If `cancel` is triggered first,
    /// cancels the tasks and returns none.
    ///
    /// A task that ends early is submitted again, but not after a failure that ends the run,
    /// nor once it stops getting anywhere, nor if somebody has cancelled several.
    pub fn wait(mut self, cancel: &Cancel) -> Result<Option<Results>, crate::Error> {
        let mut fruitless = BTreeMap::<usize, u32>::new();
        while let Some(array) = self.array.take() {
            self.shards.refresh()?;
            let before = self.shards.sizes();
            let Some(tasks) = self.watch(&array, cancel)? else {
                cancel_and_wait(&array)?;
                return Ok(None);
            };
            self.shards.refresh()?;
            let after = self.shards.sizes();
            let cut_short = self.shards.cut_short();
            let states = cut_short.iter().filter_map(|shard| tasks.get(shard));
            let is_called_off = states.filter(|state| state.is_cancelled()).count() > 1;
            let mut next = Vec::new();
            for shard in cut_short {
                let streak = fruitless.entry(shard).or_default();
                if *streak >= FRUITLESS_TASKS {
                    continue;
                }
                *streak = if before.get(&shard) == after.get(&shard) {
                    *streak + 1
                } else {
                    0
                };
                let again = *streak < FRUITLESS_TASKS && !is_called_off;
                let (state, log) = (tasks.get(&shard), &self.files.log(shard));
                (self.observe)(Event::Unfinished {
                    shard,
                    state,
                    log,
                    again,
                });
                next.extend(again.then_some(shard));
            }
            self.submit(&next)?;
        }
        // A program may have been rebuilt while the tasks were in the queue.
        self.shards.check()?;
        crate::read_folder(self.harness, self.folder).map(Some)
    }

    fn submit(&mut self, shards: &[usize]) -> Result<(), Error> {
        self.array = None;
        if shards.is_empty() {
            return Ok(());
        }
        self.files.write_script(&self.tasks)?;
        let options = self.files.sbatch_options(&self.tasks, shards);
        let (array, warning) = Array::submit(options, &self.files.script())?;
        (self.observe)(Event::Submitted {
            array: &array,
            shards,
        });
        warning
            .lines()
            .for_each(|line| (self.observe)(Event::Warning(line)));
        let line = format!("{array}\n");
        (self.record.write_all_at(line.as_bytes(), 0))
            .and_then(|()| self.record.set_len(line.len() as u64))
            .map_err(Error::io(&self.files.record()))?;
        self.array = Some(array);
        Ok(())
    }

    /// The last known state of each task once all have ended, or `None` if we are cancelled.
    fn watch(
        &mut self,
        array: &Array,
        cancel: &Cancel,
    ) -> Result<Option<BTreeMap<usize, State>>, Error> {
        let start = Instant::now();
        let mut answered = start;
        let (mut known, mut obstacles) = (BTreeMap::new(), BTreeSet::new());
        while cancel.wait(pause(start)).is_none() {
            let queue = match array.queue() {
                Ok(queue) => queue,
                Err(error) if answered.elapsed() < OUTAGE => {
                    (self.observe)(Event::Warning(&format!("{error}; asking again")));
                    continue;
                }
                Err(error) => return Err(error),
            };
            answered = Instant::now();
            // A journal that cannot be read while it is written is read again at the end.
            let _ = self.shards.refresh();
            (self.observe)(Event::Progress {
                tasks: &queue.tasks,
                cases_measured: self.shards.cases_measured(),
            });
            for reason in &queue.obstacles {
                if obstacles.insert(reason.clone()) {
                    (self.observe)(Event::Warning(&format!("Slurm holds tasks back: {reason}")));
                }
            }
            let gone = |(index, state): (usize, State)| Some((index, state.when_gone()?));
            let is_over = queue.has_ended();
            known = known.into_iter().filter_map(gone).collect();
            known.extend(queue.tasks);
            if is_over {
                return Ok(Some(known));
            }
        }
        Ok(None)
    }
}

/// Slurm's controller serves everyone, so we ask less often the longer we have waited.
fn pause(since: Instant) -> Duration {
    (since.elapsed() / 10).clamp(Duration::from_millis(250), Duration::from_secs(30))
}

/// Waits for the tasks to go, so that their journals are free for a resume.
fn cancel_and_wait(array: &Array) -> Result<(), Error> {
    array.cancel()?;
    let start = Instant::now();
    while start.elapsed() < CANCEL_WAIT && !array.queue()?.has_ended() {
        std::thread::sleep(pause(start));
    }
    Ok(())
}

fn lock(path: &Path) -> Result<(File, Option<Array>), crate::Error> {
    let file = fs::OpenOptions::new()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path);
    let mut file = file.map_err(Error::io(path))?;
    benchforge_results::lock(&file, path)?;
    let mut line = String::new();
    file.read_to_string(&mut line).map_err(Error::io(path))?;
    Ok((file, Array::parse(&line)))
}
