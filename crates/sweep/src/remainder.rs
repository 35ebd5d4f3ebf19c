//! What a sweep still has to do, given what its journal holds.

use std::collections::HashMap;

use benchforge_results::{Journal, Measurement, Results};

use crate::case::{Case, Rule};
use crate::ledger::Ledger;
use crate::{Error, Harness, Options, identity, plan};

/// The GPU that a job uses when the engine chooses none.
const DEFAULT_GPU: &str = "0";
/// A GPU that is no longer used is taken to be broken if this many jobs failed on it, and none worked.
const TELLING_FAILURES: usize = 3;

/// The cases that still need rounds.
pub(crate) struct Remainder {
    /// How many cases the shard has in all.
    pub cases: usize,
    /// Those that any worker may take.
    pub fresh: Vec<usize>,
    /// For each worker, those that were begun on its GPU.
    pub pinned: Vec<Vec<usize>>,
    /// For each worker, those that failed on its GPU if nothing has worked there.
    pub doubtful: Vec<Vec<usize>>,
}

impl Remainder {
    pub(crate) fn find(
        harness: &dyn Harness,
        options: &Options,
        rule: &Rule,
        ledger: &mut Ledger,
    ) -> Result<Self, Error> {
        let cases = plan::cases_of(harness, options.shard);
        let mut seats: Vec<_> = options.gpus.iter().map(|gpu| &*gpu.name).collect();
        if seats.is_empty() {
            seats.push(DEFAULT_GPU);
        }
        let seat_of = |gpu: &str| seats.iter().position(|seat| *seat == gpu);
        let untried = match is_finished(ledger) {
            true => HashMap::new(),
            false => gpus_without_success(&ledger.results),
        };
        let mut left = Self {
            cases: cases.len(),
            fresh: Vec::new(),
            pinned: vec![Vec::new(); seats.len()],
            doubtful: vec![Vec::new(); seats.len()],
        };
        for index in cases {
            let is_failure = |it: &&Measurement| it.failure().is_some();
            let failed = ledger.measurements(index).find(is_failure);
            if let Some(failed) = failed {
                let gpu = failed.device.as_deref().unwrap_or_default();
                match (untried.get(gpu), seat_of(gpu)) {
                    _ if options.retry_failed => ledger.restart(index),
                    (Some(TELLING_FAILURES..), None) => ledger.restart(index),
                    (Some(_), Some(seat)) if seats.len() > 1 => left.doubtful[seat].push(index),
                    _ => {}
                }
            }
            let measurements = ledger.lend(index);
            let case = Case::new(index, measurements, harness, rule);
            match (case.round, case.measurements.first()) {
                (None, _) => {}
                (Some(_), None) => left.fresh.push(index),
                (Some(_), Some(first)) => {
                    let gpu = first.device.as_deref().unwrap_or(DEFAULT_GPU);
                    let seat = seat_of(gpu).ok_or_else(|| {
                        let name = harness.case_name(index);
                        Error::Gpus(format!(
                            "`{name}` was begun on GPU {gpu} and must end there; resume with that GPU"
                        ))
                    })?;
                    left.pinned[seat].push(index);
                }
            }
            ledger.give_back(case);
        }
        Ok(left)
    }
}

/// The most rounds of any case, if the run has finished and may go on here.
///
/// Shards are often gathered on a login node, which must not add its own times to theirs.
pub(crate) fn rounds_to_extend(ledger: &Ledger) -> Option<u32> {
    let results = &ledger.results;
    let rounds = results.cases.values().flatten().map(|it| it.round);
    (is_finished(ledger) && identity::has_run_here(results)).then(|| rounds.max())?
}

fn is_finished(ledger: &Ledger) -> bool {
    ledger.journal.as_ref().is_some_and(Journal::is_finished)
}

/// The failures on each GPU where every job failed while another worked. The run died before its trial.
fn gpus_without_success(results: &Results) -> HashMap<String, usize> {
    let mut failures: HashMap<&str, Option<usize>> = HashMap::new();
    for measurement in results.cases.values().flatten() {
        if let Some(gpu) = &measurement.device {
            let count = failures.entry(gpu).or_insert(Some(0));
            *count = measurement.failure().and(*count).map(|count| count + 1);
        }
    }
    let any_worked = failures.values().any(Option::is_none);
    let failed = failures.into_iter().filter(|_| any_worked);
    (failed.filter_map(|(gpu, count)| Some((gpu.into(), count?)))).collect()
}
