//! The RUN FLAGS, defined once.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use benchforge_results::Shard;

use super::SlurmFlags;

/// How, where and how often things are run.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Run flags", about = None, long_about = None)]
pub struct RunFlags {
    /// Keep the journal and the logs of failed jobs in this folder
    #[arg(short, long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Continue the run in --out, repeating nothing, or give its open cases more rounds
    #[arg(long, requires = "out")]
    pub resume: bool,
    /// With --resume, measure the failed cases afresh
    #[arg(long, requires = "resume")]
    pub retry_failed: bool,
    /// End a job after this long, and count it as failed
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Try a failed case this many more times
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub retries: u32,
    /// Go on after a failure
    #[arg(long)]
    pub keep_going: bool,
    /// Print the commands of the first round, and run none
    #[arg(long)]
    pub dry_run: bool,
    /// Measure every case this many times, instead of until it is decided
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub rounds: Option<u32>,
    /// The smallest change that matters
    #[arg(long, value_name = "CHANGE", default_value = "5%", value_parser = crate::verdict::parse_threshold)]
    pub threshold: f64,
    /// The cases that the gate treats differently.
    #[command(flatten)]
    pub exceptions: crate::verdict::ExceptionFlags,
    /// The seed of the random order of variants
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Run one job at a time on each of these GPUs, such as 0,1,2,3
    #[arg(long, value_name = "LIST", value_delimiter = ',', action = clap::ArgAction::Set)]
    pub gpus: Vec<String>,
    /// Pin each job to these cores, such as 2 or 4-7,12
    #[arg(long, value_name = "CORES", value_delimiter = ',', action = clap::ArgAction::Set, value_parser = cores)]
    pub pin: Vec<RangeInclusive<u16>>,
    /// Run only part I of N, counted from 1, into the shared folder --out
    #[arg(long, value_name = "I/N", requires = "out")]
    pub shard: Option<Shard>,
    /// The flags for a cluster.
    #[command(flatten)]
    pub slurm: SlurmFlags,
    /// The machine on which to measure, in a binary that has `--via`.
    #[arg(skip)]
    pub remote: Option<benchforge_exec::Remote>,
}

fn cores(text: &str) -> Result<RangeInclusive<u16>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected cores such as 2 or 4-7,12"),
    }
}

/// Reads a positive number of seconds.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero())
        .ok_or("expected a positive number of seconds")
}
