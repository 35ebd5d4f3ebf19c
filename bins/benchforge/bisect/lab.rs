//! The search's trials, each as a run of its own in the results folder.
//!
//! The search asks the same again when it is given the same answers. So to resume is to answer
//! from the runs that are finished, which needs no build.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use benchforge::run::{Defaults, Ran};
use benchforge::{Exit, output};
use benchforge_compare::{Comparison, Options, Remark, Sample};
use benchforge_report::printable;
use benchforge_results::{Results, journal_path, redact};
use benchforge_revisions::search::{Answer, Lab, Suspect, Trial};
use benchforge_revisions::{Commit, Error, Source};
use xxhash_rust::xxh3::xxh3_64;

use super::notebook::Notebook;
use crate::revisions::{Builds, Checkout, Lacking, Session, results_folder};

/// The folder of the first run, which compares the two ends.
pub const ENDS: &str = "ends";

pub struct Workshop<'a> {
    pub folder: PathBuf,
    /// Whether a run that was stopped has said how to go on.
    pub has_advised: bool,
    session: &'a Session,
    commits: &'a [Commit],
    builds: Builds,
    notebook: Notebook,
    sources: HashMap<usize, Source>,
    /// For a case that is found in another's output, that other.
    planned: HashMap<String, String>,
    trials: usize,
}

/// The context of an error that concerns only this revision.
#[derive(Debug)]
struct At(usize, String);

impl std::fmt::Display for At {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "cannot build {}", self.1)
    }
}

impl<'a> Workshop<'a> {
    pub fn open(session: &'a Session, commits: &'a [Commit]) -> Result<Self> {
        let builds = Builds::open(session)?;
        let flags = &session.project.run;
        let folder = results_folder(flags)?;
        let mut settings = format!(
            "{:?} {}",
            session.project.definition,
            builds.recipe.identity()
        );
        if let Some(remote) = &flags.remote {
            settings += &remote.machine(Some(&session.cancel))?.identity;
            remote.close();
        }
        let ends = [0, commits.len() - 1].map(|end| &*commits[end].hash);
        Ok(Self {
            notebook: Notebook::open(&folder, ends, digest(&settings), flags)?,
            folder,
            has_advised: false,
            session,
            commits,
            builds,
            sources: HashMap::new(),
            planned: HashMap::new(),
            trials: 0,
        })
    }

    /// Compares the bad revision with the good one, as `run` would.
    pub fn compare_ends(&mut self) -> Result<Results> {
        let folder = self.folder.join(ENDS);
        let results = match self.finished(&folder) {
            Some(results) => results,
            None => {
                let checkouts = self.build(&[0, self.commits.len() - 1], &[])?;
                self.run(folder, &checkouts, None)?
            }
        };
        for (planned, found) in &results.found {
            (self.planned).extend(found.iter().map(|case| (case.clone(), planned.clone())));
        }
        Ok(results)
    }

    fn finished(&self, folder: &Path) -> Option<Results> {
        let is_done = |results: &Results| {
            let is_retried =
                self.session.project.run.retry_failed && results.failures().next().is_some();
            results.gaps.is_empty() && !is_retried
        };
        benchforge_results::read(folder).ok().filter(is_done)
    }

    fn build(&mut self, revisions: &[usize], later: &[usize]) -> Result<Vec<Checkout>> {
        let needed = [revisions, later].concat();
        for &revision in &needed {
            if let Entry::Vacant(entry) = self.sources.entry(revision) {
                entry.insert(Source::of_commit(
                    &self.session.repository,
                    &self.commits[revision],
                )?);
            }
        }
        let needed: Vec<_> = needed.iter().map(|it| &self.sources[it]).collect();
        let build = |&revision: &usize| {
            let name = self.commits[revision].short();
            let checkout = self.builds.build(name, &self.sources[&revision], &needed);
            checkout.with_context(|| At(revision, name.into()))
        };
        revisions.iter().map(build).collect()
    }

    /// Measures all cases, or a trial's, and goes on with what the folder has of these very builds.
    fn run(
        &mut self,
        folder: PathBuf,
        checkouts: &[Checkout],
        trial: Option<&Trial>,
    ) -> Result<Results> {
        let journal = journal_path(&folder, None);
        if let Ok(written) = journal.metadata().and_then(|file| file.modified())
            && checkouts.iter().any(|it| it.built.during.start > written)
        {
            fs::remove_dir_all(&folder)
                .with_context(|| format!("cannot remove {}", folder.display()))?;
        }
        let cases = trial.map(|trial| {
            let cases = trial
                .suspects
                .iter()
                .map(|it| self.planned.get(&it.case).unwrap_or(&it.case));
            Vec::from_iter(cases.map(String::as_str).collect::<BTreeSet<_>>())
        });
        let harness = self.session.harness(checkouts, cases.as_deref())?;
        let mut flags = self.session.project.run.clone();
        flags.rounds = trial.map(|trial| trial.rounds).or(flags.rounds);
        (flags.out, flags.resume) = (Some(self.folder.clone()), true);
        let defaults = Defaults {
            step: Some(folder),
            quiet: trial.is_some(),
            ..crate::run::defaults()
        };
        match flags.run(&harness, defaults, &|_| {})? {
            Ran::Measured { results, .. } => Ok(*results),
            Ran::Ended(_) => {
                self.has_advised = true;
                bail!(Error::Cancelled)
            }
        }
    }

    /// Notes the revision that `error` makes unusable, or passes on an error that is not its fault.
    fn step_round(&mut self, error: anyhow::Error, trial: &Trial) -> Result<usize> {
        let (revision, reason) = match (error.downcast_ref(), error.downcast_ref::<Lacking>()) {
            _ if self.session.cancel.signal().is_some() => return Err(error),
            (Some(Error::Build { log, .. }), _)
                if let Some(At(revision, name)) = error.downcast_ref() =>
            {
                // The checkout's own log will soon be another commit's.
                let kept = self.folder.join(format!("build-{name}.log"));
                let text =
                    fs::read(log).with_context(|| format!("cannot read {}", log.display()))?;
                let text = String::from_utf8_lossy(&text);
                output::write_file(&kept, |out| out.write_all(redact(&text).as_bytes()))?;
                (
                    *revision,
                    format!("{name} does not build (see {})", kept.display()),
                )
            }
            (_, Some(lacking)) => (trial.revisions[lacking.side], lacking.to_string()),
            _ => return Err(error),
        };
        output::note(format_args!("{}; stepping round it", printable(&reason)));
        self.notebook.add_unusable(&self.commits[revision].hash)?;
        Ok(revision)
    }

    /// Each suspect's values at each revision, in one unit.
    fn values(&self, results: &Results, trial: &Trial) -> Vec<Vec<Vec<f64>>> {
        let metrics: BTreeSet<_> = trial.suspects.iter().map(|it| it.metric.clone()).collect();
        let options = Options {
            metrics: metrics.into_iter().collect(),
            ..Options::default()
        };
        let mut values = HashMap::new();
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

impl Lab for Workshop<'_> {
    type Error = anyhow::Error;

    fn measure(&mut self, trial: &Trial) -> Result<Answer> {
        let is_unusable = |&&it: &&usize| self.notebook.is_unusable(&self.commits[it].hash);
        self.trials += 1;
        let cases = trial.suspects.iter().map(|it| (&it.case, &it.metric));
        let request = format!(
            "{:?} {} {:?}",
            trial.revisions,
            trial.rounds,
            Vec::from_iter(cases)
        );
        let name = format!("trials/{:03}-{:.8}", self.trials, digest(&request));
        let folder = self.folder.join(name);
        if let Some(results) = self.finished(&folder) {
            return Ok(Answer::Values(self.values(&results, trial)));
        } else if let Some(&revision) = trial.revisions.iter().find(is_unusable) {
            return Ok(Answer::Unusable(revision));
        }
        let measured = self
            .build(trial.revisions, trial.later)
            .and_then(|checkouts| {
                let names: Vec<_> = checkouts.iter().map(|it| &*it.name).collect();
                output::note(format_args!(
                    "Measuring {} rounds of {}",
                    trial.rounds,
                    names.join(", ")
                ));
                self.run(folder.clone(), &checkouts, Some(trial))
            });
        Ok(match measured {
            Ok(results) => {
                if let Some((case, failure)) = results.failures().next() {
                    let message = format!(
                        "{case} failed: {} (see {})",
                        failure.message,
                        folder.display()
                    );
                    output::warn(printable(&message));
                }
                Answer::Values(self.values(&results, trial))
            }
            Err(error) => Answer::Unusable(self.step_round(error, trial)?),
        })
    }
}

/// Builds the two ends, and prints the commands of their first round.
pub fn dry_run(session: &Session, commits: &[Commit]) -> Result<Exit> {
    let ends = [&commits[0], &commits[commits.len() - 1]];
    let [good, bad] = ends.map(|commit| Source::of_commit(&session.repository, commit));
    let (sources, mut builds) = ([&good?, &bad?], Builds::open(session)?);
    let checkouts = [0, 1].map(|end| builds.build(ends[end].short(), sources[end], &sources));
    let checkouts = checkouts.into_iter().collect::<Result<Vec<_>, _>>()?;
    let harness = session.harness(&checkouts, None)?;
    (session.project.run).run(&harness, crate::run::defaults(), &|_| {})?;
    Ok(Exit::Yes)
}

fn digest(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}
