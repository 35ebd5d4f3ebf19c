//! `compare`, `rank`, `report` and `export` on Google Benchmark's JSON, and the libraries alone.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use benchforge_compare::{Comparison, Options, join};
use benchforge_harness::read;
use benchforge_report::Report;
use serde_json::json;

use super::Bench;
use super::timing::Process;
use crate::workspace::{stdout, tool};

const COMPARE_PY: &str = "/usr/share/benchmark/compare.py";
const REPETITIONS: usize = 10;

pub fn measure(bench: &Bench) -> Result<()> {
    ensure!(
        Path::new(COMPARE_PY).exists(),
        "{COMPARE_PY} is missing; run .ci/install"
    );
    let benchforge = |words: &[&str], paths: &[PathBuf]| {
        let mut command = bench.binaries.command("benchforge");
        Process::new(command.args(words).args(paths))
    };
    let files = ["base.json", "new.json"].map(|name| bench.scratch.path().join(name));
    let write_files = |cases: usize| {
        let write = |side: usize| {
            write_process(
                &files[side],
                side,
                side as u64,
                [10, cases / 10],
                REPETITIONS,
            )
        };
        write(0).and(write(1))
    };
    for cases in [20, 10_000, 100_000] {
        let input = format!("{cases} cases, {REPETITIONS} repetitions");
        write_files(cases)?;
        bench.processes(
            "`compare`",
            &input,
            benchforge(&["compare"], &files).exits(4),
            None,
        )?;
        bench.call("`harness::read`", &input, || Ok(read(&files[0])?))?;
        for task in ["rank", "export"] {
            bench.processes(
                &format!("`{task}`"),
                &input,
                benchforge(&[task], &files[..1]),
                None,
            )?;
        }
        let report = benchforge(&["report", "--format", "html"], &files);
        bench.processes("`report`", &input, report, None)?;
    }
    for cases in [20, 2_000, 20_000] {
        let input = format!("{cases} cases, {REPETITIONS} processes a side");
        let folders = ["base", "new"].map(|name| bench.scratch.path().join(name));
        for (side, folder) in folders.iter().enumerate() {
            fs::create_dir_all(folder)?;
            for process in 0..REPETITIONS {
                let seed = (side * REPETITIONS + process) as u64;
                write_process(
                    &folder.join(format!("{process}.json")),
                    side,
                    seed,
                    [10, cases / 10],
                    1,
                )?;
            }
        }
        // compare.py tests as many values as we do, but takes them as repetitions in one file.
        write_files(cases)?;
        let mut peer = tool("/usr/bin/python3")?;
        peer.args([COMPARE_PY, "benchmarks"]).args(&files);
        // Its time grows with the square of the cases.
        let peer = (cases <= 2_000).then(|| ("compare.py", Process::new(&peer)));
        bench.processes(
            "`compare`",
            &input,
            benchforge(&["compare"], &folders).exits(3),
            peer,
        )?;
        let sides = [
            ("base".into(), read(&folders[0])?),
            ("new".into(), read(&folders[1])?),
        ];
        let (results, options) = (join(sides)?, Options::default());
        bench.call("`Comparison::new`", &input, || {
            Ok(Comparison::new(&results, &options))
        })?;
        let report = Report::new(&results, &options);
        bench.call("`Report::write_html`", &input, || {
            Ok(report.write_html(&mut io::sink())?)
        })?;
    }
    let file = bench.scratch.path().join("grid.json");
    write_process(&file, 0, 0, [1_000, 1_000], 1)?;
    for format in ["html", "svg"] {
        let report = benchforge(&["report", "--format", format], std::slice::from_ref(&file));
        let input = "1000 kernels by 1000 shapes";
        bench.processes(&format!("`report`, {format}"), input, report, None)?;
    }
    for problems in [10, 2_000, 20_000] {
        let scratch = bench.scratch.path();
        let table = |m| format!("M,rocblas-Gflops,us\n{m},100,5\n");
        fs::write(
            scratch.join("table"),
            String::from_iter((0..problems).map(table)),
        )?;
        let out = scratch.join(format!("table-{problems}"));
        let mut run = bench.binaries.command("benchforge");
        run.args(["run", "--rounds", "5", "cat table", "cat ./table", "-o"]);
        stdout(run.arg(&out).current_dir(scratch), 0)?;
        let input = format!("{problems} rocblas-bench problems, 5 rounds");
        bench.processes("`compare`", &input, benchforge(&["compare"], &[out]), None)?;
    }
    Ok(())
}

/// What one process writes, but for its aggregates. On side 1, a kernel in ten is 20% slower.
fn write_process(
    path: &Path,
    side: usize,
    seed: u64,
    [kernels, shapes]: [usize; 2],
    repeats: usize,
) -> Result<()> {
    let cases = kernels * shapes;
    let mut random = fastrand::Rng::with_seed(seed);
    let mut out = BufWriter::new(File::create(path)?);
    let context = json!({"host_name": "bench", "executable": "./rdsum", "num_cpus": 2});
    write!(out, "{{\n\"context\": {context},\n\"benchmarks\": [")?;
    for (case, repetition) in (0..cases * repeats).map(|at| (at / repeats, at % repeats)) {
        let (kernel, shape) = (case % kernels, case / kernels);
        let name = format!("f32_rdsum/avx_c{kernel}/rows:{shape}/channels:1024");
        let slowed = if (side, kernel) == (1, 0) { 1.2 } else { 1.0 };
        let time = ((kernel + 1) * (shape + 1)) as f64 * slowed * (100.0 + 4.0 * random.f64());
        write!(
            out,
            r#"{}
    {{
      "name": "{name}",
      "family_index": {kernel},
      "per_family_instance_index": {shape},
      "run_name": "{name}",
      "run_type": "iteration",
      "repetitions": {repeats},
      "repetition_index": {repetition},
      "threads": 1,
      "iterations": 6755,
      "real_time": {:.16e},
      "cpu_time": {time:.16e},
      "time_unit": "ns"
    }}"#,
            if case + repetition == 0 { "" } else { "," },
            time * 1.01,
        )?;
    }
    writeln!(out, "\n]\n}}")?;
    Ok(out.flush()?)
}
