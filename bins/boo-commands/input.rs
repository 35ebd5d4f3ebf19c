//! The flags that say what to read and how, which `list` and `run` share.

use std::path::{Path, PathBuf};

use benchforge::output;
use benchforge_commands::{Dialect, ReadError, Reader, Registry, Source};
use benchforge_harness::drivers::{Census, Interpreter, Loader, Remark, Target, Workload};
use benchforge_report::printable;
use benchforge_timing_args::{Flags, parse_iterations, parse_seconds, parse_switch};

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

    /// A loader that rewrites commands for `target`, and says on stderr what is wrong with a line.
    pub fn loader(&self, target: Target, verbose: bool) -> Loader<'static> {
        let mut registry = Registry::default();
        self.op.iter().for_each(|op| registry.add(op));
        let reader = Reader {
            registry,
            dialect: self.from,
        };
        let timing = Flags {
            time: self.timing.time,
            iter: self.timing.iter,
            min_iter: self.timing.min_iter,
            min_time: self.timing.min_time,
        };
        let interpreter = Interpreter {
            timing,
            target,
            any_solver: self.any_solver,
        };
        let mut loader = Loader::new(reader, interpreter, &|remark| match remark {
            Remark::LeftOut(text) => output::note(printable(&text)),
            Remark::Refused(text) => output::error(printable(&text)),
            Remark::Doubtful(text) => output::warn(printable(&text)),
        });
        loader.reports_every_line = verbose;
        loader
    }

    /// Gathers the distinct problems of all files.
    pub fn workload(&self, loader: &mut Loader) -> Result<Workload, ReadError> {
        let mut workload = Workload::default();
        for source in self.sources() {
            loader.add_to(&mut workload, source?)?;
        }
        Ok(workload)
    }

    /// Opens each file in its turn.
    pub fn sources(&self) -> impl Iterator<Item = Result<Source<'static>, ReadError>> {
        self.files.iter().map(|file| self.open(file))
    }

    fn open(&self, file: &Path) -> Result<Source<'static>, ReadError> {
        if file == "-" {
            Ok(Source::new("<stdin>", benchforge::run::stdin()))
        } else {
            Source::open(file, &self.search_dir)
        }
    }
}

/// Counts by reason the lines that were left out, and returns whether the input was sound.
pub fn conclude(census: &Census, verbose: bool) -> bool {
    if census.left_out() > 0 {
        let hint = if verbose { "" } else { " (-v lists them)" };
        output::note(format_args!("{census}{hint}"));
    } else if census.kept == 0 {
        output::warn("the input is empty");
    }
    census.is_sound()
}
