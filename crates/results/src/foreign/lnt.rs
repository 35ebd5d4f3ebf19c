//! LNT reports, version 2, for the suite `nts`.

use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Format, Parsed, json};
use crate::record::Number;
use crate::{Direction, Error, Machine, Metric, Outcome, Value};

pub(super) const FORMAT: Format = Format {
    tool: "lnt",
    recognises: |text| json::has_key(text, "tests"),
    read,
};

#[derive(Deserialize)]
struct File {
    machine: Option<Named>,
    tests: Vec<Test>,
}

#[derive(Deserialize)]
struct Named {
    name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(try_from = "Box<RawValue>")]
struct Samples(Vec<f64>);

impl TryFrom<Box<RawValue>> for Samples {
    type Error = &'static str;

    fn try_from(json: Box<RawValue>) -> Result<Self, Self::Error> {
        let numbers: Vec<Option<Number>> = serde_json::from_str(json.get())
            .or_else(|_| serde_json::from_str(json.get()).map(|one| vec![one]))
            .map_err(|_| "a metric is a number or a list of numbers")?;
        Ok(Self(
            numbers
                .into_iter()
                .flatten()
                .map(|number| number.0)
                .collect(),
        ))
    }
}

#[derive(Deserialize)]
struct Test {
    name: String,
    #[serde(default)]
    execution_time: Samples,
    #[serde(default)]
    score: Samples,
    #[serde(default)]
    compile_time: Samples,
    #[serde(default)]
    mem_bytes: Samples,
    #[serde(default)]
    code_size: Samples,
    #[serde(default)]
    compile_status: Samples,
    #[serde(default)]
    execution_status: Samples,
}

/// LNT's statuses are 0 for a pass, 1 for a failure and 2 for an expected failure.
const FAIL: f64 = 1.0;
const EXPECTED_FAIL: f64 = 2.0;

/// The first of these that a test has is gated.
const METRICS: [(&str, &str, Direction); 5] = [
    ("execution_time", "s", Direction::Lower),
    ("score", "", Direction::Higher),
    ("compile_time", "s", Direction::Lower),
    ("mem_bytes", "B", Direction::Lower),
    ("code_size", "B", Direction::Lower),
];

fn read(path: &Path, text: &str) -> Result<Parsed, Error> {
    let file: File = json::parse(path, &json::quote_non_finite(text))?;
    let [gated, informative] = [Metric::gated, Metric::informative]
        .map(|metric| METRICS.map(|(name, unit, direction)| metric(name, unit, direction)));
    let cases = file.tests.into_iter().map(|test| {
        let has_status = |status| {
            test.compile_status.0.contains(&status) || test.execution_status.0.contains(&status)
        };
        let outcome = if test.compile_status.0.contains(&FAIL) {
            Outcome::failed("compilation failed")
        } else if has_status(FAIL) {
            Outcome::failed("execution failed")
        } else if has_status(EXPECTED_FAIL) {
            Outcome::Skipped("an expected failure".into())
        } else {
            let all = [
                test.execution_time,
                test.score,
                test.compile_time,
                test.mem_bytes,
                test.code_size,
            ];
            let present = all
                .into_iter()
                .enumerate()
                .filter(|(_, samples)| !samples.0.is_empty());
            let values = present.enumerate().map(|(position, (metric, samples))| {
                let metrics = if position == 0 { &gated } else { &informative };
                Value::from_samples(&metrics[metric], samples.0)
            });
            Outcome::Measured(values.collect())
        };
        (test.name, outcome)
    });
    let machine = Machine {
        host: file.machine.and_then(|machine| machine.name),
        ..Machine::default()
    };
    Ok(Parsed {
        machine,
        program: None,
        cases: cases.collect(),
    })
}
