//! The flags that say what to read and how, which `list` and `run` share.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use benchforge_commands::{Dialect, Line, Memo, ReadError, Reader, Registry, Source};
use benchforge_harness::drivers::{Entry, Interpreter, Target, Workload};
use benchforge_timing_args::{Flags, parse_iterations, parse_seconds, parse_switch};

use crate::notes::Notes;

/// Once the remembered lines are this long together, they are forgotten.
const MEMO_BYTES: usize = 4 << 20;

#[derive(clap::Args)]
pub struct Input {
    /// Lists, logs of MIOpen, rocBLAS and hipBLASLt, or `uniq -c` output; - is stdin
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The dialect of every line but the BLAS clients' [default: miopen where a line names MIOpenDriver, else boo]
    #[arg(long, value_name = "boo|miopen", value_parser = parse_bare_dialect)]
    from: Option<Dialect>,
    /// Rewrite the commands for this driver
    #[arg(long = "for", value_name = "boo|miopen|rocblas|hipblaslt")]
    pub driver: Option<Dialect>,
    /// Drop the solver that a convolution forces with -S, or a GEMM with --solution_index
    #[arg(long)]
    any_solver: bool,
    /// Also keep lines with this op
    #[arg(long, value_name = "WORD")]
    op: Vec<String>,
    /// Also look for a relative FILE in this folder
    #[arg(long, value_name = "DIR")]
    search_dir: Vec<PathBuf>,
    #[command(flatten)]
    timing: Timing,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Timing flags, appended to every line")]
struct Timing {
    /// 0 runs untimed [default: 1]
    #[arg(short, long, aliases = ["t", "ti", "tim"], value_name = "0|1")]
    #[arg(value_parser = parse_switch, allow_negative_numbers = true)]
    time: Option<u32>,
    /// Run exactly N iterations, whatever --min-iter and --min-time say
    #[arg(short, long, alias = "i", value_name = "N")]
    #[arg(value_parser = parse_iterations, allow_negative_numbers = true)]
    iter: Option<u32>,
    /// Run at least N iterations [default: 100]
    #[arg(long, value_name = "N", value_parser = parse_iterations, allow_negative_numbers = true)]
    min_iter: Option<u32>,
    /// Run enough iterations to fill this GPU time, up to 100,000 of them [default: 3]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, allow_negative_numbers = true)]
    min_time: Option<f64>,
}

fn parse_bare_dialect(text: &str) -> Result<Dialect, &'static str> {
    let dialect = text.parse().ok().filter(|it: &Dialect| !it.is_blas());
    dialect.ok_or("give boo or miopen; a BLAS command is known by its client's name")
}

impl Input {
    pub fn reads_stdin(&self) -> bool {
        self.files.iter().any(|file| file == "-")
    }

    /// Gathers the distinct problems of all files, rewritten for `target`.
    pub fn workload(&self, target: Target, notes: &mut Notes) -> Result<Workload, ReadError> {
        let mut workload = Workload::default();
        if notes.lists_every_line() {
            self.each_line(
                target,
                notes,
                |entries| entries,
                |entries, calls| {
                    entries
                        .iter()
                        .for_each(|entry| workload.add(entry.clone(), calls));
                    ControlFlow::Continue(())
                },
            )?;
            return Ok(workload);
        }
        let (reader, mut interpreter) = (self.reader(), self.interpreter(target));
        for file in &self.files {
            let source = self.open(file)?;
            let path = source.path().to_owned();
            reader.tally(source, |line| {
                let entries = notes.interpret(&mut interpreter, &path, &line);
                notes.count(&line, entries.is_some());
                entries
                    .into_iter()
                    .flatten()
                    .for_each(|entry| workload.add(entry, line.calls));
            })?;
        }
        Ok(workload)
    }

    /// Visits each command with its calls, in order. `prepare` works on a repeated line once.
    pub fn each_line<T>(
        &self,
        target: Target,
        notes: &mut Notes,
        prepare: impl Fn(Vec<Entry>) -> T,
        mut visit: impl FnMut(&T, u64) -> ControlFlow<()>,
    ) -> Result<(), ReadError> {
        let (reader, mut interpreter) = (self.reader(), self.interpreter(target));
        let mut flow = ControlFlow::Continue(());
        for file in &self.files {
            let source = self.open(file)?;
            let path = source.path().to_owned();
            let mut memo = Memo::default();
            reader.each_line(source, |line: Line| {
                if memo.bytes() > MEMO_BYTES {
                    memo = Memo::default();
                }
                let mut is_new = false;
                let prepared = memo.get_or_insert_with(&line, || {
                    is_new = true;
                    notes
                        .interpret(&mut interpreter, &path, &line)
                        .map(&prepare)
                });
                notes.count(&line, prepared.is_some());
                match prepared {
                    Some(prepared) => flow = visit(prepared, line.calls),
                    None if !is_new && notes.lists_every_line() => {
                        notes.interpret(&mut interpreter, &path, &line);
                    }
                    None => {}
                }
                flow
            })?;
            if flow.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn reader(&self) -> Reader {
        let mut registry = Registry::default();
        self.op.iter().for_each(|op| registry.add(op));
        Reader {
            registry,
            dialect: self.from,
        }
    }

    fn interpreter(&self, target: Target) -> Interpreter {
        let timing = Flags {
            time: self.timing.time,
            iter: self.timing.iter,
            min_iter: self.timing.min_iter,
            min_time: self.timing.min_time,
        };
        Interpreter {
            timing,
            target,
            any_solver: self.any_solver,
        }
    }

    fn open(&self, file: &Path) -> Result<Source<'static>, ReadError> {
        if file == "-" {
            Ok(Source::new("<stdin>", benchforge::run::stdin()))
        } else {
            Source::open(file, &self.search_dir)
        }
    }
}
