//! `explain`: the parts of kernel names.

use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result};
use benchforge::{Exit, output};
use benchforge_ukernel::{IsaTable, Kernel};
use clap::ValueEnum;

const EXAMPLES: &str = "\
Examples:
  generate-ukernel-benchmark explain xnn_f32_rdsum_ukernel_7p7x__avx512f_c64
  generate-ukernel-benchmark explain --isa-table 2024 --format json < names.txt";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Kernel names [default: those on stdin]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// A built-in ISA table or a JSON file
    #[arg(long, value_name = "2024|2026|FILE", default_value = "2026")]
    isa_table: PathBuf,
    /// How to print
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Table,
    Json,
}

pub fn run(args: &Args) -> Result<Exit> {
    let table = IsaTable::load(&args.isa_table)?;
    let mut stdin = Vec::new();
    if args.names.is_empty() {
        io::stdin()
            .read_to_end(&mut stdin)
            .context("cannot read stdin")?;
    }
    let stdin = encoding_rs::UTF_8.decode(&stdin).0;
    let listed = (1..).zip(stdin.lines()).flat_map(|(number, line)| {
        let before_comment = line.split('#').next().unwrap_or_default();
        before_comment
            .split_whitespace()
            .map(move |name| (Some(number), name))
    });
    let names = args
        .names
        .iter()
        .map(|name| (None, name.as_str()))
        .chain(listed);

    let mut exit = Exit::Yes;
    let kernels = names.filter_map(|(line, name): (Option<usize>, _)| {
        let refuse = |error| {
            match line {
                Some(line) => output::error(format_args!("stdin:{line}: {error}")),
                None => output::error(error),
            }
            exit = Exit::Failed;
        };
        Kernel::parse(name, &table).map_err(refuse).ok()
    });
    match args.format {
        Format::Json => output::print_json(kernels)?,
        Format::Table => output::print(|out| {
            kernels
                .into_iter()
                .try_for_each(|kernel| write!(out, "{kernel}"))
        })?,
    }
    Ok(exit)
}
