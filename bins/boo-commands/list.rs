//! `boo-commands list`: print the commands of lists and logs.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::ops::ControlFlow;

use benchforge::{Exit, output};
use benchforge_commands::Dialect;
use benchforge_harness::drivers::{Entry, Target};
use benchforge_report::JsonArray;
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
    let Args {
        input,
        unique,
        format,
    } = args;
    let target = input.driver.map_or(Target::AsWritten, Target::Driver);
    let mut notes = Notes::new(verbose);
    let ranked = unique
        .then(|| input.workload(target, &mut notes))
        .transpose()?;
    let mut read = Ok(());
    let write_rows = |write: &mut dyn FnMut(&str, u64) -> io::Result<()>| {
        if let Some(workload) = ranked {
            return (workload.ranked().iter())
                .try_for_each(|(entry, calls)| write(&args.render(entry), *calls));
        }
        let mut written = Ok(());
        let render = |entries: Vec<Entry>| entries.iter().map(|it| args.render(it)).collect();
        read = input.each_line(target, &mut notes, render, |texts: &Vec<String>, calls| {
            written = texts.iter().try_for_each(|text| write(text, calls));
            match written {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        });
        written
    };
    output::print(|out| {
        if *format == Format::Json {
            let mut array = JsonArray::new(out);
            write_rows(&mut |text, calls| {
                array.push_with(|row| write!(row, "{text},\"calls\":{calls}}}"))
            })?;
            return array.finish();
        }
        write_rows(&mut |text, calls| match format {
            Format::Text if *unique || calls != 1 => writeln!(out, "{calls:7} {text}"),
            _ => writeln!(out, "{text}"),
        })
    })?;
    read?;
    Ok(Exit::failed_unless(notes.conclude()))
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
    if entry.command.dialect.is_blas() && !entry.policy.is_timed() && !for_driver {
        line.push_str(" --time 0");
    }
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
