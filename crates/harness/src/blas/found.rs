//! The rows of a command's tables as the cases that are found in its output.

use std::collections::HashMap;

use benchforge_results::{
    Description, IndexMap, Measurement, Metric, Outcome, Results, Shape, Value,
};
use benchforge_sweep::Found;

use super::table::{Row, TIME, metric, rows};
use crate::saved::CaseNames;

/// A case for each row of all tables, named by the columns that tell it from the others.
pub(crate) fn cases(output: &str) -> Result<Vec<Found>, String> {
    let rows = rows(output).map_err(|fault| fault.to_string())?;
    let mut constants: HashMap<&str, Option<&str>> = HashMap::new();
    for (column, cell) in rows.iter().flat_map(Row::problem) {
        constants
            .entry(column)
            .and_modify(|constant| *constant = constant.filter(|&same| same == cell))
            .or_insert(Some(cell));
    }
    let shape = |row: &Row| Shape::of(row.problem().filter(|(it, _)| constants[it].is_none()));
    let shapes: Vec<_> = rows.iter().map(shape).collect();
    let mut names = CaseNames::default();
    let cases = rows.iter().zip(&shapes).map(|(row, shape)| Found {
        name: row_name(&names.next(&shape.label)),
        description: Description {
            shape: shape.clone().into(),
            ..Description::default()
        },
        outcome: row.outcome(),
    });
    Ok(cases.collect())
}

/// Rows that agree in every column have only their numbers for labels.
fn row_name(label: &str) -> String {
    match label.trim_start() {
        bare if bare.is_empty() || bare.starts_with('#') => format!("row{label}"),
        label => label.into(),
    }
}

/// Format version 1 kept all rows in one case, with a row's label at the end of each metric's name.
pub(crate) fn upgrade(results: &mut Results) {
    let split = |name: &str| {
        let (column, label) = name.split_at(name.find(' ').unwrap_or(name.len()));
        metric(column).map(|_| (column.to_owned(), label.to_owned()))
    };
    let is_labelled = |value: &Value| {
        split(&value.metric.name).is_some_and(|(column, label)| column != TIME && !label.is_empty())
    };
    let Some((planned, measurements)) = results.cases.first_mut() else {
        return;
    };
    if !measurements
        .iter()
        .flat_map(Measurement::values)
        .any(is_labelled)
    {
        return;
    }
    let (planned, mut rows) = (planned.clone(), Vec::new());
    for measurement in measurements {
        let Outcome::Measured(values) = &mut measurement.outcome else {
            continue;
        };
        let mut by_row: IndexMap<_, Vec<_>> = IndexMap::new();
        values.retain(|value| {
            let Some((name, label)) = split(&value.metric.name) else {
                return true;
            };
            let metric = Metric {
                name,
                ..Metric::clone(&value.metric)
            };
            let row = by_row.entry(row_name(&label)).or_default();
            row.push(Value::new(&metric.into(), value.value));
            false
        });
        rows.extend(by_row.into_iter().map(|(row, values)| {
            let outcome = Outcome::Measured(values);
            (
                row,
                Measurement {
                    outcome,
                    ..measurement.clone()
                },
            )
        }));
    }
    for (row, measurement) in rows {
        results.push(&row, measurement);
        if results.cases[&row].described.is_none() {
            results.describe(&row, describe(&row));
        }
        results
            .found
            .entry(planned.clone())
            .or_default()
            .insert(row);
    }
}

/// The description of a row whose name is like `m=64 n=8`.
pub(super) fn describe(name: &str) -> Description {
    Description {
        shape: Shape::of(name.split(' ').filter_map(|it| it.split_once('='))).into(),
        ..Description::default()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn figures(output: &str) -> Vec<String> {
        let cases = cases(output).unwrap().into_iter();
        let figures = cases.flat_map(|case| match case.outcome {
            Outcome::Measured(values) => (values.iter())
                .map(|value| format!("{} {}: {}", value.metric.name, case.name, value.value))
                .collect(),
            other => vec![format!("{}: {other:?}", case.name)],
        });
        figures.collect()
    }

    #[test]
    fn columns_are_found_by_name_after_a_banner() {
        let output = "with 8 GB memory, max. SCLK 1 MHz, us\n\
                      [0]:m,hipblaslt-Gflops,us,CPU-Gflops,us\r\n    64, 2.5e+03, 7,1,900\r\n    --Solution index: 3\n";
        assert_eq!(figures(output), ["hipblaslt-Gflops row: 2500", "us row: 7"]);
    }

    #[test]
    fn several_problems_are_named_by_what_differs() {
        let table =
            |m, clock, time| format!("n,m,avg_freq,rocblas-GB/s,us\n8,{m},{clock},1,{time}\n");
        let all = figures(&[table(1, 900, 5), table(2, 950, 6), table(2, 901, 7)].concat());
        assert_eq!(
            [&all[1], &all[3], &all[5]],
            ["us m=1: 5", "us m=2: 6", "us m=2 #2: 7"]
        );
    }

    #[test]
    fn one_header_may_serve_several_rows() {
        let all = figures("m,rocblas-Gflops,us\n1,9,5\n2,9,6\ndone\n");
        assert_eq!([&all[1], &all[3]], ["us m=1: 5", "us m=2: 6"]);
    }

    #[test]
    fn a_failed_verification_or_a_missing_row_is_a_failure() {
        let all = figures("m,hipblaslt-Gflops,us,atol\n1,2,3,failed\n2,2,3,0.1\n");
        assert!(
            all[0].starts_with("m=1: Failed") && all[2] == "us m=2: 3",
            "{all:?}"
        );
        assert!(cases("m,rocblas-Gflops,us\n").is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn each_time_is_read_whatever_stands_around_its_table(
            tables in prop::collection::vec((1..1_000_000_u32, "[ -+.-~]{0,20}", "\r?\n{1,2}"), 1..6),
        ) {
            let table = |(time, noise, end): &(u32, String, String)| {
                format!("{noise}{end}m,rocblas-Gflops,us{end} 8, 1, {time},{end}")
            };
            let all = figures(&tables.iter().map(table).collect::<String>());
            let times = all.iter().filter_map(|it| it.strip_prefix(TIME)?.rsplit(' ').next());
            prop_assert!(times.eq(tables.iter().map(|table| table.0.to_string())));
        }
    }
}
