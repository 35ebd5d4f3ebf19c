//! A repository with the way to build and measure it.

use std::path::PathBuf;

use benchforge_exec::Remote;
use benchforge_harness::command_line::Side;
use benchforge_sweep::Harness;

use crate::{Built, Cache, Cause, Commit, Error, Event, Recipe, Repository, Source};

/// What a check or a bisect works on.
pub struct Project<'a> {
    /// The user's repository.
    pub repository: Repository,
    /// How each revision is built.
    pub recipe: Recipe,
    /// What is measured in each.
    pub benchmarks: Vec<Benchmark<'a>>,
    /// The folder of the [`Cache`].
    pub cache: PathBuf,
    /// The machine on which the benchmarks run, if not this one.
    pub remote: Option<Remote>,
    /// Is told what happens.
    pub observe: &'a dyn Fn(Event),
}

/// One command, which runs in the top folder of each revision.
pub struct Benchmark<'a> {
    /// What its cases' names begin with, if the project has several benchmarks.
    pub name: String,
    /// The command.
    pub command: String,
    /// Makes its harness, given the command in each checkout.
    pub harness: Box<MakeHarness<'a>>,
}

type MakeHarness<'a> = dyn Fn(&[Side]) -> Result<Box<dyn Harness>, Cause> + 'a;

impl Project<'_> {
    /// Builds the commit `base` and then the working tree, which get these names.
    ///
    /// Keep the cache until they are measured, so that no other process builds meanwhile.
    pub fn build_change(
        &self,
        base: &Commit,
        names: [&str; 2],
    ) -> Result<(Cache, Vec<Built>), Error> {
        let base = Source::of_commit(&self.repository, base)?;
        let mut cache = self.open_cache()?;
        let old = cache.build(names[0], &base, &[], self.observe)?;
        let tree = cache.working_tree(&old)?;
        let new = cache.build(names[1], &tree, &[&base], self.observe)?;
        Ok((cache, vec![old, new]))
    }

    /// The same for two commits, which are called by their hashes.
    pub fn build_commits(&self, commits: [&Commit; 2]) -> Result<(Cache, Vec<Built>), Error> {
        let [old, new] = commits.map(|commit| Source::of_commit(&self.repository, commit));
        let (sources, mut cache) = ([&old?, &new?], self.open_cache()?);
        let [old, new] =
            [0, 1].map(|at| cache.build(commits[at].short(), sources[at], &sources, self.observe));
        Ok((cache, vec![old?, new?]))
    }

    pub(crate) fn open_cache(&self) -> Result<Cache, Error> {
        Cache::open(&self.cache, &self.repository, &self.recipe, self.observe)
    }
}
