//! What IREE Turbine's BOO driver writes: its `--csv` file and its `--verbose` text.

use std::path::Path;

use benchforge_commands::Dialect;
use benchforge_results::{Error, Outcome};

use crate::drivers::names::{cases_of, lift_timing};
use crate::drivers::output::{parse_time, timed};
use crate::saved::{CaseNames, Format, Parsed};

pub(crate) const CSV_FORMAT: Format = Format {
    recognises: |text| find_header(text).is_some(),
    read: |path, text| parse_csv(path, text).map(cases),
};

/// How many lines of titles a spreadsheet may have put above the header.
const TITLE_LINES: usize = 10;

/// What BOO says about one command on one backend.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The command's words, quoted for a shell.
    pub arguments: String,
    /// The backend's name.
    pub backend: String,
    /// The [GPU time](crate::drivers::GPU_TIME) of a launch, no value if it was untimed, or a failure.
    pub outcome: Outcome,
    /// Whether the time is too small, because it was divided by launches that were not recorded.
    pub is_partial: bool,
}

impl Row {
    /// Its outcome, where nothing else can correct a time that is too small.
    pub(super) fn sound_outcome(&self) -> Outcome {
        if self.is_partial {
            Outcome::failed(format!("{INCOMPLETE}, so BOO's time is too small"))
        } else {
            self.outcome.clone()
        }
    }
}

/// The columns of one backend.
struct Backend<'a> {
    name: &'a str,
    mean: usize,
    min: Option<usize>,
    dispatches: Option<usize>,
}

/// The number of lines and of bytes before the header, and the header's separator.
fn find_header(text: &str) -> Option<(usize, usize, u8)> {
    let mut offset = 0;
    for (index, line) in text
        .split_inclusive(['\n', '\r'])
        .take(TITLE_LINES * 2)
        .enumerate()
    {
        let has_arguments = |separator: &u8| {
            let mut names = line
                .split(char::from(*separator))
                .map(|name| name.trim().trim_matches('"'));
            names.clone().any(|name| name == "arguments")
                && names.any(|name| name.ends_with(" mean"))
        };
        if let Some(separator) = b",;\t".iter().copied().find(has_arguments) {
            return Some((
                index - text[..offset].matches("\r\n").count(),
                offset,
                separator,
            ));
        }
        offset += line.len();
    }
    None
}

/// Reads the text of a CSV file, which errors call `path`.
pub fn parse_csv(path: &Path, text: &str) -> Result<Vec<Row>, Error> {
    let (lines_before, offset, separator) = find_header(text)
        .ok_or_else(|| Error::invalid(path, Some(1), "BOO's header is missing"))?;
    let text = &text[offset..];
    let invalid = |position: Option<&csv::Position>, cause: String| {
        // The reader's own count of lines lags after CRLF and blank lines.
        let line = position.map(|position| {
            let rest = text[position.byte() as usize..].trim_start_matches(['\r', '\n']);
            lines_before + 1 + text[..text.len() - rest.len()].matches('\n').count()
        });
        Error::invalid(path, line, cause)
    };
    let unreadable = |error: csv::Error| invalid(error.position(), error.to_string());
    let mut reader = (csv::ReaderBuilder::new()
        .delimiter(separator)
        .flexible(true))
    .trim(csv::Trim::All)
    .from_reader(text.as_bytes());
    let header = reader.headers().map_err(unreadable)?.clone();
    let column = |name: &str| header.iter().position(|known| known == name);
    let backends: Vec<_> = (header.iter().enumerate())
        .filter_map(|(mean, title)| {
            let name = title.strip_suffix(" mean")?;
            let [min, dispatches] =
                ["min", "num_dispatches"].map(|it| column(&format!("{name} {it}")));
            Some(Backend {
                name,
                mean,
                min,
                dispatches,
            })
        })
        .collect();
    let arguments = column("arguments").unwrap_or_default();
    let numerics = column("numerics_pass");

    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(unreadable)?;
        let filled = record
            .iter()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty())
            .last();
        let Some((last, _)) = filled else {
            continue;
        };
        // Some versions give an unknown op one cell for all the backends.
        let is_unknown_op = (1..header.len() - 1).contains(&last)
            && record
                .iter()
                .take(last + 1)
                .skip(1)
                .all(|cell| cell == "N.A.");
        if !is_unknown_op && (record.len() < header.len() || last >= header.len()) {
            let cause = format!(
                "the row has {} cells, the header {}",
                record.len(),
                header.len()
            );
            return Err(invalid(record.position(), cause));
        }
        let arguments = record.get(arguments).unwrap_or_default();
        for backend in &backends {
            let outcome = if is_unknown_op {
                Outcome::failed(UNKNOWN_OP)
            } else if numerics.is_some_and(|verdict| &record[verdict] == "FAIL") {
                Outcome::failed("BOO's check of the numerics FAILED")
            } else {
                (backend.outcome(&record, arguments, separator))
                    .map_err(|cause| invalid(record.position(), cause))?
            };
            rows.push(Row {
                arguments: arguments.into(),
                backend: backend.name.into(),
                outcome,
                is_partial: backend.is_partial(&record, arguments),
            });
        }
    }
    Ok(rows)
}

/// The failure of a command whose op this version of BOO lacks.
pub const UNKNOWN_OP: &str = "this version of BOO does not have the op";
/// The failure of a command that raised an exception, for which BOO writes `N.A.`.
pub const LAUNCH_FAILED: &str = "BOO could not run it";
/// The failure of a command for which the profiler kept no kernel.
pub const NOTHING_RECORDED: &str = "failed to collect timing info";
/// The failure of a command for which the profiler kept only some launches.
pub(super) const INCOMPLETE: &str = "incomplete profiling data";

impl Backend<'_> {
    fn outcome(
        &self,
        record: &csv::StringRecord,
        arguments: &str,
        separator: u8,
    ) -> Result<Outcome, String> {
        // A spreadsheet that separates with semicolons writes decimal commas.
        let number = |column: usize| match separator {
            b';' => parse_time(&record[column].replace(',', ".")),
            _ => parse_time(&record[column]),
        };
        let Some(mean) = number(self.mean) else {
            return match &record[self.mean] {
                "untimed" => Ok(Outcome::Measured(Vec::new())),
                "N.A." => Ok(Outcome::failed(LAUNCH_FAILED)),
                known @ (NOTHING_RECORDED | INCOMPLETE) => Ok(Outcome::failed(known)),
                other => Err(format!(
                    "`{other}` under `{} mean` is no time in microseconds",
                    self.name
                )),
            };
        };
        let per_launch = self.dispatches_per_launch(record, arguments);
        // With one kernel the mean is for a dispatch, and a launch may make several.
        let factor = per_launch
            .filter(|_| self.has_one_kernel(record))
            .map_or(1.0, |count| count.max(1.0));
        Ok(timed(mean * factor / 1e6))
    }

    fn has_one_kernel(&self, record: &csv::StringRecord) -> bool {
        self.min
            .is_some_and(|min| record[min].starts_with(|first: char| first.is_ascii_digit()))
    }

    /// Unknown unless the command states its iterations.
    fn dispatches_per_launch(&self, record: &csv::StringRecord, arguments: &str) -> Option<f64> {
        Some(
            parse_time(record.get(self.dispatches?)?)?
                / f64::from(lift_timing(Dialect::Boo, arguments).0.iter?),
        )
    }

    /// Whether the mean of several kernels was divided by more launches than the profiler kept.
    fn is_partial(&self, record: &csv::StringRecord, arguments: &str) -> bool {
        let per_launch = self.dispatches_per_launch(record, arguments);
        per_launch.is_some_and(|count| count.fract() != 0.0) && !self.has_one_kernel(record)
    }
}

fn cases(rows: Vec<Row>) -> Parsed {
    let is_one_backend = rows
        .windows(2)
        .all(|pair| pair[0].backend == pair[1].backend);
    let name = |row: &Row| {
        let (_, command) = lift_timing(Dialect::Boo, &row.arguments);
        // A run never gives BOO several passes at once, and so has no name for their sum.
        let name = match <[_; 1]>::try_from(cases_of(&command)) {
            Ok([(name, _)]) => name,
            Err(_) => command.to_string(),
        };
        if is_one_backend {
            name
        } else {
            format!("{name} [{}]", row.backend)
        }
    };
    let names: Vec<_> = rows.iter().map(name).collect();
    // One process wrote all rows, so a repeat is no second measurement of the same case.
    let mut distinct = CaseNames::default();
    let cases = (names.iter().zip(&rows))
        .map(|(name, row)| (distinct.next(name).into(), row.sound_outcome()))
        .collect();
    Parsed {
        cases,
        ..Parsed::default()
    }
}
