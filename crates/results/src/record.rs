//! One line of a journal, after the header.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::value::RawValue;

use crate::{Description, Direction, Machine, Measurement, Outcome, UsedFile};

/// A value or failure of one case in one process, or else an [`Event`].
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Record<'a> {
    #[serde(borrow)]
    pub case: Option<Text<'a>>,
    #[serde(borrow)]
    pub variant: Option<Text<'a>>,
    /// The planned case in whose output it was found. It counts once that one's records follow.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub found_in: Option<Text<'a>>,
    pub round: Option<u32>,
    pub process: Option<u64>,
    #[serde(borrow)]
    pub device: Option<Text<'a>>,
    #[serde(borrow)]
    pub metric: Option<Text<'a>>,
    #[serde(borrow)]
    pub unit: Option<Text<'a>>,
    pub direction: Option<Direction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Number>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub detail: Option<&'a RawValue>,
    /// Set on all but the last record of a measurement, so that half of one is never taken whole.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
    #[serde(skip_serializing)]
    pub event: Option<Box<Event>>,
}

/// Something that happened to the run. It is written as `{"event": ...}`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Event {
    /// The run went on in a new process, perhaps on another machine.
    Resumed { at: String, machine: Machine },
    /// The earlier records of a case are void, as it is measured afresh.
    Restarted { case: String },
    /// The record of a case in this process is void, as the failure was another case's.
    Withdrawn { case: String, process: u64 },
    /// What a case is.
    Described {
        case: String,
        #[serde(flatten)]
        description: Description,
    },
    /// A variant was seen to use a file, or to write to one that it had used.
    Used(UsedFile),
    /// Why the run cannot be whole, such as lines of its input that were refused. The last counts.
    Gaps(Vec<String>),
    /// What this unreadable line held is measured again.
    Repaired { line: usize },
    /// Every case of this journal is done, with this many measurements in all.
    Finished {
        at: String,
        #[serde(default)]
        measurements: Option<usize>,
    },
}

impl<'a> Record<'a> {
    /// The records of a measurement: one a value, or one without a metric if it has no value.
    pub(crate) fn of(
        case: &'a str,
        variant: &'a str,
        measurement: &'a Measurement,
    ) -> impl Iterator<Item = Self> {
        let values = measurement.values();
        let count = values.len().max(1);
        (0..count).map(move |index| {
            let mut record = Self {
                case: Some(case.into()),
                variant: Some(variant.into()),
                round: Some(measurement.round),
                process: Some(measurement.process),
                device: measurement.device.as_deref().map(Text::from),
                more: index + 1 < count,
                detail: measurement.detail.as_deref().filter(|_| index + 1 == count),
                ..Self::default()
            };
            if let Some(value) = values.get(index) {
                record.metric = Some(value.metric.name.as_str().into());
                record.unit = Some(value.metric.unit.as_str().into());
                record.direction = Some(value.metric.direction);
                record.gate = Some(value.metric.gate);
                record.value = Some(Number(value.value));
                record.samples = value.samples.iter().copied().map(Number).collect();
            }
            match &measurement.outcome {
                Outcome::Measured(_) => {}
                Outcome::Failed(failure) => {
                    record.failure = Some(failure.message.clone());
                    record.log.clone_from(&failure.log);
                }
                Outcome::Skipped(reason) => record.skipped = Some(reason.clone()),
            }
            record
        })
    }
}

/// A string that is borrowed from its line unless it has escapes, even inside an `Option`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self(text.into())
    }
}

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A number, or one in a string: JSON has no other way to say `NaN` or `inf`.
#[derive(Clone, Copy, Debug)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() {
            serializer.serialize_f64(self.0)
        } else {
            serializer.collect_str(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // The standard library's parser is exact, and faster than serde_json's exact one.
        let text = <&RawValue>::deserialize(deserializer)?.get();
        text.trim_matches('"')
            .trim()
            .parse()
            .map(Self)
            .map_err(|_| de::Error::custom(format_args!("expected a number, not {text:.40}")))
    }
}
