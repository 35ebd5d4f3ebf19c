//! From whole lists and logs to entries, with an account of the lines that give none.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;
use std::rc::Rc;

use benchforge_commands::{Dialect, Line, Memo, ReadError, Reader, Skip, Source};

use super::workload::{Entry, Interpreter, LineError, Workload};

/// Once the remembered lines are this long together, they are forgotten.
const MEMO_BYTES: usize = 4 << 20;
/// How much of a line that is left out is shown.
const SHOWN_CHARACTERS: usize = 200;

/// What a [`Loader`] has to say about a line. Each text begins with the line's file and number.
#[derive(Clone, Debug)]
pub enum Remark {
    /// It holds no command. Only a loader that reports every line says so.
    LeftOut(String),
    /// Its command cannot be run.
    Refused(String),
    /// Its command is kept, but not understood.
    Doubtful(String),
}

/// How many lines a [`Loader`] has kept, and why it has not kept the others.
///
/// It prints as `left out 3 of 9 lines: 1 refused, 2 comment`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Census {
    /// The lines that gave entries.
    pub kept: u64,
    /// The lines that hold no command, by reason.
    pub skipped: BTreeMap<Skip, u64>,
    /// The lines whose command cannot be run.
    pub refused: u64,
    /// The kinds of command that had no driver.
    pub driverless: Vec<Dialect>,
}

impl Census {
    /// How many lines gave no entry.
    pub fn left_out(&self) -> u64 {
        self.refused + self.skipped.values().sum::<u64>()
    }

    /// Whether every command of the input was kept.
    pub fn is_sound(&self) -> bool {
        let is_unreadable = self.kept == 0 && self.skipped.contains_key(&Skip::Binary);
        self.refused == 0 && !self.skipped.contains_key(&Skip::Fusilli) && !is_unreadable
    }

    fn count(&mut self, line: &Line, is_kept: bool) {
        *match line.left_out() {
            Some(skip) => self.skipped.entry(skip).or_default(),
            None if is_kept => &mut self.kept,
            None => &mut self.refused,
        } += line.repeats;
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let refused = (self.refused > 0).then(|| format!("{} refused", self.refused));
        let skipped = self
            .skipped
            .iter()
            .map(|(skip, count)| format!("{count} {skip}"));
        let reasons = Vec::from_iter(refused.into_iter().chain(skipped)).join(", ");
        let (left_out, lines) = (self.left_out(), self.left_out() + self.kept);
        write!(f, "left out {left_out} of {lines} lines: {reasons}")
    }
}

/// Reads one source after another, and works on each distinct line only once.
pub struct Loader<'a> {
    /// The account so far.
    pub census: Census,
    /// Whether to remark on every line that gives no entry, and not only on each distinct fault.
    pub reports_every_line: bool,
    reader: Rc<Reader>,
    interpreter: Interpreter,
    remark: &'a dyn Fn(Remark),
}

impl<'a> Loader<'a> {
    /// A loader that has read nothing, and tells `remark` about faulty lines as it meets them.
    pub fn new(reader: Reader, interpreter: Interpreter, remark: &'a dyn Fn(Remark)) -> Self {
        Self {
            census: Census::default(),
            reports_every_line: false,
            reader: reader.into(),
            interpreter,
            remark,
        }
    }

    /// Adds the problems of a source to `workload`.
    pub fn add_to(&mut self, workload: &mut Workload, source: Source) -> Result<(), ReadError> {
        if self.reports_every_line {
            let add = |entries: &Vec<Entry>, calls| {
                entries
                    .iter()
                    .for_each(|entry| workload.add(entry.clone(), calls));
                ControlFlow::Continue(())
            };
            return self.each_line(source, |entries| entries, add);
        }
        let path = source.path().to_owned();
        Rc::clone(&self.reader).tally(source, |line| {
            let entries = self.interpret(&path, &line);
            self.census.count(&line, entries.is_some());
            for entry in entries.unwrap_or_default() {
                workload.add(entry, line.calls);
            }
        })
    }

    /// Visits each command with its calls, in order, until `visit` breaks. What `prepare` makes of
    /// a line's entries serves its repeats too.
    pub fn each_line<T>(
        &mut self,
        source: Source,
        prepare: impl Fn(Vec<Entry>) -> T,
        mut visit: impl FnMut(&T, u64) -> ControlFlow<()>,
    ) -> Result<(), ReadError> {
        let (path, mut memo) = (source.path().to_owned(), Memo::default());
        Rc::clone(&self.reader).each_line(source, |line| {
            if memo.bytes() > MEMO_BYTES {
                memo = Memo::default();
            }
            let mut is_new = false;
            let prepared = memo.get_or_insert_with(&line, || {
                is_new = true;
                self.interpret(&path, &line).map(&prepare)
            });
            self.census.count(&line, prepared.is_some());
            match prepared {
                Some(prepared) => return visit(prepared, line.calls),
                None if !is_new && self.reports_every_line => drop(self.interpret(&path, &line)),
                None => {}
            }
            ControlFlow::Continue(())
        })
    }

    /// The entries of `line`. Says why if there are none, or if they are in doubt.
    fn interpret(&mut self, path: &Path, line: &Line) -> Option<Vec<Entry>> {
        let say = |kind: fn(String) -> Remark, message: fmt::Arguments| {
            (self.remark)(kind(format!(
                "{}:{}: {message}",
                path.display(),
                line.number
            )));
        };
        if let Some(skip) = line.left_out().filter(|&skip| skip != Skip::Fusilli) {
            if self.reports_every_line {
                say(
                    Remark::LeftOut,
                    format_args!("{skip}: {:.SHOWN_CHARACTERS$}", line.text()),
                );
            }
            return None;
        }
        let driverless = &mut self.census.driverless;
        let refuse = |error| {
            match error {
                LineError::NoDriver(kind) if !driverless.contains(&kind) => driverless.push(kind),
                LineError::NoDriver(_) if !self.reports_every_line => return,
                _ => {}
            }
            say(Remark::Refused, format_args!("{error}"));
        };
        let entries = self.interpreter.entries(line).map_err(refuse).ok()?;
        if let Some(doubt) = entries.iter().find_map(|entry| entry.doubt.as_ref()) {
            say(
                Remark::Doubtful,
                format_args!("kept as written, but not understood: {doubt}"),
            );
        }
        Some(entries)
    }
}
