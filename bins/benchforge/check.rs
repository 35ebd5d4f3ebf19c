//! `benchforge check`: the working tree against a base revision.

use std::fs;

use anyhow::{Context, Result, anyhow, ensure};
use benchforge::run::Ran;
use benchforge::{Exit, UsageError, output, verdict};
use benchforge_revisions::{Error, Source};

use crate::revisions::{Builds, Checkout, Session, Typed, results_folder, warn_if_unused};

/// Where Slurm's tasks find what the process that submits them has built.
const FOR_TASKS: &str = "checkouts.json";

/// Build the working tree and a base revision of its git repository, and compare them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The revision to compare with [default: the merge base with the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// What to call the base, and then the working tree
    #[arg(short, long = "name", value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    project: Typed,
}

const EXAMPLES: &str = "\
COMMAND and the flags may also be keys of benchforge.toml, at the top of the repository.

Examples:
  benchforge check
  benchforge check --build 'make bench' --harness google-benchmark ./bench
  benchforge check --base v1.2 --build 'cargo build --release' 'target/release/app input'";

pub fn run(args: &Args) -> Result<Exit> {
    ensure!(
        matches!(args.names.len(), 0 | 2),
        UsageError(
            "give --name once for the base and once for the working tree, or not at all".into()
        )
    );
    Session::run(&args.project, |session| check(args, session))
}

fn check(args: &Args, session: &Session) -> Result<Exit> {
    let mut flags = session.project.run.clone();
    let is_on_slurm = flags.slurm.shards.is_some();
    let (_builds, checkouts) = match &flags.out {
        Some(folder) if is_on_slurm && flags.shard.is_some() => {
            let path = folder.join(FOR_TASKS);
            let text =
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            (None, serde_json::from_slice(&text)?)
        }
        _ => build_both(args, session).map(|(builds, both)| (Some(builds), both))?,
    };
    let harness = session.harness(&checkouts, None)?;
    if !flags.dry_run {
        let folder = flags.out.insert(results_folder(&flags)?);
        if is_on_slurm && flags.shard.is_none() {
            let write = |out: &mut dyn std::io::Write| Ok(serde_json::to_writer(out, &checkouts)?);
            output::write_file(&folder.join(FOR_TASKS), write)?;
        }
    }
    match flags.run(&harness, crate::run::defaults(), &|_| {})? {
        Ran::Measured { results, folder } => {
            let exit = verdict::conclude(&results, session.project.format, folder.as_deref())?;
            if exit == Exit::Yes {
                warn_if_unused(&results);
            }
            Ok(exit)
        }
        Ran::Ended(exit) => Ok(exit),
    }
}

fn build_both(args: &Args, session: &Session) -> Result<(Builds, [Checkout; 2])> {
    let repository = &session.repository;
    let (origin, commit) = match args.base.as_ref().or(session.project.base.as_ref()) {
        Some(name) => (name.clone(), repository.commit(name)?),
        None => {
            let (branch, commit) = repository.merge_base().map_err(|error| match error {
                Error::NoDefaultBranch => anyhow!("{error}; name a revision with --base"),
                other => other.into(),
            })?;
            (format!("the merge base with {branch}"), commit)
        }
    };
    let base = Source::of_commit(repository, &commit)?;
    let (short, subject) = (
        commit.short(),
        benchforge_report::printable(&commit.subject),
    );
    output::note(format_args!("The base is {origin}: {short} {subject}"));

    let name = |side: usize, usual| args.names.get(side).map_or(usual, String::as_str);
    let mut builds = Builds::open(session)?;
    let old = builds.build(name(0, short), &base, &[]);
    let old = old.with_context(|| format!("cannot build the base, {short}"))?;
    let tree = builds.cache.working_tree(&old.built)?;
    if tree.commit() == base.commit() && !tree.is_dirty() {
        output::warn("the working tree is the same as the base; choose another with --base");
    }
    let new = builds.build(name(1, "working tree"), &tree, &[&base]);
    let new = new.context("cannot build the working tree")?;
    Ok((builds, [old, new]))
}
