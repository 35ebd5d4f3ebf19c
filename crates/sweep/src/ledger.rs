//! The results so far and their journal, which all workers share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use benchforge_results::{Journal, Measurement, Results, Shard, UsedFile};

use crate::{Error, Harness};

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
    pub(crate) fn record(&mut self, measurements: &[(usize, Measurement)]) -> Result<(), Error> {
        let Some(journal) = &mut self.journal else {
            return Ok(());
        };
        for (case, measurement) in measurements {
            journal.add(
                self.results
                    .cases
                    .get_index(*case)
                    .expect("a planned case")
                    .0,
                measurement,
            );
        }
        Ok(journal.commit()?)
    }

    /// Keeps the description of a planned case, unless it has one already.
    pub(crate) fn describe(&mut self, harness: &dyn Harness, case: usize) {
        let (name, _) = self.results.cases.get_index(case).expect("a planned case");
        if !self.results.descriptions.contains_key(name)
            && let Some(description) = harness.describe(case)
        {
            if let Some(journal) = &mut self.journal {
                journal.describe(name, &description);
            }
            self.results.descriptions.insert(name.clone(), description);
        }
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
        let (name, measurements) = self
            .results
            .cases
            .get_index_mut(case)
            .expect("a planned case");
        measurements.clear();
        if let Some(journal) = &mut self.journal {
            journal.restart(name);
        }
    }
}

/// A worker's panic ends the sweep by another path, so poison needs no handling here.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
