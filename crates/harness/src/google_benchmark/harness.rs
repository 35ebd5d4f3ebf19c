//! The harness: which cases share a process, its flags, and what its output says.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use benchforge_exec::{self as exec, Command, Runner};
use benchforge_results::{Failure, Measurement, Outcome, Value, Variant};
use benchforge_sweep::{Harness, Job, Reading, Sampling, explain_failure};

use super::list::{self, Program};
use super::load::Load;
use super::sampling::{self, Plan, Trial};
use super::saved::{self, Clocks, Report, has_part};
use super::{counters, filter, hints};
use crate::framework::listed::{CASES_PER_JOB, Listed};
use crate::framework::load::was_held_up;
use crate::framework::{Choice, Error, Settings};
use crate::saved::CaseNames;

/// Each process goes through all the program's names, so larger programs get larger jobs.
const JOBS_PER_ROUND: usize = 16;
/// A job's filter is one argument, and `std::regex` takes stack for each of its letters.
const FILTER_BYTES: usize = 16 << 10;
/// Every flag is also read from the environment, and these two leave nothing to measure.
const UNWANTED_VARIABLES: [&str; 2] = ["BENCHMARK_DRY_RUN", "BENCHMARK_LIST_TESTS"];
/// Any time at all gives one untimed iteration, which takes a lazy start upon itself.
const FIRST_CALL_FLAG: &str = "--benchmark_min_warmup_time=0.000000001";
/// A value of the context whose length moves the stack and the heap.
const PADDING: &str = "padding";
const PAGE: usize = 4096;
/// How the last line begins of the context that the library prints on stderr before it measures.
const CONTEXT_ENDINGS: [&str; 3] = ["Load Average: ", "***WARNING*** ", "padding: "];
/// A case waits if its real time exceeds its CPU time by this factor.
const WAITING: f64 = 1.03;

/// The cases of all variants, in the order in which they were first listed.
#[derive(Debug)]
pub struct GoogleBenchmark {
    /// A key is the name in the program, which several cases may share.
    listed: Listed,
    programs: Vec<Program>,
    /// Every name of every program, sorted, if there are enough cases to make that worth knowing.
    all_names: Option<Vec<String>>,
    clocks: Clocks,
    choices: Vec<Choice>,
    /// By case and variant.
    crashes: Mutex<HashMap<(usize, usize), Crash>>,
}

/// A case that crashed alone. The library does that when all that is chosen of a `Complexity()`
/// family skips, so the case is tried once more, with its family.
#[derive(Debug)]
struct Crash {
    message: String,
    is_retried: bool,
}

impl GoogleBenchmark {
    /// Asks each variant for its cases.
    pub fn list(
        variants: Vec<Variant>,
        settings: &Settings,
        runner: &mut Runner,
    ) -> Result<Self, Error> {
        let (mut lists, mut programs) = (Vec::new(), Vec::new());
        for variant in &variants {
            let (registered, program) = list::list(variant, settings, runner)?;
            let mut names = CaseNames::default();
            let cases = (registered.iter()).map(|key| (names.next(key).into(), key.clone()));
            lists.push(Vec::from_iter(cases));
            programs.push(program);
        }
        let listed = Listed::new(variants, lists)?;
        let all_names = (listed.len() > CASES_PER_JOB * JOBS_PER_ROUND)
            .then(|| list::all_names(&listed.variants, settings, runner))
            .transpose()?;
        Ok(Self {
            listed,
            programs,
            all_names,
            clocks: Clocks::new(),
            choices: settings.metrics.clone(),
            crashes: Mutex::default(),
        })
    }

    fn filter(&self, cases: impl IntoIterator<Item = usize>) -> String {
        let names = cases.into_iter().map(|case| self.listed.any_key(case));
        filter::exactly(names.collect(), self.all_names.as_deref())
    }

    fn crashes(&self) -> MutexGuard<'_, HashMap<(usize, usize), Crash>> {
        self.crashes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A case and its nearest neighbours whose names begin alike.
    fn family(&self, case: usize) -> impl Iterator<Item = usize> {
        let stem = |case: usize| self.listed.any_key(case).split('/').next();
        let near = case.saturating_sub(CASES_PER_JOB)..self.listed.len().min(case + 2);
        near.filter(move |&other| stem(other) == stem(case))
    }

    /// What a job wrote, by the names of its cases.
    fn reports(&self, job: &Job, process: &exec::Outcome) -> Option<HashMap<String, Report>> {
        let path = output_file(job).ok()?;
        let mut json = fs::read(&path).ok()?;
        if !process.status.is_success() {
            // The file is flushed after each case, so this keeps those before a crash or hang.
            // It spoils a whole file, whose process failed for a cause that is yet to be found.
            json.extend(b"]}");
        }
        let text = String::from_utf8_lossy(&json);
        let reports = saved::reports(&path, &text).inspect_err(|error| tracing::info!("{error}"));
        let failures = || {
            let hint = hints::hint(&text).filter(|_| process.status.is_success())?;
            let failure = |&case: &usize| (self.case_name(case).into(), Err(Outcome::failed(hint)));
            Some(job.cases.iter().map(failure).collect())
        };
        reports.ok().map(HashMap::from_iter).or_else(failures)
    }

    fn reading(
        &self,
        job: &Job,
        process: &exec::Outcome,
        load: &Load,
        name: &str,
        report: Report,
    ) -> Reading {
        let mut repetitions = match report {
            Ok(repetitions) => repetitions,
            Err(outcome) => return outcome.into(),
        };
        let plan = Plan::from_number(job.sampling);
        if plan == Plan::Counted && repetitions.len() > 1 {
            repetitions.remove(0);
        }
        let is_timed = matches!(plan, Plan::Timed { .. });
        let is_manual = has_part(name, "manual_time");
        let cpu: Vec<_> = repetitions.iter().map(|it| it.cpu).collect();
        let real = match load {
            // A clock of the benchmark's own says nothing about gaps.
            _ if is_manual && is_timed && was_held_up(process) => {
                Load::Disturbed.real_times(&repetitions)
            }
            Load::Known { .. } if !is_manual => load.real_times(&repetitions),
            Load::Disturbed if is_timed => load.real_times(&repetitions),
            _ => repetitions.iter().map(|it| it.real).collect(),
        };
        let iterations = repetitions[0].iterations;
        let always_waits = is_manual
            || real
                .iter()
                .zip(&cpu)
                .all(|(real, cpu)| *real > cpu * WAITING);
        let value = |(metric, times): (_, Vec<f64>)| match is_timed {
            true => Value::new(metric, sampling::combine(times, iterations)),
            false => Value::from_samples(metric, times),
        };
        let mut values: Vec<_> =
            (self.clocks.of(name).into_iter().zip([real, cpu]).map(value)).collect();
        let waits = always_waits || values[0].value > values[1].value * WAITING;
        // The library divides its rates by the clock that gates.
        let counters: Vec<_> = match values[0].metric.gate {
            true => counters::at_time(&repetitions, |it| it.real, values[0].value).collect(),
            false => counters::at_time(&repetitions, |it| it.cpu, values[1].value).collect(),
        };
        values.extend(counters);
        Choice::apply(&self.choices, &mut values);
        let mut reading = Reading::from(Outcome::Measured(values));
        if let (Plan::Timed { length, .. }, 0) = (plan, job.round)
            && iterations > 0.0
        {
            let trial = Trial {
                length,
                waits,
                always_waits,
                held_up: was_held_up(process),
                threaded: matches!(load, Load::Disturbed),
            };
            reading.detail = serde_json::value::to_raw_value(&trial).ok();
        }
        reading
    }

    /// What a job of one case comes to, if that is a crash or the second look at one.
    fn review(&self, job: &Job, process: &exec::Outcome, reading: &mut Option<Reading>) {
        let (case, mut crashes) = (job.cases[0], self.crashes());
        let outcome = reading.as_ref().map(|reading| &reading.outcome);
        match (crashes.remove(&(case, job.variant)), outcome) {
            // Only a skip or an error explains the crash. That it ran this time does not.
            (Some(crash), None | Some(Outcome::Measured(_))) => {
                *reading = Some(Outcome::failed(crash.message).into());
            }
            (None, None) if process.status.is_crash() && self.family(case).count() > 1 => {
                let crash = Crash {
                    message: self.explain(process),
                    is_retried: false,
                };
                crashes.insert((case, job.variant), crash);
            }
            _ => {}
        }
    }
}

fn output_file(job: &Job) -> io::Result<PathBuf> {
    Ok(job.scratch()?.join("benchmarks.json"))
}

/// From 1.9.3 on a program turns address randomisation off, and the heap's alignment never had any.
/// One build would then keep a lucky layout in all its processes.
fn padding_flag(job: &Job) -> String {
    let seed = (job.cases[0] as u64) << 32 | u64::from(job.round) << 8 | job.variant as u64;
    let length = fastrand::Rng::with_seed(seed).usize(1..=PAGE);
    format!("--benchmark_context={PADDING}={}", "_".repeat(length))
}

impl Harness for GoogleBenchmark {
    fn name(&self) -> &str {
        "google-benchmark"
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

    fn explain(&self, process: &exec::Outcome) -> String {
        let stderr = process.stderr.text();
        let last = stderr.trim_end().lines().next_back().unwrap_or_default();
        if CONTEXT_ENDINGS.iter().any(|start| last.starts_with(start)) {
            return explain_failure(&exec::Outcome {
                status: process.status,
                ..Default::default()
            });
        }
        explain_failure(process)
    }

    fn define(&self, include: &mut dyn FnMut(&[u8])) {
        for program in &self.programs {
            include(program.flags(Plan::Given).concat().as_bytes());
        }
        Choice::define(&self.choices, include);
    }

    fn has_case(&self, case: usize, variant: usize) -> bool {
        self.listed.key(case, variant).is_some()
    }

    fn job_len(&self, cases: &[usize]) -> usize {
        let most = CASES_PER_JOB.max(self.listed.len().div_ceil(JOBS_PER_ROUND));
        let mut count = cases.len().min(most);
        while count > 1 && self.filter(cases[..count].iter().copied()).len() > FILTER_BYTES {
            count /= 2;
        }
        count
    }

    fn sampling(&self, case: usize, warm_ups: &[&Measurement]) -> Sampling {
        let name = self.listed.any_key(case);
        let plan = if has_part(name, "iterations:") {
            Plan::Counted
        } else if has_part(name, "min_time:") || self.programs.iter().any(Program::sets_sampling) {
            Plan::Given
        } else {
            return sampling::choose(warm_ups);
        };
        match warm_ups {
            [] => Sampling::Trial(plan.number()),
            _ => Sampling::Settled(plan.number()),
        }
    }

    fn will_avoid(&self, case: usize, variant: usize, _failure: &Failure) -> bool {
        let mut crashes = self.crashes();
        let crash = crashes.get_mut(&(case, variant));
        crash.is_some_and(|crash| !std::mem::replace(&mut crash.is_retried, true))
    }

    fn command(&self, job: &Job) -> io::Result<Command> {
        let filter = match job.cases {
            &[case] if self.crashes().contains_key(&(case, job.variant)) => {
                self.filter(self.family(case))
            }
            cases => self.filter(cases.iter().copied()),
        };
        let (plan, program) = (Plan::from_number(job.sampling), &self.programs[job.variant]);
        let mut command = Command::new(&self.listed.variants[job.variant].command);
        command
            .argv
            .extend(program.flags(plan).into_iter().map(Into::into));
        if plan != Plan::Counted && !program.sets_warm_up {
            command.arg(FIRST_CALL_FLAG);
        }
        command
            .arg(format!("--benchmark_filter={filter}"))
            .arg(format!("--benchmark_out={}", output_file(job)?.display()))
            .arg("--benchmark_out_format=json");
        if job.round > 0 {
            command.arg(padding_flag(job));
        }
        command
            .env
            .extend(UNWANTED_VARIABLES.map(|name| (name.into(), None)));
        Ok(command)
    }

    fn read(&self, job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>> {
        let mut reports = self.reports(job, process).unwrap_or_default();
        let on_the_clock = (reports.iter()).filter(|(name, _)| !has_part(name, "manual_time"));
        let load = Load::of(
            process,
            on_the_clock.filter_map(|(_, it)| it.as_deref().ok()),
        );
        let reading = |&case: &usize| {
            let name = self.case_name(case);
            let report = reports.remove(&*name)?;
            Some(self.reading(job, process, &load, self.listed.any_key(case), report))
        };
        let mut readings: Vec<_> = job.cases.iter().map(reading).collect();
        if let [alone] = &mut readings[..] {
            self.review(job, process, alone);
        }
        readings
    }
}
