//! Running a whole sweep: opening its journal, finding what is left, and starting the workers.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use benchforge_compare::Stopping;
use benchforge_exec::{Cancel, Command};
use benchforge_results::{Exceptions, Journal, Measurement, Results, Rounds, Shard};
use indexmap::IndexMap;

use crate::case::{Case, Rule};
use crate::dispatch::Dispatcher;
use crate::ledger::Ledger;
use crate::worker::{Shared, Worker};
use crate::{Error, Event, Gpu, Harness, Job, Progress, identity, plan, turn};

/// The GPU that a job uses when the engine chooses none.
const DEFAULT_GPU: &str = "0";

/// How to run a sweep. The default is one round, kept in memory, going on after a failure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The results folder, if a journal is to be kept.
    pub folder: Option<PathBuf>,
    /// Whether to continue the run in that folder, if it has one.
    pub resume: bool,
    /// Whether a resumed run measures its failed cases afresh.
    pub retry_failed: bool,
    /// When a case is done.
    pub rounds: Rounds,
    /// Whether round 0, a warm-up, comes first.
    pub warm_up: bool,
    /// The seed of the order of variants. A resumed run keeps the one it began with.
    pub seed: u64,
    /// How long one job may run.
    pub timeout: Option<Duration>,
    /// How often a failed case is tried again before the failure counts.
    pub retries: u32,
    /// Whether the sweep goes on after the round in which a case failed.
    pub keep_going: bool,
    /// The GPUs to spread cases over. With none, jobs run one at a time and see what we see.
    pub gpus: Vec<Gpu>,
    /// The part of the sweep to run, if not all.
    pub shard: Option<Shard>,
    /// Ends the sweep early. What was measured until then is kept.
    pub cancel: Option<Cancel>,
    /// The command line, for the record.
    pub invocation: Vec<String>,
    /// The cases that have thresholds of their own, or may be missing.
    pub exceptions: Exceptions,
    /// Why the results cannot be whole, such as lines of the input that were refused.
    pub gaps: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            folder: None,
            resume: false,
            retry_failed: false,
            rounds: Rounds::fixed(1),
            warm_up: false,
            seed: 0,
            timeout: None,
            retries: 0,
            keep_going: true,
            gpus: Vec::new(),
            shard: None,
            cancel: None,
            invocation: Vec::new(),
            exceptions: Exceptions::default(),
            gaps: Vec::new(),
        }
    }
}

/// Runs the sweep, and returns all its results in the harness's order, earlier ones included.
///
/// A sweep that was cancelled, or that stopped at a failure, says so in [`Results::gaps`].
pub fn run(
    harness: &dyn Harness,
    options: &Options,
    observe: &(dyn Fn(Event) + Sync),
) -> Result<Results, Error> {
    let mut ledger = open(harness, options)?;
    ledger.results.gaps.clone_from(&options.gaps);
    if let Some(journal) = &mut ledger.journal {
        journal.set_gaps(&options.gaps);
    }
    let rule = Rule {
        stopping: Stopping::new(
            &options.rounds,
            harness.case_count(),
            harness.variants().len(),
        ),
        is_fixed: matches!(options.rounds, Rounds::Fixed { .. }),
        first_round: u32::from(!options.warm_up),
    };
    let Left { fresh, pinned } = find_what_is_left(harness, options, &rule, &mut ledger)?;
    observe(Event::Progress(ledger.progress));

    let workers = pinned.len();
    let cut = |cases: &Vec<usize>| {
        plan::batches(harness, cases, 1)
            .map(|range| cases[range].to_vec())
            .collect()
    };
    let ranges: Vec<_> = plan::batches(harness, &fresh, workers).collect();
    let fresh_batches = ranges.into_iter().map(move |range| fresh[range].to_vec());
    let shared = Shared {
        harness,
        options,
        observe,
        rule,
        seed: ledger
            .results
            .header
            .as_ref()
            .map_or(options.seed, |header| header.seed),
        ledger: Mutex::new(ledger),
        dispatcher: Dispatcher::new(
            fresh_batches,
            pinned.iter().map(cut).collect(),
            options.keep_going,
        ),
    };
    std::thread::scope(|scope| {
        let shared = &shared;
        let others: Vec<_> = (1..workers)
            .map(|seat| scope.spawn(move || Worker::new(shared, seat).work()))
            .collect();
        others
            .into_iter()
            .fold(Worker::new(shared, 0).work(), |result, other| {
                result.and(
                    other
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                )
            })
    })?;

    let Ledger {
        mut results,
        journal,
        progress,
        ..
    } = shared
        .ledger
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    let unfinished = progress.cases - progress.cases_done;
    if let Some(journal) = journal {
        journal.close(unfinished == 0)?;
    }
    if unfinished > 0 {
        results.gaps.push(format!(
            "the run stopped with {unfinished} of {} cases unfinished",
            progress.cases
        ));
    }
    results
        .cases
        .retain(|_, measurements| !measurements.is_empty());
    Ok(results)
}

/// Shows `visit` the jobs of the first round, and starts none.
pub fn dry_run(
    harness: &dyn Harness,
    options: &Options,
    mut visit: impl FnMut(&Job, &Command),
) -> Result<(), Error> {
    // Sorted hashes rule out twins for a fraction of what holding every name costs.
    let hash = |case| xxhash_rust::xxh3::xxh3_64(harness.case_name(case).as_bytes());
    let mut hashes: Vec<_> = (0..harness.case_count()).map(hash).collect();
    hashes.sort_unstable();
    check_variants(harness)?;
    if !hashes.is_sorted_by(|one, next| one < next) {
        planned_cases(harness)?;
    }
    drop(hashes);
    let cases = plan::cases_of(harness, options.shard);
    for (turn, batch) in plan::batches(harness, &cases, options.gpus.len().max(1)).enumerate() {
        let gpu = turn
            .checked_rem(options.gpus.len())
            .map(|seat| &options.gpus[seat]);
        for variant in 0..harness.variants().len() {
            let own: Vec<_> = cases[batch.clone()]
                .iter()
                .copied()
                .filter(|&case| harness.has_case(case, variant))
                .collect();
            let mut rest = own.as_slice();
            while !rest.is_empty() {
                let cases;
                (cases, rest) = rest.split_at(plan::job_len(harness, rest));
                let job = Job {
                    cases,
                    variant,
                    round: u32::from(!options.warm_up),
                    device: gpu.map(|gpu| &*gpu.name),
                    warm_ups: &vec![None; cases.len()],
                    baseline_warm_up: None,
                    scratch: OnceCell::new(),
                };
                visit(&job, &turn::command(harness, &job, options, gpu)?);
            }
        }
    }
    Ok(())
}

/// Reads what the shards of this sweep wrote, in the order that [`run`] would return it.
pub fn read_folder(harness: &dyn Harness, folder: &Path) -> Result<Results, Error> {
    let mut results = benchforge_results::read(folder)?;
    let mut ordered = planned_cases(harness)?;
    ordered.extend(results.cases);
    ordered.retain(|_, measurements| !measurements.is_empty());
    results.cases = ordered;
    Ok(results)
}

/// Every case, without measurements, at the position that is its number.
pub(crate) fn planned_cases(
    harness: &dyn Harness,
) -> Result<IndexMap<String, Vec<Measurement>>, Error> {
    check_variants(harness)?;
    let mut cases = IndexMap::with_capacity(harness.case_count());
    for case in 0..harness.case_count() {
        let mut name = harness.case_name(case).into_owned();
        name.shrink_to_fit();
        if cases.insert(name, Vec::new()).is_some() {
            return Err(Error::DuplicateName(harness.case_name(case).into_owned()));
        }
    }
    Ok(cases)
}

fn check_variants(harness: &dyn Harness) -> Result<(), Error> {
    let mut names = HashSet::new();
    let mut variants = harness.variants().iter();
    match variants.find(|variant| !names.insert(&variant.name)) {
        Some(twin) => Err(Error::DuplicateName(twin.name.clone())),
        None => Ok(()),
    }
}

fn open(harness: &dyn Harness, options: &Options) -> Result<Ledger, Error> {
    let cases = planned_cases(harness)?;
    let header = identity::header(harness, options, cases.keys())?;
    Ok(match &options.folder {
        Some(folder) => {
            let (journal, results) = Journal::open(folder, header, options.resume, cases)?;
            Ledger::new(results, Some(journal), options.shard)
        }
        None => Ledger::new(
            Results {
                cases,
                ..Results::begun(header)
            },
            None,
            options.shard,
        ),
    })
}

/// The cases that still need rounds.
struct Left {
    /// Those that any worker may take.
    fresh: Vec<usize>,
    /// For each worker, those that were begun on its GPU.
    pinned: Vec<Vec<usize>>,
}

fn find_what_is_left(
    harness: &dyn Harness,
    options: &Options,
    rule: &Rule,
    ledger: &mut Ledger,
) -> Result<Left, Error> {
    let cases = plan::cases_of(harness, options.shard);
    ledger.progress = Progress {
        cases: cases.len(),
        cases_done: cases.len(),
        ..Progress::default()
    };
    let mut seats: Vec<_> = options.gpus.iter().map(|gpu| &*gpu.name).collect();
    if seats.is_empty() {
        seats.push(DEFAULT_GPU);
    }
    let doubtful_gpus = gpus_without_success(&ledger.results);

    let mut left = Left {
        fresh: Vec::new(),
        pinned: vec![Vec::new(); seats.len()],
    };
    for index in cases {
        let on_doubtful_gpu = |it: &Measurement| {
            it.device
                .as_deref()
                .is_some_and(|gpu| doubtful_gpus.contains(gpu))
        };
        let is_void = |it: &Measurement| {
            it.failure().is_some() && (options.retry_failed || on_doubtful_gpu(it))
        };
        if ledger.results.cases[index].iter().any(is_void) {
            ledger.restart(index);
        }
        let case = Case::new(
            index,
            std::mem::take(&mut ledger.results.cases[index]),
            harness,
            rule,
        );
        ledger.progress.advance(rule, None, case.round);
        match (case.round, case.measurements.first()) {
            (None, _) => {}
            (Some(_), None) => left.fresh.push(index),
            (Some(_), Some(first)) => {
                let gpu = first.device.as_deref().unwrap_or(DEFAULT_GPU);
                let seat = seats.iter().position(|seat| *seat == gpu).ok_or_else(|| {
                    let name = harness.case_name(index);
                    Error::Gpus(format!(
                        "`{name}` was begun on GPU {gpu} and must end there; resume with that GPU"
                    ))
                })?;
                left.pinned[seat].push(index);
            }
        }
        ledger.results.cases[index] = case.measurements;
    }
    Ok(left)
}

/// The GPUs on which every job failed while another worked. The run died before their trial.
fn gpus_without_success(results: &Results) -> HashSet<String> {
    let mut has_worked: IndexMap<&str, bool> = IndexMap::new();
    for measurement in results.cases.values().flatten() {
        if let Some(gpu) = &measurement.device {
            *has_worked.entry(gpu).or_default() |= measurement.failure().is_none();
        }
    }
    let any_worked = has_worked.values().any(|&worked| worked);
    has_worked
        .into_iter()
        .filter(|&(_, worked)| any_worked && !worked)
        .map(|(gpu, _)| gpu.into())
        .collect()
}
