//! Results that were measured apart, arranged as the variants of one run.

use std::collections::BTreeSet;

use benchforge_results::{Case, Measurement, Origin, Outcome, Results};
use indexmap::IndexMap;

/// The one case of a run of plain commands.
const COMMAND: &str = "command";

/// Two sides that cannot be paired, because one holds a comparison of its own.
#[derive(Debug, thiserror::Error)]
#[error("{side} holds {variants} variants that the other side lacks; compare it alone")]
#[non_exhaustive]
pub struct Unpaired {
    /// That side's name.
    pub side: String,
    /// How many variants it has.
    pub variants: usize,
}

/// Whether each case is a command.
fn lists_commands(results: &Results) -> bool {
    results.origin.as_ref().is_some_and(|it| it.lists_commands) && results.variants.len() == 1
}

fn runs_commands(results: &Results) -> bool {
    results.cases.len() == 1 && results.cases.contains_key(COMMAND)
}

/// Makes variants of the commands of a file that lists several. Other results stay as
/// they are.
pub fn commands_as_variants(mut results: Results) -> Results {
    if lists_commands(&results) && results.cases.len() > 1 {
        let mut all = Vec::new();
        results.variants.clear();
        for (variant, (command, case)) in results.cases.drain(..).enumerate() {
            results.variants.push(command);
            all.extend((case.measurements.into_iter()).map(|one| Measurement { variant, ..one }));
        }
        results.cases.insert(COMMAND.into(), all.into());
    }
    results
}

/// Joins a named baseline and a named candidate into results with those two variants.
///
/// Cases match by name. Sides that each hold one plain command match whatever it is called, and
/// sides that hold the same variants match variant by variant.
pub fn join(mut sides: [(String, Results); 2]) -> Result<Results, Unpaired> {
    let [base, new] = sides
        .each_ref()
        .map(|(_, side)| BTreeSet::from_iter(&side.variants));
    let is_comparison = |side: &Results| side.variants.len() > 1 && !runs_commands(side);
    if let Some((name, side)) = sides
        .iter()
        .find(|(_, side)| is_comparison(side) && base != new)
    {
        return Err(Unpaired {
            side: name.clone(),
            variants: side.variants.len(),
        });
    }
    let one_command_each = sides.iter().all(|(_, side)| {
        side.variants.len() == 1
            && (runs_commands(side) || (lists_commands(side) && side.cases.len() == 1))
    });
    if lists_commands(&sides[0].1) != lists_commands(&sides[1].1) {
        sides.iter_mut().for_each(|(_, side)| keep_wall_time(side));
    }
    let origin = sides[1].1.tool().map(|tool| Origin {
        tool: tool.into(),
        ..Origin::default()
    });
    let mut joined = Results {
        origin,
        ..Results::default()
    };
    // Of two descriptions the baseline's counts, so that both sides have one weight.
    for (variant, (name, mut side)) in sides.into_iter().enumerate() {
        side.cases = cases_by_variant(&mut side);
        if one_command_each && let Some((_, only)) = side.cases.pop() {
            side.cases.insert(COMMAND.into(), only.measurements.into());
        }
        (side.cases.values_mut().flatten()).for_each(|one| one.variant = variant);
        (side.gaps.iter_mut()).for_each(|gap| *gap = format!("{name}: {gap}"));
        side.used.clear();
        joined.absorb(side);
        joined.variants.push(name);
    }
    Ok(joined)
}

/// Only wall time is measured alike by every tool that times commands, so nothing else is compared.
fn keep_wall_time(side: &mut Results) {
    for measurement in side.cases.values_mut().flatten() {
        if let Outcome::Measured(values) = &mut measurement.outcome {
            values.retain(|value| value.metric.name == "wall_time");
        }
    }
}

/// Takes a side's cases, with a case of its own for each of its variants.
fn cases_by_variant(side: &mut Results) -> IndexMap<String, Case> {
    let is_plain = runs_commands(side);
    let cases = std::mem::take(&mut side.cases);
    if side.variants.len() <= 1 && !is_plain {
        return cases;
    }
    let mut split: IndexMap<_, Case> = IndexMap::new();
    for (case, Case { measurements, .. }) in cases {
        for measurement in measurements {
            let variant = &side.variants[measurement.variant];
            let name = if is_plain {
                variant.clone()
            } else {
                format!("{case} [{variant}]")
            };
            if let Some(found) = side.found.get(&case).filter(|_| !split.contains_key(&name)) {
                let found = found.iter().map(|case| format!("{case} [{variant}]"));
                side.found.insert(name.clone(), found.collect());
            }
            split.entry(name).or_default().push(measurement);
        }
    }
    split
}
