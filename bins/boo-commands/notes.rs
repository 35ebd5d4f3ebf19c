//! What is said on stderr about lines that are left out or in doubt.

use std::collections::BTreeMap;
use std::path::Path;

use benchforge::output;
use benchforge_commands::{Dialect, Line, Skip};
use benchforge_harness::drivers::{Entry, Interpreter, LineError};
use benchforge_report::printable;

/// How much of a line that is left out is shown.
const SHOWN_CHARACTERS: usize = 200;

#[derive(Default)]
pub struct Notes {
    verbose: bool,
    kept: u64,
    skipped: BTreeMap<Skip, u64>,
    refused: u64,
    /// The kinds of command that had no driver. Each is reported once.
    pub driverless: Vec<Dialect>,
}

impl Notes {
    pub fn new(verbose: bool) -> Self {
        Self {
            verbose,
            ..Self::default()
        }
    }

    /// Whether repeats of a line that is left out are listed too.
    pub fn lists_every_line(&self) -> bool {
        self.verbose
    }

    /// The entries of `line`. Says why if there are none, or if they are in doubt.
    pub fn interpret(
        &mut self,
        interpreter: &mut Interpreter,
        path: &Path,
        line: &Line,
    ) -> Option<Vec<Entry>> {
        let at = |message: String| {
            format!(
                "{}:{}: {}",
                path.display(),
                line.number,
                printable(&message)
            )
        };
        if let Some(skip) = line.left_out().filter(|&skip| skip != Skip::Fusilli) {
            if self.verbose {
                output::note(at(format!("{skip}: {:.SHOWN_CHARACTERS$}", line.text())));
            }
            return None;
        }
        let refuse = |error| {
            match error {
                LineError::NoDriver(kind) if !self.driverless.contains(&kind) => {
                    self.driverless.push(kind)
                }
                LineError::NoDriver(_) if !self.verbose => return,
                _ => {}
            }
            output::error(at(error.to_string()));
        };
        let entries = interpreter.entries(line).map_err(refuse).ok()?;
        if let Some(doubt) = entries.iter().find_map(|entry| entry.doubt.as_ref()) {
            output::warn(at(format!("kept as written, but not understood: {doubt}")));
        }
        Some(entries)
    }

    pub fn count(&mut self, line: &Line, is_kept: bool) {
        *match line.left_out() {
            Some(skip) => self.skipped.entry(skip).or_default(),
            None if is_kept => &mut self.kept,
            None => &mut self.refused,
        } += line.repeats;
    }

    /// Counts by reason the lines that were left out, and returns whether the input was sound.
    pub fn conclude(&self) -> bool {
        let mut reasons: Vec<_> = self
            .skipped
            .iter()
            .map(|(skip, count)| format!("{count} {skip}"))
            .collect();
        if self.refused > 0 {
            reasons.insert(0, format!("{} refused", self.refused));
        }
        let left_out = self.refused + self.skipped.values().sum::<u64>();
        if left_out > 0 {
            let hint = if self.verbose { "" } else { " (-v lists them)" };
            let (lines, reasons) = (left_out + self.kept, reasons.join(", "));
            output::note(format_args!(
                "left out {left_out} of {lines} lines: {reasons}{hint}"
            ));
        }
        if self.kept + left_out == 0 {
            output::warn("the input is empty");
        }
        let is_unreadable = self.kept == 0 && self.skipped.contains_key(&Skip::Binary);
        self.refused == 0 && !self.skipped.contains_key(&Skip::Fusilli) && !is_unreadable
    }
}
