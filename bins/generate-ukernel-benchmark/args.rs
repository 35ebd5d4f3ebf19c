//! The command line.

use std::path::PathBuf;

use clap::{ArgGroup, Parser};

use crate::explain;

const EXAMPLES: &str = "\
Examples:
  generate-ukernel-benchmark -s test/f32-rsum.yaml -b bench/f32-rsum.cc
  generate-ukernel-benchmark -s kernels.yaml --template bench.cc.tera --isa-table isa.json
  generate-ukernel-benchmark --manifest ukernels.yaml --check
  generate-ukernel-benchmark explain xnn_f32_gemm_minmax_ukernel_4x8__neonfma_lane_ld64";

/// Generate C++ benchmarks from YAML specs of micro-kernels
#[derive(Parser)]
#[command(
    name = "generate-ukernel-benchmark",
    after_help = EXAMPLES,
    subcommand_negates_reqs = true
)]
pub struct Args {
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
    #[command(flatten)]
    pub generation: Generation,
}

#[derive(clap::Args, Default, PartialEq, Eq)]
#[command(
    group = ArgGroup::new("task").required(true),
    group = ArgGroup::new("outputs").args(["output_bench", "manifest"]),
)]
pub struct Generation {
    /// The YAML list of kernels
    #[arg(short, long, value_name = "FILE", group = "task")]
    pub spec: Option<PathBuf>,
    /// The file to write, if its content would change [default: stdout]
    #[arg(short = 'b', long, value_name = "FILE", conflicts_with_all = NOT_ONE_SPEC)]
    pub output_bench: Option<PathBuf>,
    /// A built-in template or a Tera file [default: by the kernels' family]
    #[arg(long, value_name = "reduce|gemm|FILE", conflicts_with_all = NOT_ONE_SPEC)]
    pub template: Option<PathBuf>,
    /// A built-in ISA table or a JSON file [default: 2024 for reduce kernels, else 2026]
    #[arg(long, value_name = "2024|2026|FILE", conflicts_with_all = NOT_ONE_SPEC)]
    pub isa_table: Option<PathBuf>,
    /// Generate a whole tree from a YAML list of `spec`, `output`, `template` and `isa-table`
    #[arg(long, value_name = "FILE", group = "task")]
    pub manifest: Option<PathBuf>,
    /// Write nothing; show how stale files differ, and exit 3 if there are any
    #[arg(long, requires = "outputs")]
    pub check: bool,
    /// Print a built-in template, as a start for your own
    #[arg(long, value_name = "NAME", group = "task", value_parser = ["reduce", "gemm"])]
    pub print_template: Option<String>,
    /// Print a built-in ISA table, as a start for your own
    #[arg(long, value_name = "NAME", group = "task", value_parser = ["2024", "2026"])]
    pub print_isa_table: Option<String>,
}

const NOT_ONE_SPEC: [&str; 3] = ["manifest", "print_template", "print_isa_table"];

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Show the parts of kernel names, with their guards
    Explain(explain::Args),
}
