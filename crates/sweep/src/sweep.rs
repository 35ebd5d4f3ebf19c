//! Running a whole sweep: opening its journal, finding what is left, and starting the workers.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use benchforge_compare::{CaseRules, Stopping};
use benchforge_exec::Command;
use benchforge_results::{Journal, Results, redact};
use indexmap::IndexMap;

use crate::case::{Case, Rule};
use crate::dispatch::Dispatcher;
use crate::ledger::Ledger;
use crate::progress::Forecast;
use crate::remainder::{self, Remainder};
use crate::shared::Shared;
use crate::steps::Steps;
use crate::watch::Watch;
use crate::worker::Worker;
use crate::{Error, Event, Harness, Job, Options, Step, identity, launch, plan};

/// Runs the sweep, and returns all its results in the harness's order, earlier ones included.
///
/// A sweep that was cancelled, or that stopped at a failure, says so in [`Results::gaps`].
pub fn run(
    harness: &dyn Harness,
    options: &Options,
    observe: &(dyn Fn(Event) + Sync),
) -> Result<Results, Error> {
    let mut rule = rule(harness, options)?;
    let (mut ledger, watch) = open(harness, options)?;
    for warning in std::mem::take(&mut ledger.results.warnings) {
        observe(Event::Warning(&warning));
    }
    if let Some(rounds) = remainder::rounds_to_extend(&ledger) {
        rule.stopping = rule.stopping.extended_from(rounds);
    }
    let Remainder {
        cases,
        fresh,
        pinned,
        doubtful,
    } = Remainder::find(harness, options, &rule, &mut ledger)?;
    let left = fresh.len() + pinned.iter().map(Vec::len).sum::<usize>();
    let forecast = Forecast::new(cases, left, pinned.len());
    observe(Event::Progress(forecast.progress()));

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
        watch: watch.map(Mutex::new),
        forecast: Mutex::new(forecast),
        step_turn: Mutex::default(),
        has_warned_of_tracing: Default::default(),
        dispatcher: Dispatcher::new(
            fresh_batches,
            pinned.iter().map(cut).zip(doubtful).collect(),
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

    shared.check_files(true)?;
    let progress = crate::ledger::lock(&shared.forecast).progress();
    let Ledger {
        mut results,
        journal,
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

/// Shows `visit` the jobs of the first round with their untimed steps, and starts none.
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
    let rule = rule(harness, options)?;
    let cases = plan::cases_of(harness, options.shard);
    for (turn, batch) in plan::batches(harness, &cases, options.gpus.len().max(1)).enumerate() {
        let gpu = turn
            .checked_rem(options.gpus.len())
            .map(|seat| &options.gpus[seat]);
        let begin = |&index: &usize| Case::new(index, Default::default(), harness, &rule);
        let batch: Vec<_> = cases[batch].iter().map(begin).collect();
        let mut steps = Steps::default();
        for variant in 0..harness.variants().len() {
            for group in plan::alike(&batch, variant, rule.first_round) {
                let mut rest = group.as_slice();
                while !rest.is_empty() {
                    let cases;
                    (cases, rest) = rest.split_at(plan::job_len(harness, rest));
                    let mut job = Job::new(cases, variant, rule.first_round);
                    job.device = gpu.map(|gpu| &*gpu.name);
                    job.sampling = Case::find(&batch, cases[0]).sampling;
                    let place = |command| launch::placed(command, harness, &job, options, gpu);
                    for step in [Step::Setup, Step::Prepare] {
                        if let Some(command) = steps.due(step, harness, &job, place) {
                            visit(&job, &command);
                            steps.done(step, command);
                        }
                    }
                    visit(&job, &launch::command(harness, &job, options, gpu)?);
                }
            }
        }
        for cleanup in steps.end() {
            let (cases, variant) = &cleanup.owners[0];
            let job = Job::new(cases, *variant, rule.first_round);
            visit(&job, &cleanup.command);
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
) -> Result<IndexMap<String, benchforge_results::Case>, Error> {
    check_variants(harness)?;
    let mut cases = IndexMap::with_capacity(harness.case_count());
    for case in 0..harness.case_count() {
        let mut name = harness.case_name(case).into_owned();
        name.shrink_to_fit();
        if cases.insert(name, Default::default()).is_some() {
            return Err(Error::DuplicateName(harness.case_name(case).into_owned()));
        }
    }
    Ok(cases)
}

fn check_variants(harness: &dyn Harness) -> Result<(), Error> {
    let mut names = HashSet::new();
    let mut variants = harness.variants().iter();
    match variants.find(|variant| !names.insert(redact(&variant.name))) {
        Some(twin) => Err(Error::DuplicateName(twin.name.clone())),
        None => Ok(()),
    }
}

fn rule(harness: &dyn Harness, options: &Options) -> Result<Rule, Error> {
    if let Some(shard) = options
        .shard
        .filter(|it| !(1..=it.count).contains(&it.index))
    {
        return Err(Error::Shard(shard));
    }
    let (cases, variants) = (harness.case_count(), harness.variants().len());
    let rules = CaseRules::new(&options.exceptions)?;
    Ok(Rule {
        stopping: Stopping::new(&options.rounds, cases, variants).with_rules(rules.clone()),
        exceptions: rules,
        first_round: u32::from(!options.warm_up),
    })
}

/// The results so far, and the watch on their files.
fn open(harness: &dyn Harness, options: &Options) -> Result<(Ledger, Option<Watch>), Error> {
    let cases = planned_cases(harness)?;
    let (header, mut watch) = identity::header(harness, options, cases.keys())?;
    let (mut results, mut journal) = match &options.folder {
        Some(folder) => {
            let (journal, results) = Journal::open(folder, header, options.resume, cases)?;
            let used = identity::files_used(&results);
            let is_here = identity::has_run_here(&results);
            if let Some(path) = watch.as_mut().and_then(|it| it.inherit(&used, is_here)) {
                return Err(Error::Results(benchforge_results::Error::Changed {
                    folder: folder.clone(),
                    difference: format!("{} changed", path.display()),
                }));
            }
            (results, Some(journal))
        }
        None => {
            let begun = Results::begun(header);
            (Results { cases, ..begun }, None)
        }
    };
    results.gaps.clone_from(&options.gaps);
    if let Some(journal) = &mut journal {
        journal.set_gaps(&options.gaps);
    }
    Ok((Ledger::new(results, journal, options.shard), watch))
}
