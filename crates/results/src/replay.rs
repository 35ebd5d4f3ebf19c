//! Reading a journal back into [`Results`].

use std::io::BufRead;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use crate::record::{Event, Record};
use crate::{
    Case, Describer, Error, FORMAT_VERSION, Failure, Header, Measurement, Metric, Outcome, Results,
    Value,
};

/// What a journal holds, less a torn end.
pub(crate) struct Replay {
    pub results: Results,
    pub finished: bool,
    /// The unreadable lines that no resumed run has made up for, each with its number.
    pub damage: Vec<(usize, Error)>,
    /// How many measurements it holds, those of restarted cases included.
    pub measurements: usize,
    /// How many it finished with, if that is another number.
    pub written: Option<usize>,
    /// How many bytes, from the start, hold whole measurements.
    pub intact: u64,
    /// Whether those bytes lack their last line end.
    pub unterminated: bool,
}

/// The lines of a journal, with their numbers and their place in the file.
pub(crate) struct Lines<'a, R> {
    path: &'a Path,
    reader: R,
    line: Vec<u8>,
    number: usize,
    end: u64,
}

impl<'a, R: BufRead> Lines<'a, R> {
    pub(crate) fn new(path: &'a Path, reader: R) -> Self {
        Self {
            path,
            reader,
            line: Vec::new(),
            number: 0,
            end: 0,
        }
    }

    /// Moves to the next line that is not blank.
    fn advance(&mut self) -> Result<bool, Error> {
        loop {
            self.line.clear();
            let length = self
                .reader
                .read_until(b'\n', &mut self.line)
                .map_err(Error::io(self.path))?;
            self.number += 1;
            self.end += length as u64;
            if length == 0 || !self.line.trim_ascii().is_empty() {
                return Ok(length > 0);
            }
        }
    }

    fn is_unterminated(&self) -> bool {
        !self.line.ends_with(b"\n")
    }

    /// The current line, or `None` if it is the last and its writer died in the middle of it.
    fn parse<'line, T: Deserialize<'line>>(&'line self) -> Result<Option<T>, Error> {
        let line = self.line.trim_ascii_end();
        // Checking the whole line at once is faster than serde_json's check of each string.
        match str::from_utf8(line)
            .map_or_else(|_| serde_json::from_slice(line), serde_json::from_str)
        {
            Ok(value) => Ok(Some(value)),
            // With CR for line ends, the whole file would pass for one torn line and be cut off.
            Err(_) if self.is_unterminated() && !line.contains(&b'\r') => Ok(None),
            Err(error) => Err(Error::json(self.path, self.number, &error)),
        }
    }

    /// The header, or `None` if the writer died before it was whole.
    pub(crate) fn header(&mut self) -> Result<Option<Header>, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        if !self.advance()? {
            return Ok(None);
        }
        match self.parse::<Versioned>()? {
            Some(Versioned { format_version })
                if !(1..=FORMAT_VERSION).contains(&format_version) =>
            {
                Err(self.invalid(format!(
                    "format version {format_version} is unknown to this release, which reads \
                     versions 1 to {FORMAT_VERSION}; upgrade benchforge"
                )))
            }
            _ => self.parse(),
        }
    }

    /// Reads all that follows the header, adding to `cases`.
    pub(crate) fn replay(
        mut self,
        header: Header,
        cases: IndexMap<String, Case>,
    ) -> Result<Replay, Error> {
        let mut planned = 0..cases.len();
        let mut builder = Builder {
            results: Results {
                cases,
                ..Results::begun(header)
            },
            ..Builder::default()
        };
        let (mut intact, mut unterminated) = (self.end, self.is_unterminated());
        while self.advance()? {
            let added = match self.parse() {
                Ok(None) => break,
                Ok(Some(record)) => builder.add(record).map_err(|cause| self.invalid(cause)),
                Err(error) => Err(error),
            };
            if let Err(error) = added {
                builder.pass_over(self.number, error);
            }
            if builder.values.is_empty() && builder.found.is_empty() {
                (intact, unterminated) = (self.end, self.is_unterminated());
            }
        }
        // A crash may leave a description without its case, whose name must be free to find again.
        let Results { cases, found, .. } = &mut builder.results;
        let found: FxHashSet<_> = found.values().flatten().collect();
        cases.retain(|name, case| {
            planned.next().is_some() || !case.is_empty() || found.contains(name)
        });
        let measurements = builder.measurements;
        let written = builder.written.filter(|&written| written != measurements);
        Ok(Replay {
            measurements,
            written,
            results: builder.results,
            finished: builder.finished && written.is_none() && builder.damage.is_empty(),
            damage: builder.damage,
            intact,
            unterminated,
        })
    }

    fn invalid(&self, cause: impl ToString) -> Error {
        Error::invalid(self.path, Some(self.number), cause)
    }
}

/// Joins records into measurements.
#[derive(Default)]
struct Builder {
    results: Results,
    finished: bool,
    measurements: usize,
    /// How many measurements the journal says that it finished with.
    written: Option<usize>,
    damage: Vec<(usize, Error)>,
    /// Whether the measurement under way may have begun on a damaged line.
    is_tainted: bool,
    /// The values of a measurement whose last record is still to come, and its case and process.
    values: Vec<Value>,
    owner: (String, u64),
    /// Measurements of found cases that wait for that of their planned case.
    found: Vec<(String, Measurement)>,
    metrics: FxHashMap<String, Arc<Metric>>,
    device: Option<Arc<str>>,
    describer: Describer,
    /// Where the case after the last one is. Records mostly come in the order of the plan.
    next_case: usize,
}

impl Builder {
    fn add(&mut self, mut record: Record) -> Result<(), String> {
        (self.finished, self.written) = (false, None);
        if let Some(event) = record.event.take() {
            self.is_tainted = false;
            self.happen(*event);
            return Ok(());
        }
        let (Some(case), Some(variant), Some(round), Some(process)) = (
            record.case.take(),
            record.variant.take(),
            record.round,
            record.process,
        ) else {
            return Err("a record needs a case, a variant, a round and a process".into());
        };
        if !self.values.is_empty() && (self.owner.0 != *case || self.owner.1 != process) {
            return Err(format!(
                "the measurement of `{}` before this line has no end",
                self.owner.0
            ));
        }
        if let Some(value) = self.value(&record)? {
            self.values.push(value);
        }
        if record.more {
            case.0.as_ref().clone_into(&mut self.owner.0);
            self.owner.1 = process;
            return Ok(());
        }
        let values = self.values.drain(..).collect();
        if self.is_tainted {
            self.is_tainted = record.found_in.is_some();
            return Ok(());
        }
        if self.device.as_deref() != record.device.as_deref() {
            self.device = record.device.as_deref().map(Arc::from);
        }
        let measurement = Measurement {
            variant: (self
                .results
                .variants
                .iter()
                .position(|name| *name == *variant))
            .ok_or_else(|| format!("the header has no variant `{}`", &*variant))?,
            round,
            process,
            device: self.device.clone(),
            outcome: match (record.failure, record.skipped) {
                (Some(message), _) => Outcome::Failed(Box::new(Failure {
                    message,
                    log: record.log,
                })),
                (None, Some(reason)) => Outcome::Skipped(reason),
                (None, None) => Outcome::Measured(values),
            },
            detail: record.detail.map(ToOwned::to_owned),
        };
        if record.found_in.is_some() {
            self.found.push((case.to_string(), measurement));
            return Ok(());
        }
        if let Some((name, _)) = self.found.iter().find(|(_, it)| it.process != process) {
            return Err(format!(
                "the case in which `{name}` was found has no record"
            ));
        }
        self.measurements += 1 + self.found.len();
        let index = self.results.index_of(&case, self.next_case);
        self.results.cases[index].push(measurement);
        self.next_case = index + 1;
        for (name, measurement) in self.found.drain(..) {
            self.results.push(&name, measurement);
            let found = self.results.found.entry(case.to_string());
            found.or_default().insert(name);
        }
        Ok(())
    }

    /// Leaves out a damaged line, and the measurements to which it may have belonged.
    fn pass_over(&mut self, line: usize, error: Error) {
        self.values.clear();
        self.found.clear();
        (self.finished, self.is_tainted) = (false, true);
        self.damage.push((line, error));
    }

    fn value(&mut self, record: &Record) -> Result<Option<Value>, String> {
        let (name, unit, direction, value) =
            match (&record.metric, &record.unit, record.direction, record.value) {
                (Some(name), Some(unit), Some(direction), Some(value)) => {
                    (name, unit, direction, value)
                }
                (None, _, _, None) => return Ok(None),
                _ => return Err("a metric, its unit, its direction and a value go together".into()),
            };
        let gate = record.gate.unwrap_or(true);
        let is_same = |known: &&Arc<Metric>| {
            (&*known.unit, known.direction, known.gate) == (unit, direction, gate)
        };
        let metric = self
            .metrics
            .get(&**name)
            .filter(is_same)
            .cloned()
            .unwrap_or_else(|| {
                let metric = Arc::new(Metric {
                    name: name.to_string(),
                    unit: unit.to_string(),
                    direction,
                    gate,
                });
                self.metrics.insert(name.to_string(), Arc::clone(&metric));
                metric
            });
        let samples = record.samples.iter().map(|sample| sample.0).collect();
        Ok(Some(Value {
            metric,
            value: value.0,
            samples,
        }))
    }

    fn happen(&mut self, event: Event) {
        match event {
            Event::Resumed { machine, .. } => self.results.add_machine(machine),
            Event::Restarted { case } => self.results.restart(&case),
            Event::Withdrawn { case, process } => {
                if let Some(measurements) = self.results.cases.get_mut(&case) {
                    measurements.retain(|it| it.process != process);
                }
            }
            Event::Described { case, description } => {
                let index = self.results.index_of(&case, self.next_case);
                self.results.cases[index].described = Some(self.describer.share(description));
            }
            Event::Used(file) => self.results.used.push(file),
            Event::Gaps(gaps) => self.results.gaps = gaps,
            Event::Repaired { line } => self.damage.retain(|(damaged, _)| *damaged != line),
            Event::Finished { measurements, .. } => {
                (self.finished, self.written) = (true, measurements);
            }
        }
    }
}
