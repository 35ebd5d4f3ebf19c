//! Progress, failures and warnings on stderr: a bar on a terminal, plain lines elsewhere.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use benchforge_results::Measurement;
use benchforge_sweep::{Event, Harness, Progress};
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::output;

const BAR_INTERVAL: Duration = Duration::from_millis(100);
const LINE_INTERVAL: Duration = Duration::from_secs(5);

pub(super) struct Reporter<'a> {
    folder: Option<&'a Path>,
    names_variants: bool,
    quiet: bool,
    bar: ProgressBar,
    started: Instant,
    shown: Mutex<Option<Instant>>,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(harness: &dyn Harness, folder: Option<&'a Path>, quiet: bool) -> Self {
        let bar = if !quiet && io::stderr().is_terminal() {
            let style =
                ProgressStyle::with_template("{bar:30} {wide_msg}").expect("a valid template");
            ProgressBar::no_length()
                .with_style(style)
                .with_finish(ProgressFinish::AndClear)
        } else {
            ProgressBar::hidden()
        };
        let names_variants = harness.variants().len() > 1;
        Self {
            folder,
            names_variants,
            quiet,
            bar,
            started: Instant::now(),
            shown: Mutex::new(None),
        }
    }

    pub(super) fn report(&self, event: &Event) {
        match event {
            Event::Warning(message) => self.bar.suspend(|| output::warn(message)),
            Event::Progress(progress) if !self.quiet => self.show(progress),
            Event::Recorded {
                case,
                variant,
                measurement,
            } if !self.quiet => self.show_failure(case, variant, measurement),
            _ => {}
        }
    }

    fn show_failure(&self, case: &str, variant: &str, measurement: &Measurement) {
        let Some(failure) = measurement.failure() else {
            return;
        };
        let variant = if self.names_variants {
            format!(" in {variant}")
        } else {
            String::new()
        };
        let gpu = measurement
            .device
            .as_ref()
            .map(|gpu| format!(" on GPU {gpu}"))
            .unwrap_or_default();
        let log = self
            .folder
            .zip(failure.log.as_ref())
            .map(|(folder, log)| format!(" (see {})", folder.join(log).display()));
        let message = format!(
            "{case} failed{variant}{gpu}: {}{}",
            failure.message,
            log.unwrap_or_default()
        );
        self.bar.suspend(|| output::error(message));
    }

    fn show(&self, progress: &Progress) {
        let Progress {
            cases,
            cases_done,
            time_left,
            ..
        } = *progress;
        let interval = if self.bar.is_hidden() {
            LINE_INTERVAL
        } else {
            BAR_INTERVAL
        };
        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        if cases_done < cases && shown.is_some_and(|shown| shown.elapsed() < interval) {
            return;
        }
        *shown = Some(Instant::now());
        let mut line = format!("{cases_done} of {cases} cases done");
        let spent = self.started.elapsed();
        let (done, all) = match time_left.filter(|_| cases_done < cases) {
            Some(left) => {
                line = format!("{line}, about {} left", HumanDuration(left));
                (spent.as_millis() as u64, (spent + left).as_millis() as u64)
            }
            None => (cases_done as u64, cases as u64),
        };
        self.show_line(line, done, all);
    }

    pub(super) fn show_line(&self, line: String, done: u64, all: u64) {
        if self.bar.is_hidden() {
            output::note(line);
        } else {
            self.bar.set_length(all);
            self.bar.set_position(done);
            self.bar.set_message(line);
        }
    }

    /// Lets `print` write to stderr without tearing the bar.
    pub(super) fn aside(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }
}
