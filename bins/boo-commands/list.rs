//! `boo-commands list`: print the commands of lists and logs.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::ops::ControlFlow;

use benchforge::{Exit, output};
use benchforge_commands::Dialect;
use benchforge_harness::drivers::{Entry, Target};
use benchforge_timing_args::Policy;
use serde::Serialize;

use crate::input::Input;
use crate::notes::Notes;

/// Print the commands in lists and logs, or each distinct problem with its calls
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  boo-commands list --unique train.log
  boo-commands list --unique --for boo --format bare train.log > commands.txt
  boo-commands list --from miopen --format json shapes.txt")]
pub struct Args {
    /// Print one row for each problem, with its calls, most-called first
    #[arg(short, long)]
    unique: bool,
    /// How to print the rows
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// Commands after their calls, as `uniq -c` writes and this tool reads
    #[default]
    Text,
    /// Commands alone, as BOO's --commands-file or a shell takes them
    Bare,
    /// An array of objects, with timing, FLOPs and bytes
    Json,
}

pub fn run(args: &Args, verbose: bool) -> anyhow::Result<Exit> {
    let Args { input, unique, .. } = args;
    let target = input.driver.map_or(Target::AsWritten, Target::Driver);
    let mut notes = Notes::new(verbose);
    let ranked = if *unique {
        input.workload(target, &mut notes)?.ranked()
    } else {
        Vec::new()
    };
    let mut read = Ok(());
    output::print(|out| {
        let mut rows = Rows {
            out,
            args,
            is_empty: true,
        };
        if *unique {
            ranked
                .iter()
                .try_for_each(|(entry, calls)| rows.write(&args.render(entry), *calls))?;
        } else {
            let mut written = Ok(());
            let render =
                |entries: Vec<Entry>| entries.iter().map(|entry| args.render(entry)).collect();
            read = input.each_line(target, &mut notes, render, |texts: &Vec<String>, calls| {
                written = texts.iter().try_for_each(|text| rows.write(text, calls));
                if written.is_ok() {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            written?;
        }
        rows.finish()
    })?;
    read?;
    Ok(if notes.conclude() {
        Exit::Yes
    } else {
        Exit::Failed
    })
}

#[derive(Serialize)]
struct JsonRow<'a> {
    args: Vec<&'a str>,
    dialect: Dialect,
    time: u32,
    min_iter: u32,
    min_time: f64,
    flops: Option<u64>,
    bytes: Option<u64>,
}

impl Args {
    /// All of a row but its calls. In JSON, that is the object without its closing brace.
    fn render(&self, entry: &Entry) -> String {
        if self.format != Format::Json {
            return command_line(entry, self.input.driver.is_some());
        }
        let (
            Policy {
                time,
                min_iter,
                min_time,
            },
            cost,
        ) = (entry.policy, entry.problem.cost());
        let row = JsonRow {
            args: entry
                .command
                .words()
                .chain(entry.reporting.iter().map(String::as_str))
                .collect(),
            dialect: entry.command.dialect,
            time,
            min_iter,
            min_time,
            flops: cost.map(|cost| cost.flops),
            bytes: cost.map(|cost| cost.bytes),
        };
        let mut json = serde_json::to_string(&row).expect("a row holds only text and numbers");
        json.pop();
        json
    }
}

/// A line that reads back as `entry`. No driver takes `--min-iter` and `--min-time`.
fn command_line(entry: &Entry, for_driver: bool) -> String {
    let program = if entry.command.dialect == Dialect::Miopen {
        "MIOpenDriver "
    } else {
        ""
    };
    let Policy {
        min_iter, min_time, ..
    } = entry.policy;
    let exact = (min_time == 0.0).then_some(min_iter);
    let mut line = format!("{program}{}", entry.invocation(exact));
    let default = Policy::default();
    if exact.is_none() && !for_driver {
        if min_iter != default.min_iter {
            let _ = write!(line, " --min-iter {min_iter}");
        }
        if min_time != default.min_time {
            let _ = write!(line, " --min-time {min_time}");
        }
    }
    line
}

struct Rows<'a> {
    out: &'a mut dyn Write,
    args: &'a Args,
    is_empty: bool,
}

impl Rows<'_> {
    fn write(&mut self, text: &str, calls: u64) -> io::Result<()> {
        let opening = if std::mem::take(&mut self.is_empty) {
            '['
        } else {
            ','
        };
        match self.args.format {
            Format::Json => write!(self.out, "{opening}\n{text},\"calls\":{calls}}}"),
            Format::Text if self.args.unique || calls != 1 => {
                writeln!(self.out, "{calls:7} {text}")
            }
            Format::Text | Format::Bare => writeln!(self.out, "{text}"),
        }
    }

    fn finish(self) -> io::Result<()> {
        match self.args.format {
            Format::Json => self
                .out
                .write_all(if self.is_empty { b"[]\n" } else { b"\n]\n" }),
            Format::Text | Format::Bare => Ok(()),
        }
    }
}
