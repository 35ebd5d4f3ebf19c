//! The results so far and their journal, which all workers share.

use std::mem::take;
use std::sync::{Mutex, MutexGuard, PoisonError};

use benchforge_results::{Description, Journal, Measurement, Results, Shard, UsedFile};

use crate::Error;
use crate::case::Case;
use crate::found::FoundCases;

/// Cases are known by their position in `results.cases`.
pub(crate) struct Ledger {
    pub results: Results,
    pub journal: Option<Journal>,
    next_process: u64,
    /// Shards count in steps, each from its own index, so their processes never share a number.
    process_step: u64,
}

impl Ledger {
    pub(crate) fn new(results: Results, journal: Option<Journal>, shard: Option<Shard>) -> Self {
        let (first, step) = shard.map_or((1, 1), |shard| (shard.index as u64, shard.count as u64));
        let last = results
            .cases
            .values()
            .flatten()
            .map(|measurement| measurement.process)
            .max();
        let next_process = last.map_or(first, |last| last.saturating_add(step));
        Self {
            results,
            journal,
            next_process,
            process_step: step,
        }
    }

    pub(crate) fn new_process(&mut self) -> u64 {
        let process = self.next_process;
        self.next_process = process.saturating_add(self.process_step);
        process
    }

    /// Keeps the output of a failed job, if there is a folder for it, and returns where.
    pub(crate) fn keep_log(
        &self,
        process: u64,
        log: impl FnOnce() -> Vec<u8>,
    ) -> Result<Option<String>, Error> {
        Ok(self
            .journal
            .as_ref()
            .map(|journal| journal.write_log(process, &log()))
            .transpose()?)
    }

    /// Writes one job's measurements to the journal. Their worker holds them until it is done.
    pub(crate) fn record(
        &mut self,
        measurements: &[(usize, Measurement)],
        found: &[Vec<(String, Measurement)>],
    ) -> Result<(), Error> {
        let Some(journal) = &mut self.journal else {
            return Ok(());
        };
        for ((case, measurement), found) in measurements.iter().zip(found) {
            let (name, _) = self.results.cases.get_index(*case).expect("a planned case");
            journal.add_with_found(name, measurement, found);
        }
        Ok(journal.commit()?)
    }

    /// Notes files that the variants use. The journal learns of them with the next records.
    pub(crate) fn add_used(&mut self, files: Vec<UsedFile>) {
        if let Some(journal) = &mut self.journal {
            files.iter().for_each(|file| journal.add_used(file.clone()));
        }
        self.results.used.extend(files);
    }

    /// Voids what a case has so far. The journal learns of it with the next records.
    pub(crate) fn restart(&mut self, case: usize) {
        let name = self.name(case).to_owned();
        self.results.restart(&name);
        if let Some(journal) = &mut self.journal {
            journal.restart(&name);
        }
    }

    /// Blames a case for now. The journal learns of it with the next records.
    pub(crate) fn suspect(&mut self, case: &str, failure: &Measurement) {
        if let Some(journal) = &mut self.journal {
            journal.add(case, failure);
        }
    }

    /// Takes that back, likewise.
    pub(crate) fn acquit(&mut self, case: &str, failure: &Measurement) {
        if let Some(journal) = &mut self.journal {
            journal.withdraw(case, failure.process);
        }
    }

    fn name(&self, case: usize) -> &str {
        self.results
            .cases
            .get_index(case)
            .expect("a planned case")
            .0
    }

    /// Keeps a case's description, unless it has one.
    pub(crate) fn describe(&mut self, case: &str, description: Description) {
        if self.results.cases[case].described.is_none() {
            if let Some(journal) = &mut self.journal {
                journal.describe(case, &description);
            }
            self.results.describe(case, description);
        }
    }

    /// Notes that the case `name` was found in a planned one. No other case may have its name.
    pub(crate) fn claim(&mut self, planned: usize, name: &str) -> Result<(), Error> {
        let found = self.results.found.get(self.name(planned));
        if found.is_some_and(|found| found.contains(name)) {
            return Ok(());
        } else if self.results.cases.contains_key(name) {
            return Err(Error::DuplicateName(name.into()));
        }
        self.results.cases.insert(name.into(), Default::default());
        let planned = self.name(planned).to_owned();
        self.results
            .found
            .entry(planned)
            .or_default()
            .insert(name.into());
        Ok(())
    }

    /// The measurements of a case, and of those that were found in it.
    pub(crate) fn measurements(&self, case: usize) -> impl Iterator<Item = &Measurement> {
        let found = self
            .results
            .found
            .get(self.name(case))
            .into_iter()
            .flatten();
        let found = found.flat_map(|name| &self.results.cases[name]);
        self.results.cases[case].iter().chain(found)
    }

    /// Hands those over, until [`give_back`](Self::give_back).
    pub(crate) fn lend(&mut self, case: usize) -> (Vec<Measurement>, FoundCases) {
        let Results { cases, found, .. } = &mut self.results;
        let names = cases.get_index(case).and_then(|(name, _)| found.get(name));
        let names = names.into_iter().flatten();
        let found = FoundCases::new(names.map(|name| (name.clone(), take(&mut *cases[name]))));
        (take(&mut *cases[case]), found)
    }

    pub(crate) fn give_back(&mut self, case: Case) {
        self.results.cases[case.index].measurements = case.measurements;
        for (name, measurements) in case.found.into_cases() {
            self.results.cases.entry(name).or_default().measurements = measurements;
        }
    }
}

/// A worker's panic ends the sweep by another path, so poison needs no handling here.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
