//! A search on real builds, with each trial as a run of its own in the results folder.
//!
//! The search asks the same again when it is given the same answers. So to resume is to answer
//! from the runs that are finished, which needs no build.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use benchforge_compare::{Comparison, Options, Remark, Sample, Summary};
use benchforge_results::{Results, journal_path, redact, replace_file};
use benchforge_sweep::Harness;
use xxhash_rust::xxh3::xxh3_64;

use crate::checkout::remove;
use crate::notebook::Notebook;
use crate::search::{Answer, Lab, Suspect, Trial};
use crate::{Built, Cache, Cause, Commit, Error, Event, Project, Source, require_own_code};

/// Where a [`Bisect`] keeps its results, and how it measures.
pub struct Plan<'a> {
    /// The results folder, which must exist.
    pub folder: PathBuf,
    /// Whether to continue the search in that folder, if it has one.
    pub resume: bool,
    /// Whether the builds and cases that failed in it get another try.
    pub retry_failed: bool,
    /// Whatever else decides what is measured. A search is not resumed if this text changes.
    pub settings: String,
    /// Runs or resumes a harness in a folder, with a warm-up. It takes the given number of rounds,
    /// or else goes on until each case is decided. A run that is cut short must be an error.
    pub run: &'a Run<'a>,
}

type Run<'a> = dyn Fn(&dyn Harness, &Path, Option<u32>) -> Result<Results, Cause> + 'a;

/// The [`Lab`] that builds and measures a project's commits. It holds the [`Cache`] while it lives.
pub struct Bisect<'a> {
    project: &'a Project<'a>,
    commits: &'a [Commit],
    plan: Plan<'a>,
    cache: Cache,
    notebook: Notebook,
    sources: HashMap<usize, Source>,
    /// For a case that is found in another's output, that other.
    planned: HashMap<String, String>,
    trials: usize,
}

impl<'a> Bisect<'a> {
    /// The subfolder of the first run, which compares the two ends.
    pub const ENDS: &'static str = "ends";

    /// Begins or resumes a search of `commits`, as [`first_parents`](crate::Repository::first_parents) gives them.
    pub fn open(
        project: &'a Project,
        commits: &'a [Commit],
        plan: Plan<'a>,
    ) -> Result<Self, Error> {
        let [good, .., bad] = commits else {
            return Err(Error::Project("a search needs two commits".into()));
        };
        let cache = project.open_cache()?;
        let mut settings = format!("{} {}", plan.settings, project.recipe.identity());
        if let Some(remote) = &project.remote {
            settings += &remote.machine(Some(project.repository.cancel()))?.identity;
            remote.close();
        }
        let mut notebook = Notebook {
            good: good.hash.clone(),
            bad: bad.hash.clone(),
            settings: digest(&settings),
            unusable: BTreeSet::new(),
        };
        match notebook.begun(&plan.folder, plan.resume)? {
            Some(begun) if !plan.retry_failed => notebook = begun,
            _ => notebook.save(&plan.folder)?,
        }
        Ok(Self {
            project,
            commits,
            plan,
            cache,
            notebook,
            sources: HashMap::new(),
            planned: HashMap::new(),
            trials: 0,
        })
    }

    /// Compares the last commit with the first, in all cases. Call it before the search.
    pub fn compare_ends(&mut self) -> Result<Results, Error> {
        let folder = self.plan.folder.join(Self::ENDS);
        let mut results = match self.finished(&folder) {
            Some(results) => results,
            None => {
                let sides = self.build(&[0, self.commits.len() - 1], &[])?;
                self.run(&folder, &sides, None)?
            }
        };
        require_own_code(&mut results);
        for (planned, found) in &results.found {
            (self.planned).extend(found.iter().map(|case| (case.clone(), planned.clone())));
        }
        Ok(results)
    }

    fn finished(&self, folder: &Path) -> Option<Results> {
        let is_retried = |it: &Results| self.plan.retry_failed && it.failures().next().is_some();
        let results = benchforge_results::read(folder).ok();
        results.filter(|it| it.gaps.is_empty() && !is_retried(it))
    }

    fn build(&mut self, revisions: &[usize], later: &[usize]) -> Result<Vec<Built>, Error> {
        let (needed, repository) = ([revisions, later].concat(), &self.project.repository);
        for &revision in &needed {
            if let Entry::Vacant(entry) = self.sources.entry(revision) {
                entry.insert(Source::of_commit(repository, &self.commits[revision])?);
            }
        }
        let needed: Vec<_> = needed.iter().map(|it| &self.sources[it]).collect();
        let build = |&revision: &usize| {
            let (name, source) = (self.commits[revision].short(), &self.sources[&revision]);
            (self.cache).build(name, source, &needed, self.project.observe)
        };
        revisions.iter().map(build).collect()
    }

    /// Measures all cases, or a trial's, and goes on with what the folder has of these very builds.
    fn run(&self, folder: &Path, sides: &[Built], trial: Option<&Trial>) -> Result<Results, Error> {
        let journal = journal_path(folder, None).metadata();
        if let Ok(written) = journal.and_then(|file| file.modified())
            && sides.iter().any(|it| it.during.start > written)
        {
            remove(folder)?;
        }
        let cases: Option<BTreeSet<_>> = trial.map(|trial| {
            let cases = trial.suspects.iter().map(|it| &it.case);
            (cases.map(|case| &**self.planned.get(case).unwrap_or(case))).collect()
        });
        let harness = self.project.harness_of(sides, cases.as_ref())?;
        if trial.is_some() && harness.case_count() == 0 {
            // The revision has none of the cases, which an empty run records.
            let mut options = benchforge_sweep::Options::default();
            (options.folder, options.resume) = (Some(folder.into()), true);
            return benchforge_sweep::run(&harness, &options, &|_| {})
                .map_err(|it| Error::Project(it.into()));
        }
        (self.plan.run)(&harness, folder, trial.map(|it| it.rounds)).map_err(Error::Project)
    }

    fn run_trial(&mut self, folder: &Path, trial: &Trial) -> Result<Results, Error> {
        let sides = self.build(trial.revisions, trial.later)?;
        let names: Vec<_> = sides.iter().map(|it| &*it.name).collect();
        (self.project.observe)(Event::Measuring(trial.rounds, &names));
        let results = self.run(folder, &sides, Some(trial))?;
        if let Some((case, failure)) = results.failures().next() {
            let message = format!(
                "{case} failed: {} (see {})",
                failure.message,
                folder.display()
            );
            (self.project.observe)(Event::Warning(&message));
        }
        Ok(results)
    }

    /// Notes the revision that `error` makes unusable, or passes on an error that is not its fault.
    fn step_round(&mut self, error: Error, trial: &Trial) -> Result<usize, Error> {
        let (name, reason) = match &error {
            _ if self.project.repository.cancel().signal().is_some() => return Err(error),
            Error::Build { name, log, .. } => {
                // The checkout's own log will soon be another commit's.
                let kept = self.plan.folder.join(format!("build-{name}.log"));
                let text = fs::read(log).map_err(Error::io(log))?;
                let text = String::from_utf8_lossy(&text);
                replace_file(&kept, |out| out.write_all(redact(&text).as_bytes()))
                    .map_err(Error::io(&kept))?;
                (
                    name,
                    format!("{name} does not build (see {})", kept.display()),
                )
            }
            Error::Unmeasurable { name, .. } => (name, error.to_string()),
            _ => return Err(error),
        };
        let mut revisions = trial.revisions.iter();
        let Some(&revision) = revisions.find(|&&it| self.commits[it].short() == name) else {
            return Err(error);
        };
        (self.project.observe)(Event::SteppingRound(&reason));
        (self.notebook.unusable).insert(self.commits[revision].hash.clone());
        self.notebook.save(&self.plan.folder)?;
        Ok(revision)
    }

    /// Each suspect's values at each revision, in one unit.
    fn values<'r>(&self, results: &'r Results, trial: &Trial) -> Vec<Vec<Vec<f64>>> {
        let metrics: BTreeSet<_> = trial.suspects.iter().map(|it| it.metric.clone()).collect();
        let options = Options {
            metrics: metrics.into_iter().collect(),
            ..Options::default()
        };
        let mut values = HashMap::new();
        if trial.revisions.len() == 1 {
            let summary = Summary::new(results, &options);
            for figure in summary.figures().filter(|it| it.failure.is_none()) {
                let key = |sample: &Sample<'r>| (figure.case, Some(&*sample.metric.name));
                values.extend(figure.sample.map(|it| (key(&it), vec![it.values])));
            }
        }
        for finding in Comparison::new(results, &options).findings {
            let (old_fails, new_fails) = match finding.remark {
                Some(Remark::BothFail(_)) => (true, true),
                Some(Remark::BaselineFails(_)) => (true, false),
                Some(Remark::CandidateFails(_) | Remark::Incomparable) => (false, true),
                _ => (false, false),
            };
            let usable = |sample: Option<Sample>, fails: bool| {
                sample
                    .filter(|_| !fails)
                    .map(|it| it.values.to_vec())
                    .unwrap_or_default()
            };
            let key = (finding.case, finding.metric.map(|metric| &*metric.name));
            let sides = values
                .entry(key)
                .or_insert_with(|| vec![Vec::new(); trial.revisions.len()]);
            sides[0] = usable(finding.baseline, old_fails);
            sides[finding.variant] = usable(finding.candidate, new_fails);
        }
        let of_suspect = |suspect: &&Suspect| {
            // In a run of only one planned case, those found in it go by their own names.
            let alone = (self.planned.get(&suspect.case))
                .and_then(|planned| suspect.case.strip_prefix(planned)?.strip_prefix(": "));
            let mut names = [&*suspect.case].into_iter().chain(alone);
            (names.find_map(|case| values.get(&(case, Some(&*suspect.metric))).cloned()))
                .unwrap_or_else(|| vec![Vec::new(); trial.revisions.len()])
        };
        trial.suspects.iter().map(of_suspect).collect()
    }
}

impl Lab for Bisect<'_> {
    type Error = Error;

    fn measure(&mut self, trial: &Trial) -> Result<Answer, Error> {
        let is_unusable = |&&it: &&usize| self.notebook.unusable.contains(&self.commits[it].hash);
        self.trials += 1;
        let cases = Vec::from_iter(trial.suspects.iter().map(|it| (&it.case, &it.metric)));
        let request = format!("{:?} {} {cases:?}", trial.revisions, trial.rounds);
        let name = format!("trials/{:03}-{:.8}", self.trials, digest(&request));
        let folder = self.plan.folder.join(name);
        let results = if let Some(results) = self.finished(&folder) {
            Ok(results)
        } else if let Some(&revision) = trial.revisions.iter().find(is_unusable) {
            return Ok(Answer::Unusable(revision));
        } else {
            self.run_trial(&folder, trial)
        };
        Ok(match results {
            Ok(results) => Answer::Values(self.values(&results, trial)),
            Err(error) => Answer::Unusable(self.step_round(error, trial)?),
        })
    }
}

fn digest(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}
