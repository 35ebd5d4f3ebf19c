//! From the measurements of many jobs to the result file that one process would have written.

use std::io::{self, Write};

use benchforge_commands::case_file::Sweep;
use benchforge_results::{Measurement, Outcome, Results, median};
use benchforge_sweep::Harness;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::harness::Rocsparse;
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
    args: &'a [String],
    sweep: &'a Sweep,
    variant: usize,
    /// The index of each kept X value.
    columns: Vec<usize>,
    /// The measurements of their samples, X value by X value.
    samples: Vec<&'a [Measurement]>,
    /// The latest measurement that knows the date, library and GPU.
    head: Option<&'a Measurement>,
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
            program: self.variants()[variant].command.join(" "),
            args: &self.commands()[command].args,
            sweep,
            variant,
            columns: Vec::new(),
            samples: Vec::new(),
            head: None,
        };
        let ys = sweep.samples() / sweep.x_values().len();
        for (x, value) in sweep.x_values().enumerate() {
            for case in (self.starts[command] + x * ys..).take(ys) {
                let all = results.cases.get(&*self.case_name(case));
                let all = all.map_or(&[][..], |case| &case[..]);
                let own = || all.iter().filter(|it| it.variant == variant);
                let heads = own().filter(|it| Detail::of(it).head.is_some());
                merged.head = heads.chain(merged.head).max_by_key(|it| it.process);
                if own().all(|it| it.failure().is_none()) && rounds(all, variant).next().is_some() {
                    merged.samples.push(all);
                }
            }
            if merged.samples.len() == (merged.kept.len() + 1) * ys {
                merged.kept.push(value);
                merged.columns.push(x);
            } else {
                merged.samples.truncate(merged.kept.len() * ys);
                merged.left_out.push(value);
            }
        }
        Some(merged)
    }

    /// The tables that jobs of a variant printed: commands without a sweep, and `--bench-std`.
    pub fn tables<'a>(
        &self,
        results: &'a Results,
        variant: usize,
    ) -> impl Iterator<Item = String> + use<'a> {
        results
            .cases
            .values()
            .flat_map(move |all| rounds(all, variant))
            .filter_map(|round| Detail::of(round).stdout)
    }
}

/// The measurements that count. A sample that is skipped while warming up gets no other.
fn rounds(all: &[Measurement], variant: usize) -> impl Iterator<Item = &Measurement> {
    let counts = |it: &&Measurement| !it.is_warm_up() || matches!(it.outcome, Outcome::Skipped(_));
    all.iter()
        .filter(move |it| it.variant == variant)
        .filter(counts)
}

impl Merged<'_> {
    /// What it lacks, such as `2 of 9 X values: a.csr, b.csr`, unless it is whole.
    pub fn shortfall(&self) -> Option<String> {
        const NAMED: usize = 5;
        let (lacking, all) = (self.left_out.len(), self.left_out.len() + self.kept.len());
        let names = self.left_out[..lacking.min(NAMED)].join(", ");
        let more = if lacking > NAMED { ", ..." } else { "" };
        (lacking > 0).then(|| format!("{lacking} of {all} X values: {names}{more}"))
    }

    /// Writes the JSON.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let titles = self.sweep.y_titles();
        let head = self.head.and_then(|it| Detail::of(it).head);
        let head: Option<Map<_, _>> = head.and_then(|head| serde_json::from_str(head.get()).ok());
        writeln!(out, "{{")?;
        for (key, value) in head.unwrap_or_default() {
            write_field(out, &key, &value)?;
        }
        let args = self.args.join(" ");
        write_field(out, "cmdline", &format!("{} {args}", self.program))?;
        write_field(out, "xargs", &self.kept)?;
        write_field(out, "yargs", &titles)?;
        write!(out, "\"results\": [")?;
        let mut separator = "";
        for y in 0..titles.len() {
            for (x, samples) in self.columns.iter().zip(self.samples.chunks(titles.len())) {
                let args = self.sweep.sample_args(y * self.sweep.x_values().len() + x);
                let cmdline = format!("{} {} ", self.program, args.join(" "));
                write!(out, "{separator}\n{{ ")?;
                write_field(out, "cmdline", &cmdline)?;
                let timings: Vec<_> = rounds(samples[y], self.variant)
                    .filter_map(|it| Detail::of(it).timing)
                    .collect();
                match timings[..] {
                    [only] => write!(out, "  \"timing\": {only} }}")?,
                    _ => write!(out, "  \"timing\": {} }}", over_rounds(&timings)?)?,
                }
                separator = ",";
            }
        }
        writeln!(out, "]\n}}")
    }
}

fn write_field(out: &mut dyn Write, key: &str, value: &impl serde::Serialize) -> io::Result<()> {
    writeln!(
        out,
        "{}: {},",
        Value::from(key),
        serde_json::to_string(value)?
    )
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
