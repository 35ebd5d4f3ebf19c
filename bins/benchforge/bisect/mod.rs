//! `benchforge bisect`: the commits that made cases slower.

mod culprits;
mod lab;
mod notebook;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use benchforge::output::{self, counted};
use benchforge::run::advise_resume;
use benchforge::{Exit, UsageError, verdict};
use benchforge_compare::{Comparison, Conclusion, Options, Verdict};
use benchforge_report::printable;
use benchforge_revisions::search::{Finding, Kind, Suspect, search};
use benchforge_revisions::{Commit, Error};

use crate::revisions::{Session, Typed, warn_if_unused};
use culprits::Culprits;
use lab::Workshop;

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
    Session::run(&args.project, |session| {
        let flags = &session.project.run;
        ensure!(
            flags.shard.is_none() && flags.slurm.shards.is_none(),
            UsageError(
                "each step of a bisect depends on the last, so it takes no --shard or --slurm"
                    .into()
            )
        );
        let commits = history(args, session)?;
        if flags.dry_run {
            return lab::dry_run(session, &commits);
        }
        let mut workshop = Workshop::open(session, &commits)?;
        let result = bisect(session, &commits, &mut workshop);
        if session.cancel.signal().is_some() && !workshop.has_advised {
            advise_resume(&workshop.folder);
        }
        result
    })
}

fn history(args: &Args, Session { repository, .. }: &Session) -> Result<Vec<Commit>> {
    let commits = repository.first_parents(&args.good, &args.bad);
    let commits = commits.map_err(|error| match error {
        Error::NotNewer { .. } => {
            UsageError(format!("{error}; --good must be older than --bad")).into()
        }
        other => anyhow::Error::from(other),
    })?;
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

fn bisect(session: &Session, commits: &[Commit], workshop: &mut Workshop) -> Result<Exit> {
    let results = workshop.compare_ends()?;
    let comparison = Comparison::new(&results, &Options::default());
    let (suspects, unknown) = suspects(&comparison);
    verdict::warn(&comparison.warnings());
    let ends = workshop.folder.join(lab::ENDS);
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
    let findings = search(commits.len() - 1, &suspects, workshop)?;

    let (exit, headline) = match comparison.conclusion() {
        _ if !findings.is_empty() => sum_up(&findings),
        Conclusion::Pass => {
            warn_if_unused(&results);
            (Exit::No, "Nothing got slower.".into())
        }
        Conclusion::Unconfirmed => (
            Exit::Unconfirmed,
            "The data cannot tell whether anything got slower.".into(),
        ),
        _ => (
            Exit::Failed,
            "Not everything could be compared, and the rest did not get slower.".into(),
        ),
    };
    session.project.format.print(&Culprits {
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

/// What is worth tracing, and the other cases that may have got slower.
fn suspects<'a>(comparison: &Comparison<'a>) -> (Vec<Suspect>, Vec<&'a str>) {
    let (mut suspects, mut unknown) = (Vec::new(), Vec::new());
    for finding in &comparison.findings {
        let is_traced = finding.verdict == Verdict::Regressed || finding.is_suspect();
        match finding.metric.zip(finding.change) {
            Some((metric, change)) if is_traced && change.value > finding.threshold => {
                suspects.push(Suspect {
                    case: finding.case.into(),
                    metric: metric.name.clone(),
                    direction: metric.direction,
                    threshold: finding.threshold,
                    change,
                });
            }
            _ if is_traced || matches!(finding.verdict, Verdict::Failed | Verdict::Missing) => {
                unknown.push(finding.case);
            }
            _ => {}
        }
    }
    let traced: BTreeSet<_> = suspects.iter().map(|it| it.case.as_str()).collect();
    unknown.retain(|case| !traced.contains(case));
    unknown.dedup();
    (suspects, unknown)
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
