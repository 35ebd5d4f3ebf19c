//! `benchforge run`, and the crates under it.

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

use anyhow::Result;
use benchforge_exec::{Command, Runner};
use benchforge_harness::command_line;
use benchforge_harness::google_benchmark::GoogleBenchmark;
use benchforge_results::{
    Direction, Header, Journal, Measurement, Metric, Outcome, Value, Variant,
};
use benchforge_sweep::{Harness, Job, Reading};

use super::Bench;
use super::timing::Process;
use crate::workspace::{self, tool};

pub fn measure(bench: &Bench) -> Result<()> {
    let out = bench.scratch.path().join("out");
    let empty = || Ok(fs::create_dir_all(&out).and_then(|()| fs::remove_dir_all(&out))?);
    let run = |arguments: &[&str]| {
        let mut run = bench.binaries.command("benchforge");
        Process::new(run.args(["run", "-o"]).arg(&out).args(arguments)).prepare(empty)
    };
    for rounds in ["10", "1000", "10000"] {
        let mut hyperfine = tool("hyperfine")?;
        hyperfine.args(["-N", "--warmup", "1", "--runs", rounds, "true"]);
        let peer = Some(("`hyperfine -N`", Process::new(&hyperfine)));
        bench.processes(
            "`benchforge run`, with its journal",
            &format!("`true`, {rounds} rounds"),
            run(&["--rounds", rounds, "true"]),
            peer,
        )?;
    }

    let program = bench.scratch.path().join("many");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/many_benchmarks.cc");
    workspace::run(
        tool("c++")?
            .arg(source)
            .args(["-O2", "-lbenchmark", "-o"])
            .arg(&program),
    )?;
    let program = Command::new([program]).to_string();
    for cases in [10, 200, 2_000] {
        let command = format!("env CASES={cases} {program} --benchmark_min_time=0.0005");
        let mut hyperfine = tool("hyperfine")?;
        hyperfine.args(["-N", "--warmup", "1", "--runs", "1", &command]);
        bench.processes(
            "`benchforge run --harness google-benchmark`",
            &format!("{cases} cases of 0.5 ms, 1 round"),
            run(&["--harness", "google-benchmark", "--rounds", "1", &command]),
            Some(("`hyperfine -N`", Process::new(&hyperfine))),
        )?;
    }

    for cases in [10_000, 100_000] {
        let command = format!("env CASES={cases} {program} --benchmark_min_time=0.000001");
        bench.processes(
            "`benchforge run --harness google-benchmark`",
            &format!("{cases} cases of 1 µs, a warm-up and 1 round"),
            run(&["--harness", "google-benchmark", "--rounds", "1", &command]),
            None,
        )?;
    }

    let mut runner = Runner::new();
    bench.call("`exec::Runner::run`", "`true`", || {
        Ok(runner.run(&Command::new(["true"]))?)
    })?;
    for cases in [100, 1_000, 10_000] {
        let input = format!("{cases} cases");
        let variants = command_line::direct(&[format!("CASES={cases} {program}")])?;
        bench.call("`harness::GoogleBenchmark::list`", &input, || {
            Ok(GoogleBenchmark::list(
                variants.clone(),
                &Default::default(),
                &mut runner,
            )?)
        })?;
        let harness = Trivial {
            variants: command_line::direct(&["true".into()])?,
            cases,
        };
        bench.call("`sweep::run`, 100 cases a job", &input, || {
            Ok(benchforge_sweep::run(
                &harness,
                &Default::default(),
                &|_| {},
            )?)
        })?;
    }
    for records in [1_000, 100_000, 1_000_000] {
        let input = format!("{records} records");
        bench.call("`results::Journal`, a commit each", &input, || {
            empty().and_then(|()| write_journal(&out, records))
        })?;
        bench.call("`results::read`", &input, || {
            Ok(benchforge_results::read(&out)?)
        })?;
    }
    Ok(())
}

/// Cases that cost nothing, so that what is timed is the engine.
struct Trivial {
    variants: Vec<Variant>,
    cases: usize,
}

impl Harness for Trivial {
    fn name(&self) -> &str {
        "trivial"
    }

    fn variants(&self) -> &[Variant] {
        &self.variants
    }

    fn case_count(&self) -> usize {
        self.cases
    }

    fn case_name(&self, case: usize) -> Cow<'_, str> {
        format!("f32_gemm/avx2/M:{case}").into()
    }

    fn job_len(&self, _cases: &[usize]) -> usize {
        100
    }

    fn command(&self, job: &Job) -> io::Result<Command> {
        Ok(Command::new(&self.variants[job.variant].command))
    }

    fn read(&self, job: &Job, _process: &benchforge_exec::Outcome) -> Vec<Option<Reading>> {
        let time = Value::new(&Metric::gated("time", "s", Direction::Lower), 1.0);
        vec![Some(Outcome::Measured(vec![time]).into()); job.cases.len()]
    }
}

fn write_journal(folder: &Path, records: u32) -> Result<()> {
    let header = Header::new("bench", vec![Variant::default()]);
    let (mut journal, _) = Journal::open(folder, header, false, Default::default())?;
    let time = Metric::gated("time", "s", Direction::Lower);
    for record in 0..records {
        let outcome = Outcome::Measured(vec![Value::new(&time, fastrand::f64())]);
        let measurement = Measurement {
            variant: 0,
            round: record % 10 + 1,
            process: record.into(),
            device: None,
            outcome,
            detail: None,
        };
        journal.add(&format!("f32_gemm/avx2/M:{}", record / 10), &measurement);
        journal.commit()?;
    }
    Ok(journal.close(true)?)
}
