//! Plain commands: their time and memory, and the figures that they print.

mod blas_table;
mod pattern;

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use benchforge_exec::{self as exec, Captured, Command};
use benchforge_results::{Direction, Measurement, Metric, Outcome, Value, Variant};
use benchforge_sweep::{Harness, Job, Reading};

pub use pattern::{Pattern, PatternError};

/// A command that computes for less of its time than this is waiting, and its CPU time is noise.
const BUSY_SHARE: f64 = 0.25;

/// One case, named `command`, with a variant for each command.
///
/// Verdicts go to the figures that a command prints if there are any, else to its wall time, CPU
/// time and peak memory.
#[derive(Debug)]
pub struct Commands {
    variants: Vec<Variant>,
    patterns: Vec<Pattern>,
    wall_time: Resource,
    cpu_time: Resource,
    peak_memory: Resource,
}

/// One metric, as it is with and without a verdict.
#[derive(Debug)]
struct Resource([Arc<Metric>; 2]);

impl Resource {
    fn new(name: &str, unit: &str) -> Self {
        Self(
            [Metric::informative, Metric::gated].map(|metric| metric(name, unit, Direction::Lower)),
        )
    }

    fn value(&self, gate: bool, value: f64) -> Value {
        Value::new(&self.0[usize::from(gate)], value)
    }
}

impl Commands {
    /// Measures the variants, which [`command_line`](crate::command_line) makes from text.
    pub fn new(variants: Vec<Variant>, patterns: Vec<Pattern>) -> Self {
        Self {
            variants,
            patterns,
            wall_time: Resource::new("wall_time", "s"),
            cpu_time: Resource::new("cpu_time", "s"),
            peak_memory: Resource::new("peak_memory", "B"),
        }
    }

    fn values(
        &self,
        warm_up: Option<&Measurement>,
        process: &exec::Outcome,
    ) -> Result<Vec<Value>, String> {
        let streams = [&process.stdout, &process.stderr].map(Captured::text);
        let mut printed = blas_table::values(&streams[0])?;
        printed.retain(|value| {
            self.patterns
                .iter()
                .all(|pattern| pattern.metric().name != value.metric.name)
        });
        for pattern in &self.patterns {
            printed.push(pattern.value(&streams)?);
        }
        let gate = printed.is_empty();
        if !gate && (process.stdout.truncated || process.stderr.truncated) {
            return Err(format!(
                "it printed more than {} MiB, so figures may be lost",
                Captured::LIMIT >> 20
            ));
        }
        let (wall, cpu) = (
            process.wall_time.as_secs_f64(),
            process.cpu_time.as_secs_f64(),
        );
        // The warm-up decides once, so that all rounds agree.
        let is_busy = warm_up.map_or(cpu >= BUSY_SHARE * wall, |warm_up| {
            warm_up
                .values()
                .iter()
                .any(|value| value.metric == self.cpu_time.0[1])
        });
        let resources = [
            self.wall_time.value(gate, wall),
            self.cpu_time.value(gate && is_busy, cpu),
            self.peak_memory.value(gate, process.peak_memory as f64),
        ];
        Ok(resources.into_iter().chain(printed).collect())
    }
}

impl Harness for Commands {
    fn name(&self) -> &str {
        "command"
    }

    fn variants(&self) -> &[Variant] {
        &self.variants
    }

    fn case_count(&self) -> usize {
        1
    }

    fn case_name(&self, _case: usize) -> Cow<'_, str> {
        "command".into()
    }

    fn define(&self, include: &mut dyn FnMut(&[u8])) {
        self.patterns
            .iter()
            .for_each(|pattern| include(pattern.to_string().as_bytes()));
    }

    fn command(&self, job: &Job) -> io::Result<Command> {
        Ok(Command::new(&self.variants[job.variant].command))
    }

    fn read(&self, job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>> {
        let outcome = || {
            self.values(job.warm_ups[0], process)
                .map_or_else(Outcome::failed, Outcome::Measured)
        };
        vec![process.status.is_success().then(|| outcome().into())]
    }
}
