//! How one row of the benchmark table is measured.

use std::fmt::Write;
use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use benchforge_results::median;
use tempfile::TempDir;

use super::heap;
use crate::workspace::{Binaries, Material, tool};

pub const TABLE_HEAD: &str = "\
| Task | Input | Time | Memory | Peer | Its time | Its memory | Ratio |
|---|---|--:|--:|---|--:|--:|--:|";

/// A row is repeated until it has taken this long, within the two counts below.
const BUDGET: Duration = Duration::from_secs(2);
const MIN_RUNS: usize = 3;
const MAX_RUNS: usize = 200;
/// A process runs again and again for this long before the other has its turn. Otherwise a quick
/// one would only ever be timed in the caches that a slow one has just emptied.
const TURN: Duration = Duration::from_millis(50);
/// A process this slow is timed once: its noise is small beside its time.
const SLOW: Duration = Duration::from_secs(5);

/// A whole process to time.
pub struct Process<'a> {
    command: Command,
    exit_code: i32,
    prepare: Box<dyn FnMut() -> Result<()> + 'a>,
}

impl<'a> Process<'a> {
    /// Takes the program, arguments, variables and folder of `command`. Output is discarded.
    pub fn new(command: &Command) -> Self {
        let program = Command::new(command.get_program());
        Self {
            command: like(command, program),
            exit_code: 0,
            prepare: Box::new(|| Ok(())),
        }
    }

    /// The exit code that counts as success, if not 0.
    pub fn exits(self, exit_code: i32) -> Self {
        Self { exit_code, ..self }
    }

    /// Untimed work before each run, such as removing its output.
    pub fn prepare(self, prepare: impl FnMut() -> Result<()> + 'a) -> Self {
        Self {
            prepare: Box::new(prepare),
            ..self
        }
    }

    fn time(&mut self, instead: Option<&mut Command>) -> Result<Duration> {
        (self.prepare)()?;
        let command = instead.unwrap_or(&mut self.command);
        let start = Instant::now();
        let status = command
            .status()
            .with_context(|| format!("cannot start {command:?}"))?;
        let time = start.elapsed();
        ensure!(
            status.code() == Some(self.exit_code),
            "{command:?} ended with {status}"
        );
        Ok(time)
    }

    /// Runs once under GNU time, since a child of ours would inherit our own peak memory.
    fn warm_up(&mut self) -> Result<(Duration, f64)> {
        let report = tempfile::NamedTempFile::new()?;
        let mut wrapper = tool("time")?;
        wrapper
            .args(["-q", "-f", "%M", "-o"])
            .arg(report.path())
            .arg(self.command.get_program());
        let time = self.time(Some(&mut like(&self.command, wrapper)))?;
        let kibibytes: f64 = std::fs::read_to_string(&report)?.trim().parse()?;
        Ok((time, kibibytes * 1024.0))
    }
}

fn like(model: &Command, mut command: Command) -> Command {
    command
        .args(model.get_args())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // `cargo run` sets this, and it slows the start of every dynamically linked program.
    command.env_remove("LD_LIBRARY_PATH");
    // Containers often set these, and they slow the peers that are written in Python.
    command.env_remove("PYTHONDONTWRITEBYTECODE");
    command.env_remove("PYTHONUNBUFFERED");
    for (name, value) in model.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    if let Some(folder) = model.get_current_dir() {
        command.current_dir(folder);
    }
    command
}

/// What benchmarks work with.
pub struct Bench<'a> {
    pub binaries: Binaries,
    pub material: &'a Material,
    /// A folder for generated inputs, emptied after each group.
    pub scratch: TempDir,
}

impl Bench<'_> {
    /// Times our process and a named peer in turns, and prints the medians as a row.
    pub fn processes(
        &self,
        task: &str,
        input: &str,
        ours: Process,
        peer: Option<(&str, Process)>,
    ) -> Result<()> {
        let (peer_name, peer) = peer.unzip();
        let mut sides = Vec::new();
        for mut process in [Some(ours), peer].into_iter().flatten() {
            let (first, memory) = process.warm_up()?;
            sides.push((process, first, memory, Vec::new()));
        }
        repeat(|| {
            for (process, first, _, times) in &mut sides {
                let start = Instant::now();
                if *first > SLOW {
                    times.push(first.as_secs_f64());
                }
                while *first <= SLOW && start.elapsed() < TURN {
                    times.push(process.time(None)?.as_secs_f64());
                }
            }
            Ok(())
        })?;
        let figures: Vec<_> = sides.iter().map(|side| (median(&side.3), side.2)).collect();
        let cells = |(time, memory): (f64, f64)| format!("{} | {}", seconds(time), bytes(memory));
        let mut row = format!("| {task} | {input} | {} |", cells(figures[0]));
        match peer_name {
            Some(name) => {
                let ratio = figures[1].0 / figures[0].0;
                let digits = if ratio < 10.0 { 2 } else { 0 };
                write!(row, " {name} | {} | {ratio:.digits$}x |", cells(figures[1]))?;
            }
            None => row.push_str(" | | | |"),
        }
        println!("{row}");
        Ok(())
    }

    /// Times a library call inside this process, and prints the median and its heap as a row.
    pub fn call<T>(
        &self,
        task: &str,
        input: &str,
        mut call: impl FnMut() -> Result<T>,
    ) -> Result<()> {
        let (warm_up, memory) = heap::peak(|| call().map(drop));
        warm_up?;
        let mut times = Vec::new();
        repeat(|| {
            let start = Instant::now();
            let result = black_box(call()?);
            times.push(start.elapsed().as_secs_f64());
            drop(result);
            Ok(())
        })?;
        println!(
            "| {task} | {input} | {} | {} | | | | |",
            seconds(median(&times)),
            bytes(memory as f64)
        );
        Ok(())
    }
}

fn repeat(mut run: impl FnMut() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    let mut runs = 0;
    while runs < MIN_RUNS || (runs < MAX_RUNS && start.elapsed() < BUDGET) {
        run()?;
        runs += 1;
    }
    Ok(())
}

fn seconds(time: f64) -> String {
    match time {
        ..1e-4 => format!("{:.1} µs", time * 1e6),
        ..0.01 => format!("{:.2} ms", time * 1e3),
        ..1.0 => format!("{:.0} ms", time * 1e3),
        _ => format!("{time:.2} s"),
    }
}

fn bytes(count: f64) -> String {
    match count {
        ..1e6 => format!("{:.0} kB", count / 1e3),
        _ => format!("{:.0} MB", count / 1e6),
    }
}
