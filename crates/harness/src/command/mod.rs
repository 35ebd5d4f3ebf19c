//! Plain commands: their time and memory, and the figures that they print.

mod cases;
mod error;
mod figures;
mod last_command;
mod lines;
mod pattern;
mod pipeline;
mod placeholders;
mod plan;
mod repetitions;
mod template;

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use benchforge_exec::{self as exec, Captured, Command, Status};
use benchforge_results::{
    Description, Direction, IndexMap, Measurement, Metric, Outcome, Shape, Value, Variant,
};
use benchforge_sweep::{Found, Harness, Job, Reading, Step};

pub use cases::{Cases, Parameter};
pub use error::Error;
pub use lines::Lines;
pub use pattern::{Pattern, PatternError};
pub use plan::Plan;

use crate::blas;
use crate::command_line::{SHELL, Side};
use crate::tool::Tool;
use plan::Planned;

pub(crate) const TOOL: Tool = Tool {
    name: "command",
    upgrade: blas::found::upgrade,
    ..Tool::PLAIN
};

/// A command that computes for less of its time than this is waiting, and its CPU time is noise.
const BUSY_SHARE: f64 = 0.25;
/// From this many seconds on, a command can afford the slower start that shows its own memory.
const WORTH_A_FORK: f64 = 0.01;

/// A variant for each command. Without [`Cases`] there is one case, named `command`.
///
/// Verdicts go to the figures that a command prints if there are any, else to its wall time, CPU
/// time and peak memory. The wall time leaves out what is known to have gone to other programs.
#[derive(Debug)]
pub struct Commands {
    planned: Planned,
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

    fn of<'a>(&self, measurement: Option<&'a Measurement>) -> Option<&'a Value> {
        measurement?
            .values()
            .iter()
            .find(|value| self.0.contains(&value.metric))
    }
}

impl Commands {
    /// Measures the variants, which [`command_line`](crate::command_line) makes from text.
    pub fn new(variants: Vec<Variant>, patterns: Vec<Pattern>) -> Self {
        Self::of(Planned::plain(variants), patterns)
    }

    /// Measures commands that may have placeholders, and untimed steps around them.
    pub fn planned(sides: &[Side], patterns: Vec<Pattern>, plan: Plan) -> Result<Self, Error> {
        Ok(Self::of(Planned::new(sides, plan)?, patterns))
    }

    fn of(planned: Planned, patterns: Vec<Pattern>) -> Self {
        Self {
            planned,
            patterns,
            wall_time: Resource::new("wall_time", "s"),
            cpu_time: Resource::new("cpu_time", "s"),
            peak_memory: Resource::new("peak_memory", "B"),
        }
    }

    /// Whether a job is started so that its peak memory is its own, however small.
    fn forks(&self, job: &Job) -> bool {
        let wall_time = self.wall_time.of(job.baseline_warm_up);
        job.round == 0 || wall_time.is_none_or(|time| time.value >= WORTH_A_FORK)
    }

    fn values(&self, job: &Job, process: &exec::Outcome) -> Result<Reading, String> {
        let streams = [&process.stdout, &process.stderr].map(Captured::text);
        let mut found = blas::found::cases(&streams[0])?;
        // A lone row is the command's own result.
        let mut printed = match found.len() {
            1 => match found.remove(0).outcome {
                Outcome::Measured(values) => values,
                other => return Ok(other.into()),
            },
            _ => Vec::new(),
        };
        printed.retain(|value| {
            self.patterns
                .iter()
                .all(|pattern| pattern.metric().name != value.metric.name)
        });
        let mut found: IndexMap<_, _> = found.into_iter().map(|it| (it.name.clone(), it)).collect();
        for (shape, value) in figures::read(&self.patterns, &streams)? {
            let Some(shape) = shape else {
                printed.push(value);
                continue;
            };
            let case = found.entry(shape.label.clone()).or_insert_with(|| Found {
                name: shape.label.clone(),
                description: Description {
                    shape: shape.into(),
                    ..Description::default()
                },
                outcome: Outcome::Measured(Vec::new()),
            });
            if let Outcome::Measured(own) = &mut case.outcome {
                own.retain(|old| old.metric.name != value.metric.name);
                own.push(value);
            }
        }
        let mut found: Vec<_> = found.into_values().collect();
        if let Some(outer) = found.first().and_then(|_| self.describe(job.cases[0])) {
            (found.iter_mut()).for_each(|case| nest(&mut case.description, &outer));
        }
        let gate = printed.is_empty() && found.is_empty();
        if !gate && (process.stdout.truncated || process.stderr.truncated) {
            return Err(format!(
                "it printed more than {} MiB, so figures may be lost",
                Captured::LIMIT >> 20
            ));
        }
        let wall = (process.wall_time - process.time_lost()).as_secs_f64();
        if let Some(limit) = process
            .far_clock_limit
            .filter(|&it| gate && process.wall_time < it)
        {
            return Err(format!(
                "it is too quick for the far machine's clock, which needs {limit:.1?}; let it run \
                 longer, or print its own time"
            ));
        }
        let cpu = process.cpu_time.as_secs_f64();
        // The warm-up decides once, so that all rounds agree.
        let warm_up = job.warm_ups[0];
        let is_busy = self
            .cpu_time
            .of(warm_up)
            .map_or(cpu >= BUSY_SHARE * wall, |cpu| cpu.metric.gate);
        // A peak far above the warm-up's is the size of this process, and says nothing.
        let peak = process.peak_memory as f64;
        let is_own = self.forks(job)
            || self
                .peak_memory
                .of(warm_up)
                .is_none_or(|own| peak < own.value * 1.25);
        let resources = [
            self.wall_time.value(gate, wall),
            self.cpu_time.value(gate && is_busy, cpu),
            self.peak_memory.value(gate && is_own, peak),
        ];
        // A far shell can tell only the wall time.
        let known = process.far_clock_limit.map_or(resources.len(), |_| 1);
        Ok(Reading {
            found,
            ..Outcome::Measured(resources.into_iter().take(known).chain(printed).collect()).into()
        })
    }
}

/// Adds to a row of a table what is known about the case that printed it.
fn nest(row: &mut Description, outer: &Description) {
    let shapes = [&outer.shape, &row.shape];
    let label = shapes.map(|shape| shape.label.as_str()).join(" ");
    let parameters = shapes.into_iter().flat_map(|it| it.parameters.clone());
    (row.shape, row.weight) = (Shape::labelled(&label, parameters).into(), outer.weight);
}

impl Harness for Commands {
    fn name(&self) -> &str {
        "command"
    }

    fn variants(&self) -> &[Variant] {
        &self.planned.variants
    }

    fn case_count(&self) -> usize {
        self.planned.plan.cases.len()
    }

    fn case_name(&self, case: usize) -> Cow<'_, str> {
        self.planned.plan.cases.name(case)
    }

    fn describe(&self, case: usize) -> Option<Description> {
        self.planned.plan.cases.describe(case)
    }

    fn define(&self, include: &mut dyn FnMut(&[u8])) {
        self.patterns
            .iter()
            .for_each(|pattern| include(pattern.to_string().as_bytes()));
        self.planned.define(include);
    }

    fn command(&self, job: &Job) -> io::Result<Command> {
        let mut words = self.planned.command(job.cases[0], job.variant);
        if let [shell, flag, script, ..] = &mut words[..]
            && (shell == SHELL && flag == "-c")
        {
            last_command::exec(script);
        }
        let mut command = pipeline::watched(self.variants(), words);
        command.fork = self.forks(job);
        Ok(command)
    }

    fn step(&self, step: Step, job: &Job) -> Option<Command> {
        (self.planned.step(step, job.cases[0], job.variant)).map(Command::new)
    }

    fn read(&self, job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>> {
        let accepted = &self.planned.plan.accepted;
        let has_ended_well =
            matches!(process.status, Status::Exited(code) if code == 0 || accepted.contains(&code));
        let reading = || {
            let values =
                pipeline::check(process, accepted).and_then(|()| self.values(job, process));
            values.unwrap_or_else(|cause| Outcome::failed(cause).into())
        };
        vec![has_ended_well.then(reading)]
    }
}
