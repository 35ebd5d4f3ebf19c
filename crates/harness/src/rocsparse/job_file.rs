//! The result file of one job, and what the journal keeps of it.

use benchforge_commands::case_file::matrix_name;
use benchforge_results::Measurement;
use benchforge_sweep::Reading;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::saved::Timing;

/// What a merged file needs of a measurement, beyond its values.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Detail<'a> {
    /// The sample's `timing` object.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub timing: Option<&'a RawValue>,
    /// What its file says of the date, the library and the GPU. Each run keeps that once for a
    /// command and a build.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub head: Option<&'a RawValue>,
    /// What the job printed, where that is a result too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stdout: Option<String>,
}

impl<'a> Detail<'a> {
    pub(super) fn of(measurement: &'a Measurement) -> Self {
        let json = measurement.detail.as_ref();
        json.and_then(|json| serde_json::from_str(json.get()).ok())
            .unwrap_or_default()
    }

    pub(super) fn of_stdout(text: String) -> Self {
        Self {
            stdout: Some(text),
            ..Self::default()
        }
    }

    pub(super) fn to_json(&self) -> Option<Box<RawValue>> {
        serde_json::value::to_raw_value(self).ok()
    }
}

#[derive(Deserialize)]
pub(super) struct JobFile {
    results: Vec<Sample>,
    #[serde(flatten)]
    head: Map<String, Value>,
}

#[derive(Deserialize)]
struct Sample {
    timing: Value,
}

impl JobFile {
    /// Reads the file of a process that was started with `words` to run `samples` samples.
    pub(super) fn parse(bytes: &[u8], words: &[&str], samples: usize) -> Result<Self, String> {
        let text = String::from_utf8_lossy(bytes);
        let mut file: Self = serde_json::from_str(&text)
            .or_else(|error| {
                with_escapes(&text, words)
                    .and_then(|text| serde_json::from_str(&text).ok())
                    .ok_or(error)
            })
            .map_err(unreadable)?;
        if file.results.len() != samples {
            return Err(format!(
                "its result file has {} samples, not {samples}",
                file.results.len()
            ));
        }
        file.head
            .retain(|key, _| !matches!(key.as_str(), "cmdline" | "xargs" | "yargs"));
        Ok(file)
    }

    /// A reading for the sample at each of these positions.
    pub(super) fn readings(
        self,
        positions: impl Iterator<Item = usize>,
        with_head: bool,
        mut stdout: Option<String>,
    ) -> Result<Vec<Reading>, String> {
        let head = serde_json::value::to_raw_value(&self.head).map_err(unreadable)?;
        let mut head = with_head.then_some(&*head);
        let reading = |position: usize| {
            let timing = serde_json::value::to_raw_value(&self.results[position].timing)?;
            let outcome = serde_json::from_str::<Timing>(timing.get())?.outcome();
            let detail = Detail {
                timing: Some(&timing),
                head: head.take(),
                stdout: stdout.take(),
            };
            Ok(Reading {
                detail: detail.to_json(),
                ..outcome.into()
            })
        };
        positions
            .map(reading)
            .collect::<Result<_, _>>()
            .map_err(unreadable)
    }
}

fn unreadable(error: serde_json::Error) -> String {
    format!("its result file is damaged: {error}")
}

/// `rocsparse-bench` copies its arguments, and a matrix's bare name, into JSON unescaped.
fn with_escapes(text: &str, words: &[&str]) -> Option<String> {
    let stems = words.iter().copied().map(matrix_name);
    let mut copied: Vec<_> = words.iter().copied().chain(stems).collect();
    copied.retain(|word| word.contains(|character: char| matches!(character, '"' | '\\' | ..' ')));
    copied.sort_by_key(|word| std::cmp::Reverse(word.len()));
    let any = Regex::new(
        &copied
            .into_iter()
            .map(regex::escape)
            .collect::<Vec<_>>()
            .join("|"),
    )
    .ok()?;
    let escape = |found: &Captures| {
        let quoted = Value::from(&found[0]).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    Some(any.replace_all(text, escape).into_owned())
}
