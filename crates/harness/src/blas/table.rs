//! The clients' tables: a header, and a row for each problem or for each solution of one.

use benchforge_results::{Direction, Metric, Outcome, Value};

pub(super) const TIME: &str = "us";
/// How the columns begin that describe a run and not its problem. They follow the problem's.
const RUN_COLUMNS: [&str; 10] = [
    "total_gran",
    "num_cu",
    "lowest",
    "avg_",
    "avg-",
    "median_",
    "median-",
    "efficiency",
    "cold_iters",
    "hot_iters",
];

/// The columns of a solution, which only some of a problem's solutions have.
const SOLUTION_COLUMNS: [&str; 2] = ["splitK", "wgm"];

/// Why a table cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("a table of {columns} columns is followed by a row of {found}")]
pub(crate) struct Fault {
    /// The header's line, counted from 1.
    pub line: usize,
    columns: usize,
    found: usize,
}

/// The result of one problem.
pub(crate) struct Row<'a> {
    /// Each with the name of its column.
    cells: Vec<(&'a str, &'a str)>,
    /// Whether it, or a solution that it won against, failed the client's check.
    is_wrong: bool,
}

impl<'a> Row<'a> {
    fn new(header: &'a str, row: &'a str) -> Self {
        let cells: Vec<_> = cells(header).zip(cells(row)).collect();
        // The clients exit 0 all the same, and take a norm that is no number for a small one.
        let is_wrong = cells.iter().any(|&(column, cell)| {
            cell == "failed"
                || (column.starts_with("norm_error") && !cell.parse().is_ok_and(f64::is_finite))
        });
        Self { cells, is_wrong }
    }

    pub fn problem(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let is_of_run = |column: &str| {
            metric(column).is_some() || RUN_COLUMNS.iter().any(|it| column.starts_with(it))
        };
        (self.cells.iter().copied())
            .take_while(move |(column, _)| !is_of_run(column))
            .filter(|(column, _)| !SOLUTION_COLUMNS.contains(column))
    }

    /// The time of one call.
    pub fn seconds(&self) -> Result<f64, String> {
        if self.is_wrong {
            return Err("verification failed".into());
        }
        // Old versions of rocblas-bench have a second `us`, for the CPU's reference.
        let time = self.cells.iter().find(|(column, _)| *column == TIME);
        let (_, cell) = time.ok_or("the table has no column `us`")?;
        let time = cell
            .parse()
            .ok()
            .filter(|time: &f64| time.is_finite() && *time > 0.0);
        Ok(time.ok_or_else(|| format!("`{cell:.40}` under {TIME} is not a time"))? / 1e6)
    }

    /// The time, and the rates that follow from it and so get no verdict.
    pub fn outcome(&self) -> Outcome {
        let mut values: Vec<Value> = Vec::new();
        for &(column, cell) in &self.cells {
            let is_first = values.iter().all(|value| value.metric.name != column);
            let figure = cell
                .parse()
                .ok()
                .filter(|it: &f64| is_first && it.is_finite());
            if let Some(((unit, direction), figure)) = metric(column).zip(figure) {
                let metric = if column == TIME {
                    Metric::gated
                } else {
                    Metric::informative
                };
                values.push(Value::new(&metric(column, unit, direction), figure));
            }
        }
        (self.seconds()).map_or_else(Outcome::failed, |_| Outcome::Measured(values))
    }
}

pub(super) fn metric(column: &str) -> Option<(&'static str, Direction)> {
    match column {
        TIME => Some((TIME, Direction::Lower)),
        "rocblas-Gflops" | "hipblaslt-Gflops" => Some(("GFLOP/s", Direction::Higher)),
        "rocblas-GB/s" | "hipblaslt-GB/s" => Some(("GB/s", Direction::Higher)),
        _ => None,
    }
}

pub(super) fn is_header(line: &str) -> bool {
    let is_rate = |cell| cell != TIME && metric(cell).is_some();
    (line.contains("rocblas-") || line.contains("hipblaslt-")) && cells(line).any(is_rate)
}

/// The rows of all tables. Of a problem's solutions, only the winner is kept.
pub(crate) fn rows(output: &str) -> Result<Vec<Row<'_>>, Fault> {
    let lines = (output.lines().zip(1..))
        .flat_map(|(text, line)| text.split('\r').map(move |it| (it, line)));
    let mut lines = lines.filter(|(line, _)| !line.trim().is_empty()).peekable();
    let mut rows = Vec::<Row>::new();
    // The rows before `settled` are no rivals of a later winner.
    let (mut settled, mut is_winner) = (0, false);
    while let Some((header, line)) = lines.next() {
        if !is_header(header) {
            is_winner |= header.trim() == "Winner:";
            continue;
        }
        // hipblaslt-bench numbers its solutions: `[0]:transA,...`.
        let header = header
            .split_once("]:")
            .map_or(header, |(_, columns)| columns);
        let (first, _) = lines.next().unwrap_or_default();
        let (columns, found) = (cells(header).count(), cells(first).count());
        if found != columns {
            return Err(Fault {
                line,
                columns,
                found,
            });
        }
        let mut row = Row::new(header, first);
        if std::mem::take(&mut is_winner) {
            while rows.len() > settled
                && let Some(rival) = rows.pop_if(|it| it.problem().eq(row.problem()))
            {
                row.is_wrong |= rival.is_wrong;
            }
            settled = rows.len() + 1;
        }
        rows.push(row);
        // A wrapper script may print the header only once.
        let is_row = |&(line, _): &(&str, _)| cells(line).count() == columns && !is_header(line);
        while let Some((row, _)) = lines.next_if(is_row) {
            rows.push(Row::new(header, row));
        }
    }
    Ok(rows)
}

/// The sizes of a grouped GEMM are one cell, as in `(37,91)`, and so is a complex number.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    let ends_cell = move |letter| {
        is_inside = letter == '(' || (is_inside && letter != ')');
        letter == ',' && !is_inside
    };
    let line = line.trim_end().trim_end_matches(',');
    line.split(ends_cell).map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row's problem, with its microseconds or its failure.
    fn read(output: &str) -> Vec<String> {
        let show = |row: &Row| {
            let problem: Vec<_> = row.problem().map(|(_, cell)| cell).collect();
            let time = row.seconds().map(|seconds| format!("{:.0}", seconds * 1e6));
            format!(
                "{}: {}",
                problem.join(" "),
                time.unwrap_or_else(|cause| cause)
            )
        };
        rows(output).unwrap().iter().map(show).collect()
    }

    #[test]
    fn a_winner_replaces_only_the_solutions_of_its_own_run() {
        let row = |m, split, time| {
            format!(
                "[0]:m,splitK,hipblaslt-Gflops,us\n  {m},{split},1,{time}\n  --Solution index: 5\n"
            )
        };
        let run = [&row(2, 1, 9), &row(2, 4, 7), "Winner: \n", &row(2, 4, 7)].concat();
        assert_eq!(
            read(&[&*row(1, 1, 3), &run, &run].concat()),
            ["1: 3", "2: 7", "2: 7"]
        );
    }

    #[test]
    fn a_solution_without_a_split_is_a_rival_of_one_with_a_split() {
        let whole = "[0]:m,rotating_buffer,hipblaslt-Gflops,us\n 2,0,1,9\n";
        let split = "[1]:m,splitK,rotating_buffer,hipblaslt-Gflops,us\n 2,4,0,1,7\n";
        assert_eq!(read(&format!("{whole}{split}Winner:\n{split}")), ["2 0: 7"]);
    }

    #[test]
    fn a_groups_sizes_and_a_complex_number_are_one_cell_each() {
        let output = "[0]:m,n,alpha,hipblaslt-Gflops,us\n  (8,8),(37,91),(1,0),2,5\n";
        assert_eq!(read(output), ["(8,8) (37,91) (1,0): 5"]);
    }

    #[test]
    fn the_monitors_columns_are_no_part_of_a_problem() {
        for column in [
            "avg-freq_0",
            "avg_freq0",
            "lowest-avg-freq",
            "total_gran",
            "cold_iters",
        ] {
            let output = format!("M,{column},later,rocblas-Gflops,us\r8,1000,2,9,5\r");
            assert_eq!(read(&output), ["8: 5"], "{column}");
        }
    }

    #[test]
    fn a_wrong_result_or_no_time_is_a_failure() {
        let row = |cells| format!("m,hipblaslt-Gflops,us,norm_error,atol\n1,2,{cells}\n");
        for cells in ["3,nan,0.1", "3,-nan,0.1", "3,inf,0.1", "3,0.5,failed"] {
            assert_eq!(read(&row(cells)), ["1: verification failed"]);
            let as_rival = format!("{}Winner:\n{}", row(cells), row("2,0,0.1"));
            assert_eq!(read(&as_rival), ["1: verification failed"]);
        }
        assert_eq!(read(&row("0,0,0.1")), ["1: `0` under us is not a time"]);
    }
}
