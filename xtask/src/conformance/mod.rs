//! Checks against the reference corpus and real outside tools. What is missing fails.

mod amdhsa;
mod cases;
mod drivers;
mod engine;
mod frameworks;
mod install;
mod mbr;
mod remote;
mod revisions;
mod rocsparse;
mod suite;
mod ukernel;
mod verdicts;
mod workflow;

use anyhow::{Result, ensure};

use crate::workspace::{self, Binaries, Material};
pub use suite::Suite;
use suite::{Declared, Needs};

/// When a group runs. The first three lanes run side by side, to keep the cores busy.
#[derive(Clone, Copy, PartialEq)]
enum Lane {
    Compiling,
    Waiting,
    Computing,
    /// After the others have ended, because its checks measure real time.
    Alone,
}

type Group = (&'static str, (Lane, fn(&Suite)));

const GROUPS: &[Group] = &[
    ("amdhsa", (Lane::Computing, amdhsa::check)),
    ("cases", (Lane::Computing, cases::check)),
    ("drivers", (Lane::Computing, drivers::check)),
    ("engine", (Lane::Alone, engine::check)),
    ("frameworks", (Lane::Alone, frameworks::check)),
    ("install", (Lane::Compiling, install::check)),
    ("mbr", (Lane::Computing, mbr::check)),
    ("remote", (Lane::Alone, remote::check)),
    ("revisions", (Lane::Computing, revisions::check)),
    ("rocsparse", (Lane::Waiting, rocsparse::check)),
    ("ukernel", (Lane::Computing, ukernel::check)),
    ("verdicts", (Lane::Computing, verdicts::check)),
    ("workflow", (Lane::Computing, workflow::check)),
];

#[derive(clap::Args)]
pub struct Args {
    /// Run only these groups of checks
    groups: Vec<String>,
    /// Run only the check of this name, or else those whose names contain this text
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Print the names of the checks and what each needs, and run none
    #[arg(long)]
    list: bool,
    /// Leave out the checks that need the reference corpus
    #[arg(long, conflicts_with_all = ["shared", "upstream"])]
    without_corpus: bool,
    #[command(flatten)]
    material: Material,
}

impl Args {
    fn can_run(&self, needs: Needs) -> bool {
        match needs {
            Needs::Nothing => true,
            Needs::Corpus => !self.without_corpus,
            Needs::Upstream(project) => self.material.upstream(project).is_some(),
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let groups = workspace::select(GROUPS, &args.groups)?;
    let binaries = Binaries::locate(false)?;
    let mut checks = Vec::new();
    for (group, (_, declare)) in &groups {
        let declared = Suite::visit(&binaries, &args.material, &[], declare);
        checks.extend(declared.into_iter().map(|check| (*group, check)));
    }
    if let Some(text) = &args.only {
        keep_named(&mut checks, text);
        ensure!(
            !checks.is_empty(),
            "no check has `{text}` in its name; `cargo xtask conformance --list` prints the names"
        );
    }
    if args.list {
        for (group, check) in &checks {
            println!("{group:11} {}", with_needs(check));
        }
        return Ok(());
    }

    let checks = checks.iter().map(|(_, check)| check);
    let (chosen, left_out): (Vec<_>, Vec<_>) = checks.partition(|it| args.can_run(it.needs));
    for check in &left_out {
        println!("left out          {}", with_needs(check));
    }
    ensure!(!chosen.is_empty(), "every check was left out");
    if chosen.iter().any(|check| check.needs != Needs::Nothing) {
        args.material.shared("corpus")?;
    }

    let names = Vec::from_iter(chosen.iter().map(|check| check.name.as_str()));
    let ran = Suite::visit(&Binaries::build(false)?, &args.material, &names, |suite| {
        run_lanes(&groups, suite)
    });
    let count = |passed| ran.iter().filter(|it| it.passed == Some(passed)).count();
    let (passed, failed, skipped) = (count(true), count(false), left_out.len());
    println!("conformance: {passed} passed, {failed} failed, {skipped} skipped");
    ensure!(
        passed == chosen.len(),
        "some checks failed; `cargo xtask conformance --only NAME` runs one again"
    );
    Ok(())
}

fn keep_named(checks: &mut Vec<(&str, Declared)>, text: &str) {
    let text = text.to_lowercase();
    let is_whole_name = (checks.iter()).any(|(_, check)| check.name.to_lowercase() == text);
    checks.retain(|(_, check)| {
        let name = check.name.to_lowercase();
        name == text || !is_whole_name && name.contains(&text)
    });
}

fn with_needs(Declared { name, needs, .. }: &Declared) -> String {
    match needs {
        Needs::Nothing => name.clone(),
        Needs::Corpus => format!("{name} (needs the corpus)"),
        Needs::Upstream(project) => format!("{name} (needs --upstream {project}=DIR)"),
    }
}

fn run_lanes(groups: &[&Group], suite: &Suite) {
    let run_lane = |wanted| {
        for (_, (lane, declare)) in groups {
            if *lane == wanted {
                declare(suite);
            }
        }
    };
    std::thread::scope(|scope| {
        for lane in [Lane::Compiling, Lane::Waiting, Lane::Computing] {
            scope.spawn(move || run_lane(lane));
        }
    });
    run_lane(Lane::Alone);
}
