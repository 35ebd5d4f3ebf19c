//! How far each shard has come, as its journal tells.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use benchforge_results::{Error, Header, Shard, journal_path, read_header, read_shard};

use crate::sweep::planned_cases;
use crate::{Harness, Options, identity};

pub(super) struct Shards<'a> {
    folder: &'a Path,
    options: &'a Options,
    /// What every task should write first.
    header: Header,
    /// The shard with index 1 comes first.
    journals: Vec<Journal>,
}

#[derive(Clone, Copy, Default)]
struct Journal {
    bytes: u64,
    cases: usize,
    measurements: usize,
    is_finished: bool,
    has_failure: bool,
}

impl<'a> Shards<'a> {
    pub(super) fn open(
        harness: &dyn Harness,
        options: &'a Options,
        folder: &'a Path,
        count: usize,
    ) -> Result<Self, crate::Error> {
        let one_task = Options {
            folder: Some(folder.to_owned()),
            shard: Some(Shard { index: 1, count }),
            ..options.clone()
        };
        let (header, _) = identity::header(harness, &one_task, planned_cases(harness)?.keys())?;
        if !options.resume && read_header(folder)?.is_some() {
            return Err(Error::Used {
                folder: folder.to_owned(),
            }
            .into());
        }
        let shards = Self {
            folder,
            options,
            header,
            journals: vec![Journal::default(); count],
        };
        shards.check()?;
        Ok(shards)
    }

    /// Refuses journals of another run than ours.
    pub(super) fn check(&self) -> Result<(), Error> {
        match read_header(self.folder)?.and_then(|begun| begun.difference(&self.header)) {
            Some(difference) => Err(Error::Changed {
                folder: self.folder.to_owned(),
                difference,
            }),
            None => Ok(()),
        }
    }

    /// Reads the journals that have changed.
    pub(super) fn refresh(&mut self) -> Result<(), Error> {
        // NFS remembers that a journal was absent until its folder is opened again.
        let _ = fs::read_dir(self.folder);
        let count = self.journals.len();
        for (index, journal) in (1..).zip(&mut self.journals) {
            let shard = Shard { index, count };
            // NFS may report an old size until the file is opened.
            let file = File::open(journal_path(self.folder, Some(shard)));
            let bytes = file
                .and_then(|file| file.metadata())
                .map_or(0, |file| file.len());
            if bytes != journal.bytes
                && let Some((results, is_finished)) = read_shard(self.folder, shard)?
            {
                *journal = Journal {
                    bytes,
                    cases: results.cases.len(),
                    measurements: results.cases.values().map(|case| case.len()).sum(),
                    is_finished,
                    has_failure: results.failures().next().is_some(),
                };
            }
        }
        Ok(())
    }

    /// The shards for which a resumed run has something to do.
    pub(super) fn with_work(&self) -> Vec<usize> {
        self.such_that(|journal| {
            !journal.is_finished || (journal.has_failure && self.options.retry_failed)
        })
    }

    /// The shards that neither finished nor stopped at a failure, as a local run would have.
    pub(super) fn cut_short(&self) -> Vec<usize> {
        self.such_that(|journal| {
            !journal.is_finished && (self.options.keep_going || !journal.has_failure)
        })
    }

    fn such_that(&self, holds: impl Fn(&Journal) -> bool) -> Vec<usize> {
        (1..)
            .zip(&self.journals)
            .filter(|(_, journal)| holds(journal))
            .map(|(index, _)| index)
            .collect()
    }

    /// The number of measurements of each shard.
    pub(super) fn sizes(&self) -> BTreeMap<usize, usize> {
        (1..)
            .zip(self.journals.iter().map(|journal| journal.measurements))
            .collect()
    }

    pub(super) fn cases_measured(&self) -> usize {
        self.journals.iter().map(|journal| journal.cases).sum()
    }
}
