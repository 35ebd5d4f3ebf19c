//! From the measurements of many jobs to the result file that one process would have written.

use std::io::{self, Write};

use benchforge_commands::case_file::{Sweep, Words};
use benchforge_results::{Measurement, Results, median};
use benchforge_sweep::Harness;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::Rocsparse;
use super::job_file::Detail;

const FIGURES: [&str; 3] = ["time", "flops", "bandwidth"];

/// The result file of one sweep and one build.
///
/// Its readers find a sample by its position, so an X value has all its samples or none.
#[derive(Debug)]
pub struct Merged<'a> {
    /// The X values that it holds.
    pub kept: Vec<&'a str>,
    /// Those that it lacks, since a sample of theirs failed or has not run.
    pub left_out: Vec<&'a str>,
    program: String,
    args: &'a Words,
    sweep: &'a Sweep,
    variant: usize,
    /// For each kept X value, its index and the measurements of each of its samples.
    columns: Vec<(usize, Vec<&'a [Measurement]>)>,
}

impl Rocsparse {
    /// The result file of a command, by its index, if that is a sweep that was split.
    pub fn merge<'a>(
        &'a self,
        results: &'a Results,
        command: usize,
        variant: usize,
    ) -> Option<Merged<'a>> {
        let sweep = self.sample(self.starts[command])?.sweep;
        let mut merged = Merged {
            kept: Vec::new(),
            left_out: Vec::new(),
            program: self.variants[variant].command.join(" "),
            args: &self.commands[command].args,
            sweep,
            variant,
            columns: Vec::new(),
        };
        let ys = sweep.samples() / sweep.x_values().len();
        for (x, value) in sweep.x_values().enumerate() {
            let measured = |y| {
                let all = self.measurements(results, self.starts[command] + x * ys + y)?;
                let has_failed = all
                    .iter()
                    .any(|it| it.variant == variant && it.failure().is_some());
                (!has_failed && rounds(all, variant).next().is_some()).then_some(all)
            };
            match (0..ys).map(measured).collect() {
                Some(samples) => {
                    merged.kept.push(value);
                    merged.columns.push((x, samples));
                }
                None => merged.left_out.push(value),
            }
        }
        Some(merged)
    }

    fn measurements<'a>(&self, results: &'a Results, case: usize) -> Option<&'a [Measurement]> {
        // Results come in our order, so a case is at its own index unless earlier ones are missing.
        let name = self.case_name(case);
        match results.cases.get_index(case) {
            Some((found, measurements)) if *found == name => Some(measurements),
            _ => results.cases.get(&*name).map(Vec::as_slice),
        }
    }

    /// The tables that jobs of a variant printed: commands without a sweep, and `--bench-std`.
    pub fn tables<'a>(
        &self,
        results: &'a Results,
        variant: usize,
    ) -> impl Iterator<Item = String> + use<'a> {
        let prints =
            |command: &super::Command| command.sweep.as_deref().is_none_or(Sweep::prints_tables);
        let cases = if self.commands.iter().any(prints) {
            results.cases.as_slice()
        } else {
            Default::default()
        };
        cases
            .values()
            .flat_map(move |all| rounds(all, variant))
            .filter_map(|round| Detail::of(round).stdout)
    }
}

fn rounds(all: &[Measurement], variant: usize) -> impl Iterator<Item = &Measurement> {
    all.iter()
        .filter(move |it| it.variant == variant && !it.is_warm_up())
}

impl Merged<'_> {
    /// Writes the JSON.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let titles = self.sweep.y_titles();
        let mut head = self.head();
        head.insert(
            "cmdline".into(),
            format!("{} {}", self.program, self.args).into(),
        );
        head.insert("xargs".into(), self.kept.as_slice().into());
        head.insert("yargs".into(), titles.as_slice().into());
        writeln!(out, "{{")?;
        for (key, value) in head {
            writeln!(out, "{}: {value},", Value::from(key))?;
        }
        write!(out, "\"results\": [")?;
        let mut separator = "";
        for y in 0..titles.len() {
            for (x, samples) in &self.columns {
                let args = self.sweep.sample_args(y * self.sweep.x_values().len() + x);
                let cmdline = Value::from(format!("{} {} ", self.program, args.join(" ")));
                let timings: Vec<_> = rounds(samples[y], self.variant)
                    .filter_map(|it| Detail::of(it).timing)
                    .collect();
                write!(
                    out,
                    "{separator}\n{{ \"cmdline\": {cmdline},\n  \"timing\": "
                )?;
                match timings[..] {
                    [only] => write!(out, "{only} }}")?,
                    _ => write!(out, "{} }}", over_rounds(&timings)?)?,
                }
                separator = ",";
            }
        }
        writeln!(out, "]\n}}")
    }

    /// The date, library and GPU of the latest job.
    fn head(&self) -> Map<String, Value> {
        let samples = self.columns.iter().flat_map(|(_, samples)| samples);
        let mut measured: Vec<_> = samples.flat_map(|all| rounds(all, self.variant)).collect();
        measured.sort_by_key(|it| it.process);
        let latest = measured
            .into_iter()
            .rev()
            .find_map(|it| Detail::of(it).head);
        latest
            .and_then(|head| serde_json::from_str(head.get()).ok())
            .unwrap_or_default()
    }
}

/// Each figure becomes the median of the processes' medians, with the least and the greatest.
fn over_rounds(timings: &[&RawValue]) -> io::Result<Value> {
    let timings = timings
        .iter()
        .map(|timing| serde_json::from_str(timing.get()));
    let timings: Vec<Map<String, Value>> = timings.collect::<Result<_, _>>()?;
    let mut merged = timings
        .first()
        .cloned()
        .ok_or_else(|| io::Error::other("the journal lacks a sample's timing"))?;
    for figure in FIGURES {
        let number = |timing: &Map<String, Value>| {
            let median = timing.get(figure)?.get(0)?;
            median
                .as_f64()
                .or_else(|| median.as_str()?.trim().parse().ok())
        };
        let medians: Vec<f64> = timings
            .iter()
            .map(|timing| number(timing).unwrap_or(f64::NAN))
            .collect();
        let extreme = |pick| medians.iter().copied().fold(f64::NAN, pick);
        let figures = [
            median(&medians),
            extreme(f64::min as fn(f64, f64) -> f64),
            extreme(f64::max),
        ];
        merged.insert(figure.into(), figures.map(six_digits).into());
    }
    Ok(merged.into())
}

fn six_digits(number: f64) -> String {
    format!("{number:.5e}")
        .parse()
        .unwrap_or(number)
        .to_string()
        .to_lowercase()
}
