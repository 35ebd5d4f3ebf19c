//! Putting records together as measurements.

use std::path::Path;
use std::sync::Arc;

use benchforge_results::{
    Direction, Measurement, Metric, Origin, Outcome, RawValue, Results, Value, convert,
};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::record::Record;
use crate::saved::EXPORT;

#[derive(Default)]
pub(super) struct Gathered {
    results: Results,
    variants: IndexSet<String>,
    /// The forms in which each metric occurs.
    metrics: FxHashMap<String, Vec<Arc<Metric>>>,
    /// The place of each measurement among those of its case, by case, variant, round and process.
    places: FxHashMap<(usize, usize, u32, u64), usize>,
    /// For records without a round, how many each case, variant and metric has had.
    counts: FxHashMap<(usize, usize, usize), u32>,
    metric_names: IndexSet<String>,
    undirected: IndexSet<String>,
    is_export: bool,
    last_case: usize,
}

impl Gathered {
    pub(super) fn add(&mut self, record: Record) -> Result<(), String> {
        self.is_export |= record.gate.is_some() || record.process.is_some();
        let variant = index_in(&mut self.variants, record.variant.as_deref());
        let case = self.results.index_of(&record.case, self.last_case);
        self.last_case = case;
        let round = record.round.unwrap_or_else(|| {
            let metric = index_in(&mut self.metric_names, record.metric.as_deref());
            *(self
                .counts
                .entry((case, variant, metric))
                .and_modify(|it| *it += 1))
            .or_insert(1)
        });
        // Only an export has warm-ups. Another tool may count its rounds from 0.
        let round =
            round.saturating_add((record.round.is_some() && record.process.is_none()).into());
        let process = record.process.unwrap_or(round.into());
        let value = self.value(&record)?;
        let measurements = &mut self.results.cases[case];
        let place = *(self.places.entry((case, variant, round, process))).or_insert_with(|| {
            measurements.push(Measurement {
                variant,
                round,
                process,
                device: record.device.as_deref().map(Into::into),
                outcome: Outcome::Measured(Vec::new()),
                detail: (record.detail).and_then(|json| RawValue::from_string(json.into()).ok()),
            });
            measurements.len() - 1
        });
        match (
            &mut measurements[place].outcome,
            record.failure,
            record.skipped,
        ) {
            (outcome, Some(message), _) => *outcome = Outcome::failed(message),
            (outcome @ Outcome::Measured(_), _, Some(reason)) => {
                *outcome = Outcome::Skipped(reason.into())
            }
            (Outcome::Measured(values), ..) => {
                let mut names = values.iter().map(|it| &it.metric.name);
                if value
                    .as_ref()
                    .is_some_and(|new| names.any(|it| *it == new.metric.name))
                {
                    return Err("its round already has a value of this case and metric".into());
                }
                values.extend(value);
            }
            _ => {}
        }
        if let Some(planned) = record.found_in {
            let found = self.results.found.entry(planned.into()).or_default();
            found.insert(record.case.into());
        }
        let gaps = &mut self.results.gaps;
        gaps.extend((record.incomplete.map(String::from)).filter(|gap| !gaps.contains(gap)));
        Ok(())
    }

    fn value(&mut self, record: &Record) -> Result<Option<Value>, String> {
        let Some(name) = record.metric.as_deref() else {
            return record
                .value
                .map_or(Ok(None), |_| Err("it names no metric".into()));
        };
        let mut unit = record.unit.as_deref().unwrap_or_default();
        let direction = (record.direction).unwrap_or_else(|| Direction::of(name, unit));
        if record.direction.is_none() && direction == Direction::Unknown {
            self.undirected.insert(name.into());
        }
        let gate = record.gate.unwrap_or(true) && direction != Direction::Unknown;
        if !self.metrics.contains_key(name) {
            self.metrics.insert(name.into(), Vec::new());
        }
        let forms = self.metrics.get_mut(name).expect("it was just added");
        let mut number = record.value.unwrap_or(f64::NAN);
        // A metric keeps its first unit, so that its cases can be set side by side.
        if let Some(first) = forms.first().filter(|_| record.samples.is_none())
            && let Some(converted) = convert(number, unit, &first.unit)
        {
            (number, unit) = (converted, &first.unit);
        }
        let is_it =
            |it: &&Arc<Metric>| (&*it.unit, it.direction, it.gate) == (unit, direction, gate);
        let metric = forms
            .iter()
            .find(is_it)
            .cloned()
            .unwrap_or_else(|| match gate {
                true => Metric::gated(name, unit, direction),
                false => Metric::informative(name, unit, direction),
            });
        if !forms.iter().any(|known| Arc::ptr_eq(known, &metric)) {
            forms.push(metric.clone());
        }
        let samples = record.samples.iter().flatten();
        Ok(Some(Value {
            metric,
            value: number,
            samples: samples.map(|sample| sample.unwrap_or(f64::NAN)).collect(),
        }))
    }

    pub(super) fn finish(self, path: &Path) -> Results {
        let undirected = self.undirected.iter().map(|name| {
            format!(
                "{} does not say which way `{name}` is better, so it is judged only with \
                 `{name}:lower` or `{name}:higher` as a metric; a column `direction` would say",
                path.display()
            )
        });
        Results {
            origin: self.is_export.then(|| Origin {
                tool: EXPORT.into(),
                ..Origin::default()
            }),
            variants: self.variants.into_iter().collect(),
            warnings: undirected.collect(),
            ..self.results
        }
    }
}

fn index_in(names: &mut IndexSet<String>, name: Option<&str>) -> usize {
    let name = name.unwrap_or_default();
    (names.get_index_of(name)).unwrap_or_else(|| names.insert_full(name.into()).0)
}
