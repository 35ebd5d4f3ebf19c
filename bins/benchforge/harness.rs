//! The flags that say what kind of program is measured, and the harness that follows from them.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use benchforge::UsageError;
use benchforge::run::{RunFlags, seconds};
use benchforge_exec::{Cancel, Runner};
use benchforge_harness::command::Pattern;
use benchforge_harness::command_line::{self, Side};
use benchforge_harness::framework::{Choice, Settings};
use benchforge_harness::{Runnable, runnables};
use benchforge_sweep::Harness;
use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::command_flags::CommandFlags;

#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct HarnessFlags {
    /// The kind of program
    #[arg(long, default_value = PLAIN, value_parser = kinds())]
    harness: String,
    /// Judge a figure in the output: NAME[:UNIT][:lower|higher]=REGEX. With a framework, judge one of its counters: NAME[:lower|higher]
    #[arg(long = "metric", value_name = "NAME[=REGEX]", value_parser = metric)]
    #[allow(
        rustdoc::broken_intra_doc_links,
        reason = "the brackets are for --help"
    )]
    metrics: Vec<Metric>,
    /// Frameworks: run only the cases that match
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    filter: Option<String>,
    /// Frameworks: how long a case runs in each process [default: as short as agrees with a long run]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    min_time: Option<Duration>,
    #[command(flatten)]
    plain: CommandFlags,
}

const PLAIN: &str = "command";

fn kinds() -> PossibleValuesParser {
    let plain = (
        PLAIN,
        "Any program: its time, its memory, and figures that it prints",
    );
    let frameworks = runnables().map(|(name, runnable)| (name, runnable.about));
    let kinds = [plain].into_iter().chain(frameworks);
    kinds
        .map(|(name, about)| PossibleValue::new(name).help(about))
        .into()
}

#[derive(Clone)]
enum Metric {
    Printed(Pattern),
    Counter(Choice),
}

fn metric(text: &str) -> Result<Metric> {
    Ok(match text.contains('=') {
        true => Metric::Printed(text.parse()?),
        false => Metric::Counter(text.parse()?),
    })
}

impl HarnessFlags {
    /// The harness for these sides. It may start them to list their cases, where `run` says.
    pub fn harness(
        &self,
        sides: &[Side],
        run: &RunFlags,
        cancel: &Cancel,
    ) -> Result<Box<dyn Harness>> {
        self.check()?;
        let mut runner = Runner::with_cancel(cancel.clone()).via(run.remote.clone());
        let placed = |side: &Side| Side {
            is_far: run.remote.is_some(),
            ..side.clone()
        };
        let sides = &Vec::from_iter(sides.iter().map(placed));
        let mut settings = Settings::default();
        settings.filter.clone_from(&self.filter);
        settings.min_time = self.min_time;
        settings.timeout = run.timeout;
        settings.metrics = self.metrics().1;
        Ok(match self.framework() {
            None => Box::new(self.plain.harness(sides, self.metrics().0)?),
            Some(it) => (it.list)(command_line::direct_sides(sides)?, &settings, &mut runner)?,
        })
    }

    fn framework(&self) -> Option<Runnable> {
        runnables().find_map(|(name, runnable)| (name == self.harness).then_some(runnable))
    }

    fn metrics(&self) -> (Vec<Pattern>, Vec<Choice>) {
        let (mut patterns, mut choices) = (Vec::new(), Vec::new());
        for metric in self.metrics.iter().cloned() {
            match metric {
                Metric::Printed(pattern) => patterns.push(pattern),
                Metric::Counter(choice) => choices.push(choice),
            }
        }
        (patterns, choices)
    }

    /// Refuses flags that do not go together.
    pub fn check(&self) -> Result<()> {
        let usage = |message: &str| UsageError(message.into());
        let is_plain = self.framework().is_none();
        let (patterns, choices) = self.metrics();
        let distinct_metrics: HashSet<_> = patterns
            .iter()
            .map(|pattern| &pattern.metric().name)
            .collect();
        ensure!(
            is_plain || !self.plain.are_given(),
            usage("--cases, -L, -P, the steps and --accept-exit are for --harness command")
        );
        ensure!(
            is_plain || patterns.is_empty(),
            usage("--metric NAME=REGEX is for --harness command")
        );
        ensure!(
            !is_plain || choices.is_empty(),
            usage("--metric needs a regular expression here: NAME[:UNIT][:lower|higher]=REGEX")
        );
        ensure!(
            distinct_metrics.len() == patterns.len(),
            usage("each --metric needs a name of its own")
        );
        ensure!(
            !is_plain || (self.filter.is_none() && self.min_time.is_none()),
            usage(&format!(
                "--filter and --min-time are for --harness {}",
                Vec::from_iter(runnables().map(|it| it.0)).join(", ")
            ))
        );
        Ok(())
    }
}
