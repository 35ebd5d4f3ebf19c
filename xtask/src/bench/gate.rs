//! How often the gate is right about real kernels, live, on an idle machine and on a busy one.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::Value;

use super::Bench;
use crate::workspace::{self, stdout, tool};

const NEIGHBOURS: usize = 5;
const GOOGLE: &str = "--harness=google-benchmark";

/// A comparison that is repeated: what it is, how often, its flags, and each side's variables.
struct Scenario(
    &'static str,
    usize,
    &'static [&'static str],
    [&'static str; 2],
);

const SAME: [&str; 2] = ["WORK=1.00", "WORK=1.00"];
const SLOWER: [&str; 2] = ["WORK=1.00", "WORK=1.08"];
const KERNELS: &[&str] = &[GOOGLE, "--filter=kernel"];
const ONE_KERNEL: &[&str] = &[GOOGLE, "--filter=dot"];
const FINE: &[&str] = &[GOOGLE, "--filter=kernel", "--threshold=0.5%"];
const POOL: &[&str] = &[GOOGLE, "--filter=pool"];
const STALLS: &[&str] = &[GOOGLE, "--filter=hidden"];
const PLAIN: &[&str] = &[];

#[rustfmt::skip]
const IDLE: &[Scenario] = &[
    Scenario("6 kernels, the same", 10, KERNELS, SAME),
    Scenario("6 kernels, 1% slower, threshold 0.5%", 10, FINE, ["WORK=1.00", "WORK=1.01"]),
    Scenario("1 kernel, 3 times slower in 30% of processes", 40, ONE_KERNEL, ["SLOW_CHANCE=0.0", "SLOW_CHANCE=0.3"]),
    Scenario("1 kernel, both sides like that", 40, ONE_KERNEL, ["SLOW_CHANCE=0.3", "SLOW_CHANCE=0.3"]),
    Scenario("2 kernels that stall in every 500th call", 3, STALLS, SLOWER),
    Scenario("a kernel that packs weights first, 8% slower", 1, &[GOOGLE, "--filter=packing"], SLOWER),
];

#[rustfmt::skip]
const BUSY: &[Scenario] = &[
    Scenario("6 kernels, 8% slower", 10, KERNELS, SLOWER),
    Scenario("6 kernels, the same", 10, KERNELS, SAME),
    Scenario("a command of 40 ms, 8% slower", 10, PLAIN, SLOWER),
    Scenario("a command of 40 ms, the same", 10, PLAIN, SAME),
    Scenario("a pool of 2 threads, 8% slower", 5, POOL, SLOWER),
    Scenario("a pool of 2 threads, the same", 5, POOL, SAME),
    Scenario("2 kernels that stall in every 500th call", 3, STALLS, SLOWER),
];

/// Builds the kernels, which are the neighbours too.
pub fn build(bench: &Bench) -> Result<()> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/gate_kernels.cc");
    let flags = [
        "-O2",
        "-std=c++17",
        "-lbenchmark",
        "-pthread",
        "-o",
        "kernels",
    ];
    workspace::run(
        tool("c++")?
            .arg(source)
            .args(flags)
            .current_dir(&bench.scratch),
    )
}

pub fn measure(bench: &Bench) -> Result<()> {
    build(bench)?;
    println!(
        "| Machine | Comparison | Runs | Exit 0 | Exit 3 | Exit 4 | Cases regressed | Time a case |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    IDLE.iter().try_for_each(|it| repeat(bench, "idle", it))?;
    let neighbours = neighbours(bench)?;
    BUSY.iter().try_for_each(|it| repeat(bench, "busy", it))?;
    drop(neighbours);
    agreement(bench)
}

/// Keeps the machine busy until they are dropped.
pub fn neighbours(bench: &Bench) -> Result<Vec<Neighbour>> {
    (0..NEIGHBOURS).map(|_| Neighbour::start(bench)).collect()
}

/// A process that works and sleeps in bursts.
pub struct Neighbour(Child);

impl Neighbour {
    fn start(bench: &Bench) -> Result<Self> {
        Ok(Self(kernels(bench).arg("neighbour").spawn()?))
    }
}

impl Drop for Neighbour {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn kernels(bench: &Bench) -> Command {
    Command::new(bench.scratch.path().join("kernels"))
}

fn run(bench: &Bench) -> Command {
    let mut run = bench.binaries.command("benchforge");
    run.args(["run", "--format=json"])
        .current_dir(&bench.scratch);
    run.stderr(Stdio::null());
    run
}

fn repeat(
    bench: &Bench,
    machine: &str,
    &Scenario(name, runs, flags, sides): &Scenario,
) -> Result<()> {
    let mode = if flags.is_empty() { " plain" } else { "" };
    // `env` starts the program as it is, where a bare variable would bring in a shell.
    let commands = sides.map(|variable| format!("env {variable} ./kernels{mode}"));
    let (mut exits, mut cases, mut regressed) = ([0; 5], 0, 0);
    let start = Instant::now();
    for _ in 0..runs {
        let output = run(bench).args(flags).args(&commands).output()?;
        let code = output.status.code().filter(|code| [0, 3, 4].contains(code));
        exits[code.with_context(|| format!("{name}: {}", output.status))? as usize] += 1;
        let rows: Vec<Value> = serde_json::from_slice(&output.stdout)?;
        for case in rows.chunk_by(|one, next| one["case"] == next["case"]) {
            cases += 1;
            regressed += usize::from(case.iter().any(|row| row["verdict"] == "regressed"));
        }
    }
    let ([passed, _, _, failed, open], time) = (exits, start.elapsed() / cases);
    println!(
        "| {machine} | {name} | {runs} | {passed} | {failed} | {open} | {regressed} of {cases} | {:.2} s |",
        time.as_secs_f64()
    );
    Ok(())
}

/// Our medians beside those of three of the program's own runs of half a second.
fn agreement(bench: &Bench) -> Result<()> {
    let ours = stdout(run(bench).args([GOOGLE, "--filter=range", "./kernels"]), 0)?;
    let ours: Vec<Value> = serde_json::from_str(&ours)?;
    let flags = [
        "--benchmark_filter=range",
        "--benchmark_format=json",
        "--benchmark_repetitions=3",
        "--benchmark_enable_random_interleaving",
    ];
    let own: Value = serde_json::from_str(&stdout(kernels(bench).args(flags), 0)?)?;
    println!("\n| Kernel | Its own long run | Our median differs by |\n|---|--:|--:|");
    let runs = own["benchmarks"].as_array().context("no benchmarks")?;
    for run in runs.iter().filter(|run| run["aggregate_name"] == "median") {
        let is_it = |row: &&Value| row["case"] == run["run_name"] && row["metric"] == "real_time";
        let median = ours
            .iter()
            .find(is_it)
            .and_then(|row| row["median"].as_f64());
        let (median, long) = median
            .zip(run["real_time"].as_f64())
            .context("a case is missing")?;
        let (name, change) = (
            run["run_name"].as_str().unwrap_or_default(),
            median * 1e9 / long - 1.0,
        );
        println!("| `{name}` | {long:.0} ns | {:+.1}% |", 100.0 * change);
    }
    Ok(())
}
