//! Declaring a check with what it needs, and running it.

use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;

use crate::workspace::{Binaries, Material};

/// What a check needs beyond the programs that `.ci/install` installs.
#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    Nothing,
    Corpus,
    /// The corpus, and the checkout of the upstream project that has this name.
    Upstream(&'static str),
}

/// A check that a group has declared.
pub struct Declared {
    pub name: String,
    pub needs: Needs,
    /// `None` if it was not run.
    pub passed: Option<bool>,
}

/// What checks work with.
pub struct Suite<'a> {
    pub binaries: &'a Binaries,
    pub material: &'a Material,
    /// The names of the checks to run. The others are only recorded.
    chosen: &'a [&'a str],
    declared: &'a Mutex<Vec<Declared>>,
}

impl Suite<'_> {
    /// Lets `groups` declare their checks, runs the chosen ones, and returns all of them.
    pub(super) fn visit(
        binaries: &Binaries,
        material: &Material,
        chosen: &[&str],
        groups: impl FnOnce(&Suite),
    ) -> Vec<Declared> {
        let declared = Mutex::default();
        groups(&Suite {
            binaries,
            material,
            chosen,
            declared: &declared,
        });
        declared.into_inner().expect("no check holds the lock")
    }

    /// Declares a check, which says on success what it saw, such as "13 specs match".
    ///
    /// It is refused the corpus, so that it cannot pass only for those who have one.
    pub fn check(&self, name: &str, check: impl FnOnce(&Suite) -> Result<String>) {
        let material = &self.material.without_corpus();
        self.declare(name, Needs::Nothing, || check(&Suite { material, ..*self }));
    }

    /// Declares a check that reads the reference corpus.
    pub fn check_corpus(&self, name: &str, check: impl FnOnce(&Suite) -> Result<String>) {
        self.declare(name, Needs::Corpus, || check(self));
    }

    /// Declares a check on the checkout that `--upstream` gives for `project`.
    pub fn check_upstream(
        &self,
        name: &str,
        project: &'static str,
        check: impl FnOnce(&Suite, &Path) -> Result<String>,
    ) {
        self.declare(name, Needs::Upstream(project), || {
            let checkout = self.material.upstream(project);
            check(self, checkout.expect("it is chosen only with its checkout"))
        });
    }

    fn declare(&self, name: &str, needs: Needs, check: impl FnOnce() -> Result<String>) {
        let passed = self.chosen.contains(&name).then(|| {
            let start = Instant::now();
            let outcome = check();
            let seconds = start.elapsed().as_secs_f64();
            match &outcome {
                Ok(seen) => println!("ok       {seconds:5.1} s  {name}: {seen}"),
                Err(error) => println!("FAILED   {seconds:5.1} s  {name}: {error:#}"),
            }
            outcome.is_ok()
        });
        let mut declared = self.declared.lock().expect("no check holds the lock");
        declared.push(Declared {
            name: name.into(),
            needs,
            passed,
        });
    }
}
