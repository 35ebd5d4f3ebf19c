//! Programs built on Google Benchmark, from version 1.7 on.

mod filter;
mod list;
pub mod saved;
mod tool;

pub(crate) use tool::TOOL;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use benchforge_exec::{self as exec, Command, Runner};
use benchforge_results::Variant;
use benchforge_sweep::{Harness, Job, Reading, explain_failure};
use indexmap::IndexMap;

use crate::saved::CaseNames;

/// Long enough for the clock, and short because more processes beat longer ones.
pub const DEFAULT_MIN_TIME: Duration = Duration::from_millis(10);
/// Enough to hide a program's start-up, while a crash or a kill costs little.
const CASES_PER_JOB: usize = 64;
/// A job's filter is one argument, and `std::regex` takes stack for each of its letters.
const NAME_BYTES_PER_JOB: usize = 16 << 10;
/// Every flag is also read from the environment, and these two leave nothing to measure.
const UNWANTED_VARIABLES: [&str; 2] = ["BENCHMARK_DRY_RUN", "BENCHMARK_LIST_TESTS"];
/// How the last line begins of the context that the library prints on stderr before it measures.
const CONTEXT_ENDINGS: [&str; 2] = ["Load Average: ", "***WARNING*** "];

/// What applies to every variant.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// A `--benchmark_filter`, in place of any in the commands.
    pub filter: Option<String>,
    /// How long each case runs in one process, in place of the commands' own or the default.
    pub min_time: Option<Duration>,
    /// How long listing the cases may take.
    pub timeout: Option<Duration>,
}

/// Why a program's cases are unknown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It could not be started.
    #[error(transparent)]
    Exec(#[from] exec::Error),
    /// It failed when asked for its list.
    #[error("`{variant}` cannot list its benchmarks: {cause}")]
    List {
        /// The variant's name.
        variant: String,
        /// How it ended.
        cause: String,
    },
    /// No variant listed anything.
    #[error("no benchmark is listed: the filter matches none")]
    Empty,
}

/// The cases of all variants, in the order in which they were first listed.
#[derive(Debug)]
pub struct GoogleBenchmark {
    variants: Vec<Variant>,
    /// For each variant, the minimum time as its version spells it, unless its command has one.
    min_time_flags: Vec<Option<String>>,
    cases: IndexMap<String, Case>,
}

#[derive(Debug)]
struct Case {
    /// The name in the program, which other cases may share.
    registered: String,
    in_variant: Vec<bool>,
}

impl GoogleBenchmark {
    /// Asks each variant for its cases.
    pub fn list(
        variants: Vec<Variant>,
        settings: &Settings,
        runner: &mut Runner,
    ) -> Result<Self, Error> {
        let mut cases: IndexMap<String, Case> = IndexMap::new();
        let mut min_time_flags = Vec::new();
        for (index, variant) in variants.iter().enumerate() {
            let (listed, min_time_flag) = list::list(variant, settings, runner)?;
            min_time_flags.push(min_time_flag);
            let mut names = CaseNames::default();
            for registered in &listed {
                let new = || Case {
                    registered: registered.clone(),
                    in_variant: vec![false; variants.len()],
                };
                cases
                    .entry(names.next(registered).into())
                    .or_insert_with(new)
                    .in_variant[index] = true;
            }
        }
        if cases.is_empty() {
            return Err(Error::Empty);
        }
        Ok(Self {
            variants,
            min_time_flags,
            cases,
        })
    }
}

fn output_file(job: &Job) -> io::Result<PathBuf> {
    Ok(job.scratch()?.join("benchmarks.json"))
}

impl Harness for GoogleBenchmark {
    fn name(&self) -> &str {
        "google-benchmark"
    }

    fn variants(&self) -> &[Variant] {
        &self.variants
    }

    fn case_count(&self) -> usize {
        self.cases.len()
    }

    fn case_name(&self, case: usize) -> Cow<'_, str> {
        self.cases.get_index(case).expect("a listed case").0.into()
    }

    fn explain(&self, process: &exec::Outcome) -> String {
        let stderr = process.stderr.text();
        let last = stderr.trim_end().lines().next_back().unwrap_or_default();
        if CONTEXT_ENDINGS.iter().any(|start| last.starts_with(start)) {
            return explain_failure(&exec::Outcome {
                status: process.status,
                ..Default::default()
            });
        }
        explain_failure(process)
    }

    fn define(&self, include: &mut dyn FnMut(&[u8])) {
        self.min_time_flags
            .iter()
            .flatten()
            .for_each(|flag| include(flag.as_bytes()));
    }

    fn has_case(&self, case: usize, variant: usize) -> bool {
        self.cases[case].in_variant[variant]
    }

    fn job_len(&self, cases: &[usize]) -> usize {
        let mut bytes = 0;
        let fits = |&&case: &&usize| {
            bytes += self.cases[case].registered.len();
            bytes <= NAME_BYTES_PER_JOB
        };
        cases.iter().take(CASES_PER_JOB).take_while(fits).count()
    }

    fn command(&self, job: &Job) -> io::Result<Command> {
        let names = job
            .cases
            .iter()
            .map(|&case| self.cases[case].registered.as_str());
        let mut command = Command::new(&self.variants[job.variant].command);
        command
            .argv
            .extend(self.min_time_flags[job.variant].iter().map(Into::into));
        command
            .arg(format!(
                "--benchmark_filter={}",
                filter::exactly(names.collect())
            ))
            .arg(format!("--benchmark_out={}", output_file(job)?.display()))
            .arg("--benchmark_out_format=json");
        command
            .env
            .extend(UNWANTED_VARIABLES.map(|name| (name.into(), None)));
        Ok(command)
    }

    fn read(&self, job: &Job, process: &exec::Outcome) -> Vec<Option<Reading>> {
        let outcomes = || {
            let path = output_file(job).ok()?;
            let mut json = fs::read(&path).ok()?;
            if !process.status.is_success() {
                // The file is flushed after each case, so this keeps those before a crash or hang.
                // It spoils a whole file, whose process failed for a cause that is yet to be found.
                json.extend(b"]}");
            }
            let parsed = saved::read(&path, &String::from_utf8_lossy(&json));
            parsed.inspect_err(|error| tracing::info!("{error}")).ok()
        };
        let mut outcomes: HashMap<_, _> = outcomes()
            .into_iter()
            .flat_map(|parsed| parsed.cases)
            .collect();
        job.cases
            .iter()
            .map(|&case| outcomes.remove(&*self.case_name(case)).map(Reading::from))
            .collect()
    }
}
