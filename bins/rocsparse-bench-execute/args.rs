//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use benchforge::run::RunFlags;
use benchforge::verdict::Format;
use clap::Parser;
use clap::builder::NonEmptyStringValueParser;

const EXAMPLES: &str = r#"Examples:
  echo '{"cmdlines": ["-f csrmv -d $dev --bench-x -m 1000 100000"]}' > csrmv.json
  rocsparse-bench-execute -w build csrmv.json
  rocsparse-bench-execute -w build --gpus 0,1,2,3 -o night csrmv.json
  rocsparse-bench-execute -w build --slurm 8 --sbatch=--gres=gpu:1 -o night csrmv.json
  rocsparse-bench-execute -w build --baseline old-build csrmv.json"#;

/// Run the commands of JSON case files with rocsparse-bench
///
/// With --out, --gpus, --shard, --slurm, --rounds, --baseline, --chunk or --format, each --bench-x
/// sweep is split into jobs, whose results are merged into the file that one process would have
/// written. A matrix that fails then costs only its own samples.
#[derive(Parser)]
#[command(name = "rocsparse-bench-execute", after_help = EXAMPLES)]
pub struct Args {
    /// Files whose `cmdlines` hold arguments for rocsparse-bench
    #[arg(value_name = "CASE.json", required = true)]
    pub case_files: Vec<PathBuf>,
    /// The folder that holds rocsparse-bench
    #[arg(short, long, value_name = "DIR", default_value = "./")]
    pub workingdir: String,
    /// What $dev stands for [default: 0]
    // `--d` meant this to the original, which has no `--dry-run`.
    #[arg(short, long, alias = "d", value_name = "DEV", allow_negative_numbers = true,
          value_parser = NonEmptyStringValueParser::new())]
    pub device: Option<String>,
    /// Compare with the rocsparse-bench in this folder, and exit 3 on a regression
    #[arg(long, value_name = "OTHER_DIR")]
    pub baseline: Option<String>,
    /// Give each job this many X values [default: 1]
    #[arg(long, value_name = "N")]
    pub chunk: Option<NonZeroUsize>,
    /// How to print the figures or verdicts of a split run [default: table]
    #[arg(long)]
    pub format: Option<Format>,
    #[command(flatten)]
    pub run: RunFlags,
}

impl Args {
    /// Whether sweeps are split into jobs.
    pub fn splits(&self) -> bool {
        let RunFlags {
            out,
            gpus,
            rounds,
            slurm,
            ..
        } = &self.run;
        let for_the_engine =
            out.is_some() || !gpus.is_empty() || rounds.is_some() || slurm.shards.is_some();
        for_the_engine || self.baseline.is_some() || self.chunk.is_some() || self.format.is_some()
    }
}
