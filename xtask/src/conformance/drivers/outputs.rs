//! The drivers' recorded output, through `benchforge compare` and `boo-commands run`.

use std::fs;

use anyhow::{Context, Result, ensure};
use benchforge_harness::drivers::boo::{parse_csv, parse_verbose};
use benchforge_results::Outcome;
use serde_json::Value;

use super::support::{cases, corpus};
use crate::conformance::Suite;

/// Each file's microseconds in ascending order, and how many of its cases failed.
const FILES: &[(&str, &[f64], usize)] = &[
    ("samples/boo-one-kernel.csv", &[40.75], 0),
    ("samples/boo-two-kernels.csv", &[61.5], 0),
    ("real-output/boo-h200-mixed.csv", &[1.69339, 2.95003], 1),
    ("real-output/boo-3.9.0-no-gpu.csv", &[], 2),
    (
        "samples/miopendriver-conv-2024.stdout.txt",
        &[50.0, 80.0, 125.0],
        0,
    ),
    (
        "samples/miopendriver-other-ops.stdout.txt",
        &[12.5, 15.0, 22.0, 30.0],
        0,
    ),
    (
        "samples/miopendriver-conv-2026-verify-failed.stdout.txt",
        &[],
        3,
    ),
    ("samples/miopendriver-unknown-flag-2024.stdout.txt", &[], 3),
];

pub fn recorded_output(suite: &Suite) -> Result<String> {
    for &(name, expected, failures) in FILES {
        let mut summarise = suite.binaries.command("benchforge");
        let path = corpus(suite, name)?;
        let output = summarise
            .args(["compare", "--format", "json"])
            .args([&path, &path])
            .output()?;
        let rows: Vec<Value> = serde_json::from_slice(&output.stdout).context(name)?;
        let mut times: Vec<_> = rows
            .iter()
            .filter_map(|row| Some(row["baseline"].as_f64()? * 1e6))
            .collect();
        times.sort_by(f64::total_cmp);
        let is_near = |(time, expected): (&f64, &f64)| (time - expected).abs() < 1e-4;
        ensure!(
            times.len() == expected.len() && times.iter().zip(expected).all(is_near),
            "{name}: {times:?}"
        );
        let failed = rows.iter().filter(|row| row["verdict"] == "failed").count();
        ensure!(failed == failures, "{name}: {failed} cases failed");
    }

    // The harness reads times from BOO's text, so that must agree with its CSV file.
    let read = |ending| {
        Ok::<_, anyhow::Error>(fs::read_to_string(corpus(
            suite,
            &format!("real-output/boo-h200-sample.{ending}"),
        )?)?)
    };
    let mut runs = vec![(read("csv")?, read("stdout.txt")?)];
    for case in cases(suite, "driver-cases.json")? {
        let text = |key: &str| {
            Some(
                case[key]
                    .as_str()
                    .filter(|text| !text.is_empty())?
                    .to_owned(),
            )
        };
        runs.extend(text("csv").zip(text("stdout")));
    }
    let mut agreed = 0;
    for (csv, text) in &runs {
        let [written, printed] =
            [parse_csv("recorded".as_ref(), csv)?, parse_verbose(text)].map(|mut rows| {
                rows.retain(
                    |row| matches!(&row.outcome, Outcome::Measured(times) if !times.is_empty()),
                );
                rows
            });
        ensure!(
            written == printed,
            "the CSV file has {written:?}, the text {printed:?}"
        );
        agreed += written.len();
    }
    Ok(format!(
        "{} files give their times; text and CSV agree on {agreed} more",
        FILES.len()
    ))
}
