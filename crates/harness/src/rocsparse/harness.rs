//! The commands of case files as the cases of a sweep.

use std::borrow::Cow;
use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use benchforge_commands::case_file::{Command, Part, Sweep};
use benchforge_exec::{self as exec, Input, Output, Status};
use benchforge_results::{Outcome, Variant};
use benchforge_sweep::{Harness, Job, Reading};
use tempfile::TempDir;

use super::job_file::{Detail, JobFile};
use super::names::{case_name, tell_apart};

/// With more Y options, `rocsparse-bench` crashes once it has measured everything.
pub const MAX_Y_OPTIONS: usize = 2;

/// Runs the commands of case files with one or more builds of `rocsparse-bench`.
#[derive(Debug)]
pub struct Rocsparse {
    variants: Vec<Variant>,
    commands: Vec<Command>,
    split: Option<Split>,
    /// The first case of each command, then the number of cases.
    pub(super) starts: Vec<usize>,
    names: Vec<String>,
    /// The commands and variants whose date, library and GPU are in the journal.
    with_head: Mutex<HashSet<(usize, usize)>>,
}

#[derive(Debug)]
struct Split {
    /// The X values that one job takes.
    chunk: usize,
    /// Where jobs write their result files.
    scratch: TempDir,
}

/// A sample of a split sweep. Cases go X value by X value, so that a job's are neighbours.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub sweep: &'a Sweep,
    x: usize,
    y: usize,
}

impl Sample<'_> {
    /// Its number in the sweep.
    fn index(self) -> usize {
        self.y * self.sweep.x_values().len() + self.x
    }
}

impl Rocsparse {
    /// Each command is one case. It shares our streams and writes its own result file.
    pub fn whole(variant: Variant, commands: Vec<Command>) -> Self {
        Self::new(vec![variant], commands, None)
    }

    /// Each sample of a sweep is a case, and a job takes `chunk` X values.
    ///
    /// No result file is written: [`merge`](Self::merge) builds them.
    pub fn split(
        variants: Vec<Variant>,
        commands: Vec<Command>,
        chunk: NonZeroUsize,
    ) -> io::Result<Self> {
        let scratch = TempDir::with_prefix("benchforge-")?;
        scratch
            .path()
            .to_str()
            .ok_or_else(|| io::Error::other("its path is not UTF-8"))?;
        let chunk = chunk.get();
        Ok(Self::new(
            variants,
            commands,
            Some(Split { chunk, scratch }),
        ))
    }

    fn new(variants: Vec<Variant>, commands: Vec<Command>, split: Option<Split>) -> Self {
        let mut starts = vec![0];
        for (index, command) in commands.iter().enumerate() {
            let cases = split
                .as_ref()
                .and(command.sweep.as_deref())
                .map_or(1, Sweep::samples);
            starts.push(starts[index] + cases);
        }
        let mut harness = Self {
            variants,
            commands,
            split,
            starts,
            names: Vec::new(),
            with_head: Mutex::default(),
        };
        harness.names = tell_apart(harness.case_count(), |case, depth| {
            harness.plain_name(case, depth)
        });
        harness
    }

    /// The commands, in order.
    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    /// The command that a case belongs to.
    pub fn command_of(&self, case: usize) -> &Command {
        &self.commands[self.command_index(case)]
    }

    fn command_index(&self, case: usize) -> usize {
        self.starts.partition_point(|&start| start <= case) - 1
    }

    pub(super) fn sample(&self, case: usize) -> Option<Sample<'_>> {
        let index = self.command_index(case);
        let sweep = self
            .split
            .as_ref()
            .and(self.commands[index].sweep.as_deref())?;
        let (within, ys) = (
            case - self.starts[index],
            sweep.sizes().skip(1).product::<usize>(),
        );
        Some(Sample {
            sweep,
            x: within / ys,
            y: within % ys,
        })
    }

    fn plain_name(&self, case: usize, depth: usize) -> String {
        match self.sample(case) {
            Some(sample) => case_name(sample.sweep.sample_args(sample.index()), depth),
            None => case_name(self.command_of(case).args.iter().map(String::as_str), depth),
        }
    }

    fn samples(&self, cases: &[usize]) -> impl Iterator<Item = Sample<'_>> {
        cases.iter().filter_map(|&case| self.sample(case))
    }

    fn part(&self, cases: &[usize]) -> Option<Part<'_>> {
        Some(
            self.sample(cases[0])?
                .sweep
                .part(self.samples(cases).map(Sample::index)),
        )
    }

    /// Cases with one key can share a job.
    fn job_key(&self, case: usize) -> Option<(usize, usize, usize)> {
        let sample = self.sample(case)?;
        let ys_in_a_job: usize = sample.sweep.sizes().skip(1).take(MAX_Y_OPTIONS).product();
        Some((
            self.command_index(case),
            sample.x / self.split.as_ref()?.chunk,
            sample.y / ys_in_a_job,
        ))
    }

    /// The part of a sweep that a job runs, and its result file.
    fn plan(&self, job: &Job) -> Option<(Part<'_>, String)> {
        let scratch = self.split.as_ref()?.scratch.path().to_str()?;
        Some((
            self.part(job.cases)?,
            format!("{scratch}/{}-{}.json", job.cases[0], job.variant),
        ))
    }

    fn read_samples(
        &self,
        job: &Job,
        part: &Part,
        path: &str,
        stdout: Option<String>,
    ) -> Result<Vec<Reading>, String> {
        let bytes = fs::read(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => "wrote no result file".to_owned(),
            _ => format!("its result file cannot be read: {error}"),
        })?;
        let mut words = part.args(path);
        words.extend(
            self.variants[job.variant]
                .command
                .iter()
                .map(String::as_str),
        );
        let file = JobFile::parse(&bytes, &words, part.samples())?;
        let positions = self
            .samples(job.cases)
            .filter_map(|sample| part.position(sample.index()));
        let key = (self.command_index(job.cases[0]), job.variant);
        let mut with_head = self
            .with_head
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let readings = file.readings(positions, !with_head.contains(&key), stdout)?;
        with_head.insert(key);
        Ok(readings)
    }
}

impl Harness for Rocsparse {
    fn name(&self) -> &str {
        "rocsparse-bench"
    }

    fn variants(&self) -> &[Variant] {
        &self.variants
    }

    fn case_count(&self) -> usize {
        self.starts[self.commands.len()]
    }

    fn case_name(&self, case: usize) -> Cow<'_, str> {
        Cow::from(&self.names[case])
    }

    fn define(&self, include: &mut dyn FnMut(&[u8])) {
        // The chunk decides which shard a case is in.
        include(
            &self
                .split
                .as_ref()
                .map_or(0, |split| split.chunk as u64)
                .to_le_bytes(),
        );
        for command in &self.commands {
            command.args.iter().for_each(|arg| include(arg.as_bytes()));
            include(b"");
        }
    }

    fn stays_with_previous(&self, case: usize) -> bool {
        let (Some(sample), Some(split)) = (self.sample(case), &self.split) else {
            return false;
        };
        sample.y > 0 || sample.x % split.chunk > 0
    }

    fn job_len(&self, cases: &[usize]) -> usize {
        let key = self.job_key(cases[0]);
        if key.is_none() {
            return 1;
        }
        let mut len = 1 + cases[1..]
            .iter()
            .take_while(|&&case| self.job_key(case) == key)
            .count();
        // A process runs a whole product, which must not bring back a case that crashed.
        while len > 1
            && self
                .part(&cases[..len])
                .is_some_and(|part| part.samples() > len)
        {
            len = len.div_ceil(2);
        }
        len
    }

    fn command(&self, job: &Job) -> io::Result<exec::Command> {
        let mut command = exec::Command::new(&self.variants[job.variant].command);
        match self.plan(job) {
            Some((part, file)) => command.argv.extend(part.args(&file).iter().map(Into::into)),
            None => {
                (command.argv).extend(self.command_of(job.cases[0]).args.iter().map(Into::into))
            }
        }
        if self.split.is_none() {
            (command.stdin, command.stdout, command.stderr) =
                (Input::Inherit, Output::Inherit, Output::Inherit);
        }
        Ok(command)
    }

    fn read(&self, job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>> {
        let stdout = || Some(process.stdout.text().into_owned()).filter(|text| !text.is_empty());
        let Some((part, path)) = self.plan(job) else {
            let detail = stdout().and_then(|text| Detail::of_stdout(text).to_json());
            let reading = Reading {
                detail,
                ..Outcome::Measured(Vec::new()).into()
            };
            return vec![process.status.is_success().then_some(reading)];
        };
        let failures = |message: Option<String>| {
            vec![message.map(|message| Outcome::failed(message).into()); job.cases.len()]
        };
        let readings = match process.status {
            Status::Exited(0) => {
                let prints_tables = self.samples(job.cases).any(|it| it.sweep.prints_tables());
                match self.read_samples(job, &part, &path, prints_tables.then(stdout).flatten()) {
                    Ok(readings) => readings.into_iter().map(Some).collect(),
                    Err(cause) => failures(
                        (job.cases.len() == 1).then(|| format!("exited with code 0, but {cause}")),
                    ),
                }
            }
            // Finding out which of its samples hang would cost a timeout each.
            Status::TimedOut(_) if part.x_count() == 1 => {
                failures(Some(process.status.to_string()))
            }
            _ => failures(None),
        };
        // The next round must not find it. If it cannot be removed, it is not there.
        let _ = fs::remove_file(&path);
        readings
    }
}
