//! `boo-commands list`: print the commands of lists and logs.

use std::io::{self, Write};
use std::ops::ControlFlow;

use benchforge::{Exit, output};
use benchforge_harness::drivers::{Entry, Target};
use benchforge_report::JsonArray;

use crate::input::{self, Input};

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
    let mut loader = input.loader(target, verbose);
    let ranked = unique.then(|| input.workload(&mut loader)).transpose()?;
    let mut read = Ok(());
    let write_rows = |write: &mut dyn FnMut(&str, u64) -> io::Result<()>| {
        if let Some(workload) = ranked {
            return (workload.ranked().iter())
                .try_for_each(|(entry, calls)| write(&args.render(entry), *calls));
        }
        let mut written = Ok(());
        let render = |entries: Vec<Entry>| entries.iter().map(|it| args.render(it)).collect();
        for source in input.sources() {
            let visit = |texts: &Vec<String>, calls| {
                written = texts.iter().try_for_each(|text| write(text, calls));
                match written {
                    Ok(()) => ControlFlow::Continue(()),
                    Err(_) => ControlFlow::Break(()),
                }
            };
            read = source.and_then(|source| loader.each_line(source, render, visit));
            if read.is_err() || written.is_err() {
                break;
            }
        }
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
    Ok(Exit::failed_unless(input::conclude(
        &loader.census,
        verbose,
    )))
}

impl Args {
    /// All of a row but its calls. In JSON, that is the object without its closing brace.
    fn render(&self, entry: &Entry) -> String {
        if self.format != Format::Json {
            return entry.line(self.input.driver.is_some());
        }
        let mut json = serde_json::to_string(entry).expect("a row holds only text and numbers");
        json.pop();
        json
    }
}
