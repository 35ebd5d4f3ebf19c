//! `benchforge bisect`: the commits that made cases slower.

mod culprits;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use benchforge::output::{self, counted};
use benchforge::run::{Defaults, Ran, advise_resume};
use benchforge::verdict::Format;
use benchforge::{Exit, UsageError, verdict};
use benchforge_compare::{Comparison, Conclusion, Options};
use benchforge_report::printable;
use benchforge_revisions::search::{Finding, Kind, search, suspects};
use benchforge_revisions::{Bisect, Commit, Error, Plan, Repository};
use benchforge_sweep::Harness;

use crate::revisions::{self, Typed, results_folder};
use culprits::Culprits;

/// Find the cases that got slower between two revisions, and the commits that slowed them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An earlier revision, which was fast
    #[arg(long, value_name = "REV")]
    good: String,
    /// A later revision, which is slow
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    bad: String,
    #[command(flatten)]
    project: Typed,
}

const EXAMPLES: &str = "\
COMMAND and the flags may also be keys of benchforge.toml, at the top of the repository.

Examples:
  benchforge bisect --good v1.2
  benchforge bisect --good HEAD~50 --build 'make bench' --harness google-benchmark ./bench
  benchforge bisect --good v1.2 --out search --resume";

pub fn run(args: &Args) -> Result<Exit> {
    revisions::run(&args.project, |project, settings, cancel| {
        let flags = &settings.run;
        ensure!(
            flags.shard.is_none() && flags.slurm.shards.is_none(),
            UsageError(
                "each step of a bisect depends on the last, so it takes no --shard or --slurm"
                    .into()
            )
        );
        let commits = history(args, &project.repository)?;
        if flags.dry_run {
            let (_cache, ends) =
                project.build_commits([&commits[0], &commits[commits.len() - 1]])?;
            flags.run(&project.harness(&ends)?, crate::run::defaults(), &|_| {})?;
            return Ok(Exit::Yes);
        }
        let (folder, has_advised) = (results_folder(flags)?, Cell::new(false));
        let run = |harness: &dyn Harness, step: &Path, rounds: Option<u32>| {
            let mut flags = flags.clone();
            (flags.out, flags.resume) = (Some(folder.clone()), true);
            flags.rounds = rounds.or(flags.rounds);
            let defaults = Defaults {
                step: Some(step.into()),
                quiet: rounds.is_some(),
                ..crate::run::defaults()
            };
            match (flags.run(harness, defaults, &|_| {})).map_err(revisions::cause)? {
                Ran::Measured { results, .. } => Ok(*results),
                Ran::Ended(_) => {
                    has_advised.set(true);
                    Err(Error::Cancelled.into())
                }
            }
        };
        let plan = Plan {
            folder: folder.clone(),
            resume: flags.resume,
            retry_failed: flags.retry_failed,
            settings: format!("{:?}", settings.definition),
            run: &run,
        };
        let lab = Bisect::open(project, &commits, plan)?;
        let result = bisect(lab, &commits, &folder, settings.format);
        if cancel.signal().is_some() && !has_advised.get() {
            advise_resume(&folder);
        }
        result
    })
}

fn history(args: &Args, repository: &Repository) -> Result<Vec<Commit>> {
    let commits = repository.first_parents(&args.good, &args.bad)?;
    if commits[0] != repository.commit(&args.good)? {
        output::note(format_args!(
            "{} is not among the first parents of {}, so the search begins where it forked, at {}",
            args.good,
            args.bad,
            commits[0].short()
        ));
    }
    if args.bad == "HEAD" && !repository.is_clean()? {
        output::note(
            "Uncommitted changes are left out; `benchforge check --base HEAD` measures those",
        );
    }
    Ok(commits)
}

fn bisect(mut lab: Bisect, commits: &[Commit], folder: &Path, format: Format) -> Result<Exit> {
    let results = lab.compare_ends()?;
    let comparison = Comparison::new(&results, &Options::default());
    let (suspects, unknown) = suspects(&comparison);
    verdict::warn(&comparison.warnings());
    let ends = folder.join(Bisect::ENDS);
    if !unknown.is_empty() {
        output::warn(format_args!(
            "the search leaves out {} that failed, went missing or stayed too noisy, such as `{}`; see: benchforge compare {}",
            counted(unknown.len(), "case"),
            printable(unknown[0]),
            output::quoted([&ends])
        ));
    }
    let slower: BTreeSet<_> = suspects.iter().map(|it| &it.case).collect();
    if !slower.is_empty() {
        let (cases, range) = (
            counted(slower.len(), "case"),
            counted(commits.len() - 1, "commit"),
        );
        output::note(format_args!("{cases} got slower; searching {range}"));
    }
    let findings = search(commits.len() - 1, &suspects, &mut lab)?;

    let (exit, headline) = match comparison.conclusion() {
        _ if !findings.is_empty() => sum_up(&findings),
        Conclusion::Pass => (Exit::No, "Nothing got slower.".into()),
        Conclusion::Unconfirmed => (
            Exit::Unconfirmed,
            "The data cannot tell whether anything got slower.".into(),
        ),
        _ => (
            Exit::Failed,
            "Not everything could be compared, and the rest did not get slower.".into(),
        ),
    };
    format.print(&Culprits {
        commits,
        suspects: &suspects,
        findings: &findings,
        headline,
    })?;
    let culprits = findings.iter().filter(|it| it.kind == Kind::Culprit);
    for revision in culprits.map(|it| it.revisions[0]).collect::<BTreeSet<_>>() {
        if let (2.., merge) = (commits[revision].parents.len(), commits[revision].short()) {
            output::note(format_args!(
                "{merge} is a merge. To search its branch, run again with --good {merge}^1 --bad {merge}^2"
            ));
        }
    }
    Ok(exit)
}

fn sum_up(findings: &[Finding]) -> (Exit, String) {
    let (culprits, others): (Vec<_>, Vec<_>) =
        findings.iter().partition(|it| it.kind == Kind::Culprit);
    let commits: BTreeSet<_> = culprits.iter().map(|it| it.revisions[0]).collect();
    let found = format!("Found {}", counted(commits.len(), "culprit"));
    let open = counted(others.len(), "slowdown");
    match (commits.len(), others.len()) {
        (_, 0) => (Exit::Yes, format!("{found}.")),
        (0, _) => (
            Exit::Unconfirmed,
            format!("No single commit can be blamed for {open}."),
        ),
        _ => (Exit::Unconfirmed, format!("{found}, but none for {open}.")),
    }
}
