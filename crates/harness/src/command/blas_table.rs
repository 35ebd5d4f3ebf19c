//! The tables of `rocblas-bench` and `hipblaslt-bench`: a header and one row for each problem.

use std::collections::HashMap;
use std::iter;

use benchforge_results::{Direction, Metric, Value};

use crate::saved::CaseNames;

const TIME: &str = "us";
/// The first column that describes the run and not the problem, if it precedes the metrics.
const RUN_COLUMNS: [&str; 6] = [
    "num_cu",
    "lowest_avg_freq",
    "lowest-avg-freq",
    "avg_freq",
    "avg-freq",
    "efficiency",
];

/// The cells of one row, each with the name of its column.
struct Row<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Row<'a> {
    fn problem(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0
            .iter()
            .copied()
            .take_while(|(column, _)| metric(column).is_none() && !RUN_COLUMNS.contains(column))
    }
}

fn metric(column: &str) -> Option<(&'static str, Direction)> {
    match column {
        TIME => Some((TIME, Direction::Lower)),
        "rocblas-Gflops" | "hipblaslt-Gflops" => Some(("GFLOP/s", Direction::Higher)),
        "rocblas-GB/s" | "hipblaslt-GB/s" => Some(("GB/s", Direction::Higher)),
        _ => None,
    }
}

/// The metrics of all tables. With several, a name ends in the columns that tell its row apart.
pub(super) fn values(output: &str) -> Result<Vec<Value>, String> {
    let rows = rows(output)?;
    let mut constants: HashMap<&str, Option<&str>> = HashMap::new();
    for (column, cell) in rows.iter().flat_map(Row::problem) {
        constants
            .entry(column)
            .and_modify(|constant| *constant = constant.filter(|&same| same == cell))
            .or_insert(Some(cell));
    }
    let label = |row: &Row| {
        let cells = row
            .problem()
            .filter(|(column, _)| constants[column].is_none());
        cells
            .map(|(column, cell)| format!(" {column}={cell}"))
            .collect::<String>()
    };
    let labels: Vec<_> = rows.iter().map(label).collect();

    let mut names = CaseNames::default();
    let mut values = Vec::new();
    for (row, label) in rows.iter().zip(&labels) {
        let label = names.next(label);
        // hipblaslt-bench exits 0 after a failed verification.
        if row.0.iter().any(|&(_, cell)| cell == "failed") {
            return Err(format!("verification failed{label}"));
        }
        // Old versions of rocblas-bench have a second `us`, for the CPU's reference.
        let end = row
            .0
            .iter()
            .position(|&(column, _)| column == TIME)
            .map_or(0, |time| time + 1);
        for (at, &(column, cell)) in row.0.iter().enumerate() {
            if let Some((unit, direction)) = metric(column).filter(|_| column != TIME || at < end) {
                let figure = cell
                    .parse()
                    .map_err(|_| format!("`{cell:.40}` under {column} is not a number"))?;
                values.push(Value::new(
                    &Metric::gated(&format!("{column}{label}"), unit, direction),
                    figure,
                ));
            }
        }
    }
    Ok(values)
}

fn rows(output: &str) -> Result<Vec<Row<'_>>, String> {
    let mut rows = Vec::new();
    let mut lines = output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .peekable();
    let is_header = |line: &&str| {
        let is_metric = |cell| cell != TIME && metric(cell).is_some();
        (line.contains("rocblas-") || line.contains("hipblaslt-")) && cells(line).any(is_metric)
    };
    while let Some(header) = lines.find(is_header) {
        // hipblaslt-bench numbers its solutions: `[0]:transA,...`.
        let header = header
            .split_once("]:")
            .map_or(header, |(_, columns)| columns);
        let row = lines.next().unwrap_or_default();
        let (columns, found) = (cells(header).count(), cells(row).count());
        if found != columns {
            return Err(format!(
                "a table of {columns} columns is followed by a row of {found}"
            ));
        }
        // A wrapper script may print the header only once.
        let is_row = |line: &&str| cells(line).count() == columns && !is_header(line);
        let more = iter::from_fn(|| lines.next_if(is_row));
        let named = |row| Row(cells(header).zip(cells(row)).collect());
        rows.extend(iter::once(row).chain(more).map(named));
    }
    Ok(rows)
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.trim_end()
        .trim_end_matches(',')
        .split(',')
        .map(str::trim)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn figures(output: &str) -> Vec<String> {
        let values = values(output).unwrap();
        values
            .iter()
            .map(|value| format!("{}: {}", value.metric.name, value.value))
            .collect()
    }

    #[test]
    fn columns_are_found_by_name_after_a_banner() {
        let output = "with 8 GB memory, max. SCLK 1 MHz, us\n\
                      [0]:m,hipblaslt-Gflops,us,CPU-Gflops,us\r\n    64, 2.5e+03, 7,1,900\r\n    --Solution index: 3\n";
        assert_eq!(figures(output), ["hipblaslt-Gflops: 2500", "us: 7"]);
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
        assert!(values("m,hipblaslt-Gflops,us,atol\n1,2,3,failed\n").is_err());
        assert!(values("m,rocblas-Gflops,us\n").is_err());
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
            let values = values(&tables.iter().map(table).collect::<String>()).unwrap();
            let times = values.iter().filter(|value| value.metric.unit == TIME);
            let given = tables.iter().map(|table| f64::from(table.0));
            prop_assert!(times.map(|time| time.value).eq(given));
        }
    }
}
