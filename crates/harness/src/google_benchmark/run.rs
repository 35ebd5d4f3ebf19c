//! One item of the JSON's `benchmarks`.

use std::fmt;

use benchforge_results::Number;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// One item of `benchmarks`.
#[derive(Default)]
pub(super) struct Run {
    pub name: Option<String>,
    pub run_name: Option<String>,
    pub family_index: Option<u32>,
    pub instance_index: Option<u32>,
    pub aggregate_name: Option<String>,
    pub real_time: Option<Number>,
    pub cpu_time: Option<Number>,
    pub time_unit: Option<TimeUnit>,
    pub run_type: Option<RunType>,
    pub iterations: Option<Number>,
    pub threads: Option<Number>,
    /// Why it was skipped. The flag beside it is not read: a counter may be called `skipped`.
    pub skip: Option<String>,
    pub error: Option<String>,
    /// The numbers that are not the library's own account of the run.
    pub counters: Vec<(String, f64)>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum RunType {
    Iteration,
    Aggregate,
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Key {
    Name,
    RunName,
    FamilyIndex,
    PerFamilyInstanceIndex,
    AggregateName,
    RealTime,
    CpuTime,
    TimeUnit,
    RunType,
    Iterations,
    Threads,
    SkipMessage,
    ErrorMessage,
    #[serde(alias = "repetition_index", alias = "aggregate_unit", alias = "label")]
    Repetitions,
    Other(String),
}

impl<'de> Deserialize<'de> for Run {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Run {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a benchmark")
    }

    /// A user's counters come last and may repeat a key, such as `cpu_time`, so the first counts.
    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        fn first<'de, T: Deserialize<'de>, M: MapAccess<'de>>(
            map: &mut M,
            field: &mut Option<T>,
        ) -> Result<(), M::Error> {
            match field {
                None => map.next_value().map(|value| *field = value),
                Some(_) => map.next_value::<IgnoredAny>().map(drop),
            }
        }
        while let Some(key) = map.next_key()? {
            match key {
                Key::Name => first(&mut map, &mut self.name),
                Key::RunName => first(&mut map, &mut self.run_name),
                Key::FamilyIndex => first(&mut map, &mut self.family_index),
                Key::PerFamilyInstanceIndex => first(&mut map, &mut self.instance_index),
                Key::AggregateName => first(&mut map, &mut self.aggregate_name),
                Key::RealTime => first(&mut map, &mut self.real_time),
                Key::CpuTime => first(&mut map, &mut self.cpu_time),
                Key::TimeUnit => first(&mut map, &mut self.time_unit),
                Key::RunType => first(&mut map, &mut self.run_type),
                Key::Iterations => first(&mut map, &mut self.iterations),
                Key::Threads => first(&mut map, &mut self.threads),
                Key::SkipMessage => first(&mut map, &mut self.skip),
                Key::ErrorMessage => first(&mut map, &mut self.error),
                Key::Repetitions => map.next_value::<IgnoredAny>().map(drop),
                Key::Other(name) => map.next_value::<&RawValue>().map(|json| {
                    let number = Number::deserialize(json).ok();
                    self.counters.extend(number.map(|number| (name, number.0)));
                }),
            }?;
        }
        Ok(self)
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum TimeUnit {
    #[default]
    Ns,
    Us,
    Ms,
    S,
}

impl TimeUnit {
    pub(super) fn per_second(self) -> f64 {
        match self {
            Self::Ns => 1e9,
            Self::Us => 1e6,
            Self::Ms => 1e3,
            Self::S => 1.0,
        }
    }
}
