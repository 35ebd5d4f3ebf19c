//! The flags for a cluster.

use benchforge_sweep::slurm::check_sbatch;

/// The flags that send a run to a cluster.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct SlurmFlags {
    /// Run N shards as one Slurm job array, and wait for them
    #[arg(long = "slurm", value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub shards: Option<u16>,
    /// Options for sbatch, split as a shell would, such as '--gres=gpu:1 -t 30'
    #[arg(long, value_name = "OPTIONS", requires = "shards", allow_hyphen_values = true, value_parser = sbatch_options)]
    pub(super) sbatch: Vec<Vec<String>>,
    /// Return once the array is submitted; --resume collects its results
    #[arg(long, requires = "shards")]
    pub(super) no_wait: bool,
}

fn sbatch_options(text: &str) -> Result<Vec<String>, String> {
    let words = shlex::split(text).ok_or("a quote is not closed")?;
    check_sbatch(&words).map_err(|error| error.to_string())?;
    Ok(words)
}
