//! `benchforge run` against the real Google Benchmark, hyperfine and recorded BLAS tables.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use benchforge_harness::read;
use benchforge_results::{Outcome, Results};

use super::Suite;
use crate::workspace::{self, installed, stdout, tool};

pub fn check(suite: &Suite) {
    suite.check(
        "Google Benchmark 1.7 against its latest release",
        two_releases,
    );
    suite.check_corpus("rocblas-bench and hipblaslt-bench tables", blas_tables);
    suite.check_corpus("other tools' JSON", foreign_json);
    suite.check("hyperfine's JSON", |_| hyperfine_json());
}

/// The figure of a metric in the last measurement of a case.
fn figure(results: &Results, case: &str, metric: &str) -> Option<f64> {
    let values = results.cases.get(case)?.last()?.values();
    Some(
        values
            .iter()
            .find(|value| value.metric.name == metric)?
            .value,
    )
}

fn two_releases(suite: &Suite) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let latest = installed("google_benchmark")?;
    let compile = |name: &str, flags: &[String]| {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/awkward_benchmarks.cc");
        std::fs::create_dir(folder.path().join(name))?;
        workspace::run(
            tool("c++")?
                .arg(source)
                .args(flags)
                .args(["-lbenchmark", "-o", &format!("{name}/bench")])
                .current_dir(&folder),
        )
    };
    compile("old", &[])?;
    let latest = latest.display();
    compile(
        "new",
        &[
            format!("-I{latest}/include"),
            format!("-L{latest}/lib"),
            format!("-Wl,-rpath,{latest}/lib"),
            "-DCHANGED".into(),
        ],
    )?;

    let mut run = suite.binaries.command("benchforge");
    run.args([
        "run",
        "--harness",
        "google-benchmark",
        "--format",
        "json",
        "-o",
        "out",
        "--filter=-excluded",
    ]);
    run.env("BENCHMARK_LIST_TESTS", "true");
    let rows = stdout(run.args(["old/bench", "new/bench"]).current_dir(&folder), 3)?;
    let rows: Vec<serde_json::Value> = serde_json::from_str(&rows)?;
    let verdicts: BTreeMap<_, _> = rows
        .iter()
        .filter_map(|row| row["case"].as_str().zip(row["verdict"].as_str()))
        .collect();
    let expected = BTreeMap::from([
        ("crashes/iterations:2/manual_time", "failed"),
        ("f<a*>(b)[1]{2}|$^\\/iterations:2/manual_time", "unchanged"),
        ("f32_rdsum/avx2/iterations:2/manual_time", "unchanged"),
        ("fitted/1/iterations:2/manual_time", "unchanged"),
        ("lazy/manual_time", "regressed"),
        ("threaded/iterations:2/manual_time/threads:4", "unchanged"),
        ("repeated/iterations:2/repeats:3/manual_time", "unchanged"),
        ("twin/iterations:2/manual_time", "unchanged"),
        ("twin/iterations:2/manual_time #2", "regressed"),
    ]);
    ensure!(verdicts == expected, "the verdicts are {verdicts:#?}");
    let results = read(folder.path().join("out"))?;
    let skips = results
        .cases
        .values()
        .flatten()
        .filter(|one| matches!(one.outcome, Outcome::Skipped(_)));
    ensure!(
        skips.count() == 4,
        "what is unsupported is not one skip a side"
    );
    // The cases before the crash are kept, and the crash is tried once more, alone.
    let logs = std::fs::read_dir(folder.path().join("out/logs"))?.count();
    ensure!(logs == 2, "finding the crash took {logs} failed jobs");

    let manual = std::fs::read_to_string(workspace::root().join("docs/run.md"))?;
    let example = (manual.lines())
        .find_map(|line| line.strip_prefix("benchforge run --harness google-benchmark"))
        .context("docs/run.md has lost its example")?;
    let mut shell = tool("sh")?;
    let line = format!("\"$0\" run --harness google-benchmark{example}");
    shell
        .args(["-c", &line])
        .arg(suite.binaries.path("benchforge"));
    let table = stdout(shell.current_dir(&folder), 0)?;
    ensure!(
        table.contains("1 unchanged"),
        "the manual's example prints {table}"
    );

    // Each shard has one of the family, so the one that skips is alone in its process.
    for shard in ["1/2", "2/2"] {
        let mut run = suite.binaries.command("benchforge");
        run.args([
            "run",
            "--harness=google-benchmark",
            "--filter=fitted",
            "-o=fitted",
        ]);
        run.args(["--shard", shard, "old/bench", "new/bench"]);
        stdout(run.current_dir(&folder), 0)?;
    }

    // This case aborts unless the short minimum time took effect.
    let mut run = suite.binaries.command("benchforge");
    run.args([
        "run",
        "--harness",
        "google-benchmark",
        "--rounds",
        "3",
        "--filter",
        "excluded",
    ]);
    stdout(run.args(["old/bench", "new/bench"]).current_dir(&folder), 0)?;
    Ok(format!(
        "{} verdicts, a crash, a skip, the minimum time and the manual's example",
        expected.len()
    ))
}

fn blas_tables(suite: &Suite) -> Result<String> {
    const TRMM: &str = "a_type=f32_c b_type=f32_c c_type=f32_c d_type=f32_c compute_type=f32_c \
                        M=1024 N=1024 alpha=(1: 0) lda=1024 ldb=1024";
    let expected = [
        ("rocblas-gemm", "rocblas-Gflops", 11941.5),
        ("rocblas-trmm", "us", 998.0),
        ("hipblaslt-full", "hipblaslt-GB/s", 585.938),
        ("hipblaslt-perf", "hipblaslt-Gflops", 1.08405e6),
        ("hipblaslt-verify", "us", 10.4),
    ];
    for (file, metric, value) in expected {
        let out = tempfile::tempdir()?;
        let mut run = suite.binaries.command("benchforge");
        run.args(["run", "--rounds", "1", &format!("cat {file}.txt"), "-o"])
            .arg(out.path());
        stdout(
            run.current_dir(suite.material.shared("corpus/rocsparse/stdout")?),
            0,
        )?;
        let case = if file == "rocblas-trmm" {
            TRMM
        } else {
            "command"
        };
        let found = figure(&read(&out)?, case, metric);
        ensure!(
            found == Some(value),
            "{file}: {metric} is {found:?}, not {value}"
        );
    }
    Ok(format!("{} files", expected.len()))
}

fn foreign_json(suite: &Suite) -> Result<String> {
    let expected = [
        (
            "xnnpack/google-benchmark-f32-rdsum.json",
            30,
            "f32_rdsum/scalar_c4/rows:8/channels:1024/real_time",
            "real_time",
            2.035_066_321e-6,
        ),
        (
            "rocsparse/results/csrmv-base.json",
            6,
            "-f csrmv --iters 20 --rocalution nos2.csr --precision d",
            "time",
            2.78241e-5,
        ),
        (
            "mbr/lnt_report_sample.json",
            2,
            "benchmark_x:benchmark_z_ok",
            "execution_time",
            0.25,
        ),
    ];
    for (file, cases, case, metric, value) in expected {
        let results = read(suite.material.shared(&format!("corpus/{file}"))?)?;
        let found = figure(&results, case, metric);
        ensure!(
            results.cases.len() == cases,
            "{file} has {} cases, not {cases}",
            results.cases.len()
        );
        ensure!(
            found.is_some_and(|found| (found / value - 1.0).abs() < 1e-9),
            "{file}: {metric} is {found:?}, not {value}"
        );
    }
    Ok(format!("{} tools", expected.len()))
}

fn hyperfine_json() -> Result<String> {
    let folder = tempfile::tempdir()?;
    let mut hyperfine = tool("hyperfine")?;
    stdout(
        hyperfine
            .args(["-Nir3", "--export-json", "h.json", "true", "false"])
            .current_dir(&folder),
        0,
    )?;
    let results = read(folder.path().join("h.json"))?;
    ensure!(
        results.cases["true"].len() == 3 && results.failures().count() == 3,
        "hyperfine's runs are misread"
    );
    Ok("three runs that pass, and three that fail".into())
}
