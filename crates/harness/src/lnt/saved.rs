//! LNT's reports. A report is one process, however its samples are spread over its entries.

use benchforge_results::{Direction, Error, Machine, Metric, Number, Outcome, Value};
use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::saved::Parsed;
use crate::saved::json::{Document, Format};

/// Version 2, and a run as the server's API returns it.
pub(crate) const FORMAT: Format = Format {
    list: "tests",
    item_key: "name",
    read,
};

/// Version 1, which `lnt runtest test-suite` writes.
pub(crate) const FIRST_FORMAT: Format = Format {
    list: "Tests",
    item_key: "Name",
    read: read_first,
};

/// The metrics of the suites `nts` and `compile`, with their names in version 1 and their units.
/// The first of these that a test has is gated.
const METRICS: [(&str, &str, &str); 9] = [
    ("execution_time", "exec", "s"),
    ("score", "score", ""),
    ("compile_time", "compile", "s"),
    ("wall_time", "wall", "s"),
    ("user_time", "user", "s"),
    ("sys_time", "sys", "s"),
    ("mem_bytes", "mem", "B"),
    ("code_size", "code_size", "B"),
    ("size_bytes", "size", "B"),
];

/// LNT's statuses are 0 for a pass, 1 for a failure and 2 for an expected failure.
const FAIL: f64 = 1.0;
const EXPECTED_FAIL: f64 = 2.0;

fn read(document: &mut Document) -> Result<Parsed, Error> {
    let mut report = Report::new();
    document.items(|entry: IndexMap<String, Box<RawValue>>| {
        let name = entry
            .get("name")
            .map(|name| serde_json::from_str(name.get()));
        let name: String = name.and_then(Result::ok).ok_or("a test has no `name`")?;
        let mut fields = entry.iter();
        fields.try_for_each(|(key, samples)| report.add(&name, key, samples))
    })?;
    Ok(report.finish(&document.field::<serde_json::Value>("machine")?["name"]))
}

fn read_first(document: &mut Document) -> Result<Parsed, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Entry {
        name: String,
        data: Box<RawValue>,
    }
    let mut report = Report::new();
    document.items(|Entry { name, data }| {
        let of_status = name.strip_suffix(".status");
        let (test, ending) = (of_status.unwrap_or(&name).split_once('.'))
            .and_then(|(_suite, rest)| rest.rsplit_once('.'))
            .ok_or_else(|| format!("`{name}` is not SUITE.TEST.METRIC"))?;
        match (of_status, METRICS.iter().find(|metric| metric.1 == ending)) {
            (Some(_), _) => report.add(test, &format!("{ending}_status"), &data),
            (None, known) => report.add(test, known.map_or(ending, |metric| metric.0), &data),
        }
    })?;
    Ok(report.finish(&document.field::<serde_json::Value>("Machine")?["Name"]))
}

struct Report {
    /// Those of [`METRICS`], then a suite's own.
    metrics: IndexSet<String>,
    tests: IndexMap<String, Test>,
}

#[derive(Default)]
struct Test {
    /// Each with an index into the report's metrics.
    samples: Vec<(usize, f64)>,
    fails_to_compile: bool,
    fails: bool,
    is_expected_to_fail: bool,
}

impl Report {
    fn new() -> Self {
        Self {
            metrics: METRICS.iter().map(|metric| metric.0.into()).collect(),
            tests: IndexMap::new(),
        }
    }

    fn add(&mut self, test: &str, key: &str, samples: &RawValue) -> Result<(), String> {
        let is_about_test = matches!(key, "name" | "id" | "hash" | "hash_status" | "profile");
        if is_about_test || key.ends_with("_id") {
            return Ok(());
        }
        let numbers: Result<Vec<Option<Number>>, _> = serde_json::from_str(samples.get())
            .or_else(|_| serde_json::from_str(samples.get()).map(|one| vec![one]));
        let is_status = key.ends_with("_status");
        let numbers = match numbers {
            Ok(numbers) => numbers.into_iter().flatten().map(|number| number.0),
            // A suite may have hashes of its own.
            Err(_) if !is_status && !self.metrics.contains(key) => return Ok(()),
            Err(_) => return Err(format!("`{key}` is a number or a list of numbers")),
        };
        let test = self.tests.entry(test.into()).or_default();
        if is_status {
            for status in numbers {
                test.fails |= status == FAIL;
                test.fails_to_compile |= status == FAIL && key == "compile_status";
                test.is_expected_to_fail |= status == EXPECTED_FAIL;
            }
        } else {
            let (metric, _) = self.metrics.insert_full(key.into());
            test.samples.extend(numbers.map(|number| (metric, number)));
        }
        Ok(())
    }

    fn finish(self, machine: &serde_json::Value) -> Parsed {
        let [gated, informative] = [Metric::gated, Metric::informative].map(|metric| {
            let describe = |(index, name): (usize, &String)| {
                // Only the server knows a suite's own metrics.
                let direction = match name.as_str() {
                    "score" => Direction::Higher,
                    _ if index < METRICS.len() => Direction::Lower,
                    own => Direction::of(own, ""),
                };
                metric(
                    name,
                    METRICS.get(index).map_or("", |known| known.2),
                    direction,
                )
            };
            Vec::from_iter(self.metrics.iter().enumerate().map(describe))
        });
        let outcome = |mut test: Test| {
            if test.fails_to_compile {
                return Outcome::failed("compilation failed");
            } else if test.fails {
                return Outcome::failed("execution failed");
            } else if test.is_expected_to_fail {
                return Outcome::Skipped("an expected failure".into());
            }
            test.samples.sort_by_key(|&(metric, _)| metric);
            let values = test.samples.chunk_by(|a, b| a.0 == b.0).map(|samples| {
                let metric = samples[0].0;
                let gates = metric == test.samples[0].0 && metric < METRICS.len();
                let metrics = if gates { &gated } else { &informative };
                Value::from_samples(&metrics[metric], samples.iter().map(|it| it.1).collect())
            });
            Outcome::Measured(values.collect())
        };
        let cases = self.tests.into_iter();
        Parsed {
            machine: Machine {
                host: machine.as_str().map(String::from),
                ..Machine::default()
            },
            cases: cases.map(|(name, test)| (name, outcome(test))).collect(),
            ..Parsed::default()
        }
    }
}
