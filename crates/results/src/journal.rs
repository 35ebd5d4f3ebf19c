//! Writing a journal so that no crash loses a finished measurement.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use serde::Serialize;

use crate::folder::{journal_path, read_header};
use crate::record::{Event, Record};
use crate::replay::Lines;
use crate::text::BUFFER;
use crate::{Case, Description, Error, Header, Machine, Measurement, Results, UsedFile, header};

const LOCK_WAIT: Duration = Duration::from_secs(2);
/// A write outlives our death at once, but a power cut only after a sync, which is slow.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);

/// The one writer of a journal.
#[derive(Debug)]
pub struct Journal {
    folder: PathBuf,
    path: PathBuf,
    file: File,
    variants: Vec<String>,
    /// Lines that the next [`commit`](Self::commit) writes.
    pending: Vec<u8>,
    /// Our machine, until the journal has been told that it was resumed here.
    resumed_on: Option<Machine>,
    finished: bool,
    /// How many measurements were ever added, those of restarted cases included.
    measurements: usize,
    /// The gaps that it holds so far.
    gaps: Vec<String>,
    /// Set once a write has failed: a line after a torn one would be unreadable.
    torn: bool,
    synced: Instant,
}

impl Journal {
    /// Begins the journal that `header` describes, or with `resume` continues it.
    ///
    /// Returns what it holds already, added to `cases`. A journal that another process writes,
    /// one that exists without `resume`, and a folder of a different run are refused.
    pub fn open(
        folder: &Path,
        header: Header,
        resume: bool,
        cases: IndexMap<String, Case>,
    ) -> Result<(Self, Results), Error> {
        let path = journal_path(folder, header.shard);
        if let Some(begun) = read_header(folder)? {
            if !resume && (header.shard.is_none() || path.exists()) {
                return Err(Error::Used {
                    folder: folder.to_owned(),
                });
            }
            refuse_difference(folder, &begun, &header)?;
        }
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path);
        let file = file.map_err(Error::io(&path))?;
        lock(&file, &path)?;

        let mut journal = Self {
            folder: folder.to_owned(),
            variants: header
                .variants
                .iter()
                .map(|variant| variant.name.clone())
                .collect(),
            path,
            file,
            pending: Vec::new(),
            resumed_on: None,
            finished: false,
            measurements: 0,
            gaps: Vec::new(),
            torn: false,
            synced: Instant::now(),
        };
        let results = journal.recover(header, resume, cases)?;
        journal.commit()?;
        Ok((journal, results))
    }

    /// Reads what is there, and cuts off a torn end.
    fn recover(
        &mut self,
        header: Header,
        resume: bool,
        cases: IndexMap<String, Case>,
    ) -> Result<Results, Error> {
        let mut lines = Lines::new(&self.path, BufReader::with_capacity(BUFFER, &self.file));
        let Some(begun) = lines.header()? else {
            self.file.set_len(0).map_err(Error::io(&self.path))?;
            self.push_line(&header);
            return Ok(Results {
                cases,
                ..Results::begun(header)
            });
        };
        if !resume {
            return Err(Error::Used {
                folder: self.folder.clone(),
            });
        }
        refuse_difference(&self.folder, &begun, &header)?;
        let mut replay = lines.replay(begun, cases)?;
        self.file
            .set_len(replay.intact)
            .map_err(Error::io(&self.path))?;
        self.pending.extend(replay.unterminated.then_some(b'\n'));
        self.finished = replay.finished;
        self.measurements = replay.measurements;
        self.resumed_on = Some(header.machine);
        self.gaps = std::mem::take(&mut replay.results.gaps);
        for (line, error) in replay.damage {
            self.push_event(Event::Repaired { line });
            let warning = format!("{error}; what this line held is measured again");
            replay.results.warnings.push(warning);
        }
        Ok(replay.results)
    }

    /// Whether all its cases were done, and nothing has been added since.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// Queues the reasons why this run cannot be whole, in place of any earlier ones.
    pub fn set_gaps(&mut self, gaps: &[String]) {
        if self.gaps != gaps {
            self.gaps = gaps.to_vec();
            self.note_activity();
            self.push_event(Event::Gaps(gaps.to_vec()));
        }
    }

    /// Queues a note that a variant uses a file.
    pub fn add_used(&mut self, file: UsedFile) {
        self.note_activity();
        self.push_event(Event::Used(file));
    }

    /// Queues a measurement for the next [`commit`](Self::commit).
    pub fn add(&mut self, case: &str, measurement: &Measurement) {
        self.add_with_found(case, measurement, &[]);
    }

    /// Queues a measurement with those of the cases that were found in its output. A crash keeps
    /// all of them or none.
    pub fn add_with_found(
        &mut self,
        case: &str,
        measurement: &Measurement,
        found: &[(String, Measurement)],
    ) {
        self.note_activity();
        self.measurements += 1 + found.len();
        for (name, measurement) in found {
            for mut record in Record::of(name, &self.variants[measurement.variant], measurement) {
                record.found_in = Some(case.into());
                push_line(&mut self.pending, &record);
            }
        }
        for record in Record::of(case, &self.variants[measurement.variant], measurement) {
            push_line(&mut self.pending, &record);
        }
    }

    /// Queues the description of a case.
    pub fn describe(&mut self, case: &str, description: &Description) {
        self.note_activity();
        let (case, description) = (case.into(), description.clone());
        self.push_event(Event::Described { case, description });
    }

    /// Queues a note that voids the measurements of `case` so far.
    pub fn restart(&mut self, case: &str) {
        self.note_activity();
        self.push_event(Event::Restarted { case: case.into() });
    }

    /// Queues a note that voids one measurement.
    pub fn withdraw(&mut self, case: &str, process: u64) {
        let case = case.into();
        self.push_event(Event::Withdrawn { case, process });
    }

    /// Writes what is queued.
    pub fn commit(&mut self) -> Result<(), Error> {
        if self.torn {
            return Err(Error::io(&self.path)(io::Error::other(
                "an earlier write failed",
            )));
        }
        self.torn = true;
        self.file
            .write_all(&self.pending)
            .map_err(Error::io(&self.path))?;
        self.torn = false;
        self.pending.clear();
        if self.synced.elapsed() >= SYNC_INTERVAL {
            self.file.sync_data().map_err(Error::io(&self.path))?;
            self.synced = Instant::now();
        }
        Ok(())
    }

    /// Keeps the output of a failed job, and returns its path relative to the folder.
    pub fn write_log(&self, process: u64, text: &[u8]) -> Result<String, Error> {
        let name = format!("logs/{process}.log");
        let path = self.folder.join(&name);
        fs::create_dir_all(self.folder.join("logs"))
            .and_then(|()| fs::write(&path, text))
            .map_err(Error::io(&path))?;
        Ok(name)
    }

    /// Closes the journal, noting whether all its cases are done.
    pub fn close(mut self, finished: bool) -> Result<(), Error> {
        if finished && !self.finished {
            self.push_event(Event::Finished {
                at: header::now(),
                measurements: Some(self.measurements),
            });
        }
        self.commit()?;
        self.file.sync_data().map_err(Error::io(&self.path))
    }

    fn note_activity(&mut self) {
        self.finished = false;
        if let Some(machine) = self.resumed_on.take() {
            self.push_event(Event::Resumed {
                at: header::now(),
                machine,
            });
        }
    }

    fn push_event(&mut self, event: Event) {
        self.push_line(&serde_json::json!({ "event": event }));
    }

    fn push_line(&mut self, line: &impl Serialize) {
        push_line(&mut self.pending, line);
    }
}

/// Takes a file for this run alone, or else fails with [`Error::Busy`].
///
/// A run that is killed while it starts a program leaves its locks with that child for a moment.
pub fn lock(file: &File, path: &Path) -> Result<(), Error> {
    let deadline = Instant::now() + LOCK_WAIT;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(cause)) => return Err(Error::io(path)(cause)),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                std::thread::sleep(LOCK_WAIT / 200);
            }
            Err(TryLockError::WouldBlock) => return Err(Error::Busy { path: path.into() }),
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        // Closing alone would leave the lock with any child that another thread is just starting.
        let _ = self.file.unlock();
    }
}

fn push_line(lines: &mut Vec<u8>, line: &impl Serialize) {
    let start = lines.len();
    serde_json::to_writer(&mut *lines, line).expect("a line has only string keys");
    // A harness's detail is JSON as its program wrote it, perhaps over several lines.
    for byte in &mut lines[start..] {
        *byte = if matches!(*byte, b'\n' | b'\r') {
            b' '
        } else {
            *byte
        };
    }
    lines.push(b'\n');
}

fn refuse_difference(folder: &Path, begun: &Header, ours: &Header) -> Result<(), Error> {
    match begun.difference(ours) {
        Some(difference) => Err(Error::Changed {
            folder: folder.to_owned(),
            difference,
        }),
        None => Ok(()),
    }
}
