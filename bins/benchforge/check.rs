//! `benchforge check`: the working tree against a base revision.

use std::fs;

use anyhow::{Context, Result, ensure};
use benchforge::run::Ran;
use benchforge::{Exit, UsageError, output, verdict};
use benchforge_revisions::{Built, Cache, Project, require_own_code};

use crate::revisions::{self, Settings, Typed, results_folder};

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
    /// Show every row of a long table, and not only what needs attention
    #[arg(long)]
    all: bool,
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
    revisions::run(&args.project, |project, settings, _| {
        check(args, project, settings)
    })
}

fn check(args: &Args, project: &Project, settings: &Settings) -> Result<Exit> {
    let mut flags = settings.run.clone();
    let is_on_slurm = flags.slurm.shards.is_some();
    let (_cache, checkouts) = match &flags.out {
        Some(folder) if is_on_slurm && flags.shard.is_some() => {
            let path = folder.join(FOR_TASKS);
            let text =
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            (None, serde_json::from_slice(&text)?)
        }
        _ => build(args, project, settings).map(|(cache, both)| (Some(cache), both))?,
    };
    let harness = project.harness(&checkouts)?;
    if !flags.dry_run {
        let folder = flags.out.insert(results_folder(&flags)?);
        if is_on_slurm && flags.shard.is_none() {
            let write = |out: &mut dyn std::io::Write| Ok(serde_json::to_writer(out, &checkouts)?);
            output::write_file(&folder.join(FOR_TASKS), write)?;
        }
    }
    match flags.run(&harness, crate::run::defaults(), &|_| {})? {
        Ran::Measured {
            mut results,
            folder,
        } => {
            require_own_code(&mut results);
            verdict::conclude(&results, settings.format, args.all, folder.as_deref())
        }
        Ran::Ended(exit) => Ok(exit),
    }
}

fn build(args: &Args, project: &Project, settings: &Settings) -> Result<(Cache, Vec<Built>)> {
    let (origin, base) = match args.base.as_ref().or(settings.base.as_ref()) {
        Some(name) => (name.clone(), project.repository.commit(name)?),
        None => {
            let (branch, commit) = project.repository.merge_base()?;
            (format!("the merge base with {branch}"), commit)
        }
    };
    let (short, subject) = (base.short(), benchforge_report::printable(&base.subject));
    output::note(format_args!("The base is {origin}: {short} {subject}"));
    let names = match &args.names[..] {
        [old, new] => [&**old, new],
        _ => [short, "working tree"],
    };
    let (cache, sides) = project.build_change(&base, names)?;
    if sides[0].revision == sides[1].revision {
        output::warn("the working tree is the same as the base; choose another with --base");
    }
    Ok((cache, sides))
}
