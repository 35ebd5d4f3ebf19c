//! What `check` costs beside its builds, and how well `bisect` finds planted slowdowns.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;
use serde_json::Value;

use super::gate;
use super::timing::{Bench, Process};
use crate::history;
use crate::workspace::{stdout, tool};

const COMMITS: usize = 64;
const HISTORIES: u64 = 20;
/// About 10 ms of the kernel.
const STEPS: f64 = 1e7;
const BUILD: &str = r#"echo >> "$BUILD_LOG"; cc -O2 -o kernel kernel.c"#;

/// A way to find culprits, as a command that prints them.
#[derive(Clone, Copy)]
enum Searcher {
    Ours,
    /// With these flags for hyperfine.
    GitBisect(&'static str),
}

pub fn measure(bench: &Bench) -> Result<()> {
    check(bench)?;
    println!(
        "\n| Machine | Search | Histories | Exactly right | Wrong commits | Builds | Processes | Measuring | In all |\n\
         |---|---|--:|--:|--:|--:|--:|--:|--:|"
    );
    searches(bench, "idle")?;
    gate::build(bench)?;
    let _neighbours = gate::neighbours(bench)?;
    searches(bench, "busy")
}

fn searches(bench: &Bench, machine: &str) -> Result<()> {
    // hyperfine's own choice is three seconds a commit, so it gets only one history.
    for (name, searcher, histories) in [
        ("`benchforge bisect`", Searcher::Ours, HISTORIES),
        (
            "`git bisect run`, `hyperfine --runs 10`",
            Searcher::GitBisect("--runs 10"),
            HISTORIES,
        ),
        ("`git bisect run`, `hyperfine`", Searcher::GitBisect(""), 1),
    ] {
        let mut tally = Tally::default();
        for seed in 0..histories {
            tally.add(bench, searcher, &Planted::new(seed)?)?;
        }
        println!("| {machine} | {name} | {histories} | {} |", tally.cells());
    }
    Ok(())
}

/// A second `check` of a large tree, in which one file has changed.
fn check(bench: &Bench) -> Result<()> {
    let repository = bench.scratch.path().join("large");
    let files = (0..20_000).map(|it| (format!("src/{}/{it}.c", it % 100), format!("// {it}\n")));
    history::create(&repository, [files.collect()])?;
    let mut command = bench.binaries.command("benchforge");
    command
        .args([
            "check",
            "--build",
            "true",
            "--metric",
            r"n:lower=(\d+)",
            "cat src/1/1.c",
        ])
        .env("XDG_CACHE_HOME", bench.scratch.path())
        .current_dir(&repository);
    let mut edits = 0;
    let edit = || {
        // A checkout changes at most once a second, which nobody who edits by hand notices.
        std::thread::sleep(Duration::from_secs(1));
        edits += 1;
        Ok(fs::write(repository.join("src/0/0.c"), edits.to_string())?)
    };
    let process = Process::new(&command).prepare(edit);
    bench.processes(
        "`benchforge check`, without its build",
        "20,000 files, one changed",
        process,
        None,
    )
}

/// A history with one or two slowdowns of 7 to 25%, and two commits that do not build.
struct Planted {
    scratch: tempfile::TempDir,
    good: String,
    culprits: BTreeSet<String>,
}

impl Planted {
    fn new(seed: u64) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let mut order: Vec<_> = (1..COMMITS).collect();
        rng.shuffle(&mut order);
        let slow = &order[..1 + seed as usize % 2];
        // No search can name a commit if it or its parent does not build.
        let may_break =
            |&&at: &&usize| at < COMMITS - 1 && !slow.contains(&at) && !slow.contains(&(at + 1));
        let broken: Vec<_> = order.iter().filter(may_break).take(2).collect();
        let mut steps = STEPS;
        let commits = (0..COMMITS).map(|at| {
            if slow.contains(&at) {
                steps *= 1.07 + 0.18 * rng.f64();
            }
            let fault = if broken.contains(&&at) { "#error" } else { "" };
            let kernel = include_str!("kernel.c");
            let source = format!("#define STEPS {steps:.0}\n{kernel}// {at}\n{fault}\n");
            vec![("kernel.c".into(), source)]
        });
        let scratch = tempfile::tempdir()?;
        let hashes = history::create(&scratch.path().join("repository"), commits)?;
        Ok(Self {
            scratch,
            good: hashes[0].clone(),
            culprits: slow.iter().map(|&at| hashes[at].clone()).collect(),
        })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn prepare<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .current_dir(self.path("repository"))
            .env("XDG_CACHE_HOME", self.scratch.path())
            .env("BUILD_LOG", self.path("builds"))
            .env("RUN_LOG", self.path("runs"))
    }

    /// The commits that are blamed, and whether the search left nothing open.
    fn search(&self, bench: &Bench, searcher: Searcher) -> Result<(BTreeSet<String>, bool)> {
        match searcher {
            Searcher::Ours => {
                let mut command = bench.binaries.command("benchforge");
                command.args([
                    "bisect",
                    "--format=json",
                    "--good",
                    &self.good,
                    "--build",
                    BUILD,
                    "./kernel",
                ]);
                let output = self.prepare(&mut command).output()?;
                let rows: Vec<Value> = serde_json::from_slice(&output.stdout)?;
                let blamed = rows
                    .iter()
                    .filter_map(|row| Some(row["commit"].as_str()?.into()));
                Ok((blamed.collect(), output.status.success()))
            }
            Searcher::GitBisect(flags) => {
                let mut command = tool("sh")?;
                command.args([
                    "-c",
                    include_str!("git_bisect.sh"),
                    "sh",
                    &self.good,
                    BUILD,
                    flags,
                ]);
                tool("hyperfine")?;
                let blamed = stdout(self.prepare(&mut command), 0)?;
                Ok((blamed.lines().map(Into::into).collect(), true))
            }
        }
    }
}

#[derive(Default)]
struct Tally {
    exact: usize,
    wrong: usize,
    culprits: usize,
    builds: usize,
    processes: usize,
    measuring: f64,
    seconds: f64,
}

impl Tally {
    fn add(&mut self, bench: &Bench, searcher: Searcher, history: &Planted) -> Result<()> {
        let start = Instant::now();
        let (blamed, is_settled) = history.search(bench, searcher)?;
        self.seconds += start.elapsed().as_secs_f64();
        self.exact += usize::from(is_settled && blamed == history.culprits);
        self.wrong += blamed.difference(&history.culprits).count();
        self.culprits += history.culprits.len();
        self.builds += lines(&history.path("builds"))?.len();
        for run in lines(&history.path("runs"))? {
            self.processes += 1;
            self.measuring += run.parse::<f64>()?;
        }
        Ok(())
    }

    /// The costs are those of one culprit.
    fn cells(&self) -> String {
        let each = |total: f64| total / self.culprits as f64;
        format!(
            "{} | {} | {:.1} | {:.0} | {:.2} s | {:.2} s",
            self.exact,
            self.wrong,
            each(self.builds as f64),
            each(self.processes as f64),
            each(self.measuring),
            each(self.seconds)
        )
    }
}

fn lines(path: &Path) -> Result<Vec<String>> {
    Ok(fs::read_to_string(path)?.lines().map(Into::into).collect())
}
