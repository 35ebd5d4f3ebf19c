//! The report that LNT's `nts` suite takes, made from results alone.

use std::fs::File;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use benchforge_results::{Measurement, Results, replace_file};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};

use super::suite::{COMPILE_TIME, EXECUTION_TIME, failed_in_compiler};

/// LNT's status of a test that failed.
const FAIL: u8 = 1;

/// A run of one variant in LNT's format 2.
#[derive(Debug, Serialize)]
pub struct LntReport<'a> {
    format_version: &'static str,
    machine: Value,
    run: Value,
    tests: Vec<Test<'a>>,
    name: &'static str,
}

#[derive(Debug, Default, Serialize)]
struct Test<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    compile_time: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    execution_time: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compile_status: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    execution_status: Option<u8>,
}

impl<'a> LntReport<'a> {
    /// The report on the last variant, which is the candidate if there is a baseline. It ends now.
    pub fn new(results: &'a Results, machine: &str, revision: &str) -> Self {
        let variant = results.variants.len().saturating_sub(1);
        let tests = results.cases.iter().filter_map(|(name, all)| {
            Test::new(
                name,
                all.iter()
                    .filter(|measurement| measurement.variant == variant),
            )
        });
        let end = Timestamp::now();
        let start = results
            .header
            .as_ref()
            .and_then(|header| header.started.parse().ok());
        let text = |time: Timestamp| time.strftime("%Y-%m-%dT%H:%M:%S%.6f").to_string();
        Self {
            format_version: "2",
            machine: json!({ "name": machine }),
            run: json!({
                "end_time": text(end),
                "start_time": text(start.unwrap_or(end)),
                "llvm_project_revision": revision,
            }),
            tests: tests.collect(),
            name: "MLIR benchmark suite",
        }
    }

    /// Saves it in `folder` under a name that no earlier one has, and returns its absolute path.
    pub fn save(&self, folder: &Path) -> io::Result<PathBuf> {
        let mut number = 1;
        let path = loop {
            let path = path::absolute(folder.join(format!("lnt-report-{number}.json")))?;
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                created => break created.map(|_| path)?,
            }
        };
        replace_file(&path, |out| self.write(out)).map(|()| path)
    }

    /// Writes it as Python's `json.dumps(report, indent=4)` lays it out.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut json = Vec::new();
        let formatter = PrettyFormatter::with_indent(b"    ");
        self.serialize(&mut serde_json::Serializer::with_formatter(
            &mut json, formatter,
        ))?;
        json.push(b'\n');
        for run in json.chunk_by(|a, b| a.is_ascii() == b.is_ascii()) {
            if run[0].is_ascii() {
                out.write_all(run)?;
            } else {
                String::from_utf8_lossy(run)
                    .encode_utf16()
                    .try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            }
        }
        Ok(())
    }
}

impl<'a> Test<'a> {
    /// A failure in any round fails the test, and no times go with it.
    fn new(
        name: &'a str,
        measurements: impl Iterator<Item = &'a Measurement> + Clone,
    ) -> Option<Self> {
        let mut test = Self {
            name,
            ..Self::default()
        };
        if let Some(failed) = measurements
            .clone()
            .find(|measurement| measurement.failure().is_some())
        {
            test.compile_status = failed_in_compiler(failed).then_some(FAIL);
            test.execution_status = Some(FAIL);
            return Some(test);
        }
        let mut compile_times = Vec::new();
        for value in measurements
            .filter(|measurement| !measurement.is_warm_up())
            .flat_map(Measurement::values)
        {
            match value.metric.name.as_str() {
                COMPILE_TIME => compile_times.push(value.value),
                EXECUTION_TIME if value.samples.is_empty() => test.execution_time.push(value.value),
                EXECUTION_TIME => test.execution_time.extend_from_slice(&value.samples),
                _ => {}
            }
        }
        test.compile_time = Some(match compile_times[..] {
            // There is no compiler.
            [] => json!(0),
            [time] => json!(time),
            _ => json!(compile_times),
        });
        (!test.execution_time.is_empty()).then_some(test)
    }
}
