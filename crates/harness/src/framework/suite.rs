//! The harness of any framework that gives samples of the wall clock.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use benchforge_exec::{self as exec, Command, Runner};
use benchforge_results::{Description, Direction, Measurement, Metric, Outcome, Value, Variant};
use benchforge_sweep::{Harness, Job, Reading, Sampling};
use regex::Regex;
use tempfile::TempDir;

use super::choice::Choice;
use super::counters;
use super::ladder::{self, Length, Traits, Trial};
use super::listed::{CASES_PER_JOB, Listed};
use super::load::{Load, Sample};
use super::settings::{Error, Settings};

/// What is particular to one framework. A case's key is what the framework calls it.
pub(crate) trait Framework: Sync {
    const NAME: &str;
    const TRAITS: Traits;
    /// How its flags begin that say how long a case runs.
    const TIME_FLAGS: &[&str];

    /// The process that lists a variant's cases.
    fn listing(variant: &Variant, scratch: &Path) -> io::Result<Command>;

    /// The keys in what a successful listing wrote, or else what is wrong with it.
    fn keys(scratch: &Path, process: &exec::Outcome) -> Result<Vec<String>, String>;

    /// The names of each variant's keys. Cases with one name are compared.
    fn names(keys: &[Vec<String>]) -> Vec<Vec<String>> {
        keys.to_vec()
    }

    /// The process that measures some cases, each for about so many seconds.
    fn command(
        variant: &Variant,
        keys: &[&str],
        length: Length,
        seconds: f64,
        scratch: &Path,
    ) -> io::Result<Command>;

    /// What a process says about its cases, by their keys.
    fn read(keys: &[&str], scratch: &Path, process: &exec::Outcome) -> HashMap<String, Report>;

    /// How a process ended, with the line of its output that says why.
    fn explain(process: &exec::Outcome) -> String;
}

/// What was timed, or else a failure or a skip.
pub(crate) type Report = Result<Timed, Outcome>;

/// One case in one process.
pub(crate) struct Timed {
    /// The metric of its time.
    pub clock: &'static str,
    /// There is at least one.
    pub samples: Vec<Sample>,
    pub load: Load,
    pub description: Description,
    /// Each rate's metric, and what one iteration gets done.
    pub work: Vec<(&'static str, f64)>,
    pub counters: Vec<(String, f64)>,
}

impl Timed {
    /// Its time, and the figures that go with it.
    fn values(&self, time: Value) -> Vec<Value> {
        let rates = self
            .work
            .iter()
            .map(|&(name, work)| (name, work / time.value));
        let counters = self.counters.iter().map(|(name, value)| (&**name, *value));
        let others = rates
            .chain(counters)
            .filter(|(name, _)| *name != self.clock);
        let mut values: Vec<_> = others
            .map(|(name, value)| Value::new(&counters::metric(name), value))
            .collect();
        values.insert(0, time);
        values
    }

    fn time(&self, samples: Vec<f64>) -> Value {
        Value::from_samples(&Metric::gated(self.clock, "s", Direction::Lower), samples)
    }

    /// What a saved case comes to. Nothing is known of the machine's load, so it is the median.
    pub(crate) fn saved(&self) -> Outcome {
        let times = self.samples.iter().map(Sample::per_iteration);
        Outcome::Measured(self.values(self.time(times.collect())))
    }
}

/// A framework's cases, as the engine runs them.
pub(crate) struct Suite<F> {
    framework: PhantomData<F>,
    listed: Listed,
    settings: Settings,
    is_length_given: bool,
    /// Only a measurement tells what a case is.
    descriptions: Mutex<HashMap<usize, Description>>,
}

impl<F: Framework> Suite<F> {
    /// Asks each variant for its cases.
    pub(crate) fn list(
        variants: Vec<Variant>,
        settings: &Settings,
        runner: &mut Runner,
    ) -> Result<Self, Error> {
        let filter = Regex::new(settings.filter.as_deref().unwrap_or_default());
        let filter = filter.map_err(|error| Error::Filter(error.to_string()))?;
        let keys = variants
            .iter()
            .map(|variant| Self::keys(variant, settings, runner));
        let keys: Vec<_> = keys.collect::<Result<_, _>>()?;
        let lists = F::names(&keys).into_iter().zip(keys).map(|(names, keys)| {
            let cases = names.into_iter().zip(keys);
            cases.filter(|(name, _)| filter.is_match(name))
        });
        let sets_time = |variant| F::TIME_FLAGS.iter().any(|flag| has_flag(variant, flag));
        Ok(Self {
            framework: PhantomData,
            is_length_given: settings.min_time.is_some() || variants.iter().any(sets_time),
            listed: Listed::new(variants, lists)?,
            settings: settings.clone(),
            descriptions: Mutex::default(),
        })
    }

    fn keys(
        variant: &Variant,
        settings: &Settings,
        runner: &mut Runner,
    ) -> Result<Vec<String>, Error> {
        let scratch = TempDir::with_prefix("benchforge-")?;
        let mut command = F::listing(variant, scratch.path())?;
        command.scratch = Some(scratch.path().into());
        let process = settings.ask(variant, command, runner)?;
        let keys = match process.status.is_success() {
            true => F::keys(scratch.path(), &process),
            false => Err(F::explain(&process)),
        };
        keys.map_err(|cause| Error::list(variant, cause))
    }

    fn keys_of(&self, job: &Job) -> Vec<&str> {
        let key = |&case: &usize| self.listed.key(case, job.variant).unwrap_or_default();
        job.cases.iter().map(key).collect()
    }

    fn descriptions(&self) -> MutexGuard<'_, HashMap<usize, Description>> {
        self.descriptions
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn reading(&self, job: &Job, case: usize, timed: Timed) -> Reading {
        let time = timed.load.time(&timed.samples);
        let mut values = timed.values(timed.time(vec![time]));
        Choice::apply(&self.settings.metrics, &mut values);
        let mut reading = Reading::from(Outcome::Measured(values));
        if job.round == 0 {
            let trial = Trial::new(
                Length::of(job.sampling),
                &timed.samples,
                time,
                timed.load.is_busy,
            );
            reading.detail = serde_json::value::to_raw_value(&trial).ok();
        }
        self.descriptions().entry(case).or_insert(timed.description);
        reading
    }
}

/// Whether a command has a flag, alone or with `=` and a value.
pub(crate) fn has_flag(variant: &Variant, flag: &str) -> bool {
    variant
        .command
        .iter()
        .any(|word| word.split('=').next() == Some(flag))
}

/// Adds those of our flags that the variant's own command does not have.
pub(crate) fn add_flags(command: &mut Command, variant: &Variant, flags: &str) {
    let is_free = |flag: &&str| !has_flag(variant, flag.split('=').next().unwrap_or_default());
    command
        .argv
        .extend(flags.split_whitespace().filter(is_free).map(Into::into));
}

impl<F: Framework> Harness for Suite<F> {
    fn name(&self) -> &str {
        F::NAME
    }

    fn variants(&self) -> &[Variant] {
        &self.listed.variants
    }

    fn case_count(&self) -> usize {
        self.listed.len()
    }

    fn case_name(&self, case: usize) -> Cow<'_, str> {
        self.listed.name(case).into()
    }

    fn describe(&self, case: usize) -> Option<Description> {
        self.descriptions().get(&case).cloned()
    }

    fn explain(&self, process: &exec::Outcome) -> String {
        F::explain(process)
    }

    fn define(&self, include: &mut dyn FnMut(&[u8])) {
        include(format!("{:?}", self.settings.min_time).as_bytes());
        Choice::define(&self.settings.metrics, include);
    }

    fn has_case(&self, case: usize, variant: usize) -> bool {
        self.listed.key(case, variant).is_some()
    }

    fn job_len(&self, cases: &[usize]) -> usize {
        cases.len().min(CASES_PER_JOB)
    }

    fn sampling(&self, case: usize, warm_ups: &[&Measurement]) -> Sampling {
        let given = Length::Given.number(F::TRAITS.shares_load.then_some(case));
        match warm_ups {
            _ if !self.is_length_given => ladder::choose(case, warm_ups, F::TRAITS),
            [] => Sampling::Trial(given),
            _ => Sampling::Settled(given),
        }
    }

    fn command(&self, job: &Job) -> io::Result<Command> {
        let length = Length::of(job.sampling);
        let seconds = (self.settings.min_time).map_or(length.seconds(), |time| time.as_secs_f64());
        F::command(
            &self.listed.variants[job.variant],
            &self.keys_of(job),
            length,
            seconds,
            job.scratch()?,
        )
    }

    fn read(&self, job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>> {
        let keys = self.keys_of(job);
        let reports = job
            .scratch()
            .map(|scratch| F::read(&keys, scratch, process));
        let mut reports = reports.unwrap_or_default();
        let reading = |(&case, key)| {
            Some(match reports.remove(key)? {
                Ok(timed) => self.reading(job, case, timed),
                Err(outcome) => outcome.into(),
            })
        };
        job.cases.iter().zip(keys).map(reading).collect()
    }
}
