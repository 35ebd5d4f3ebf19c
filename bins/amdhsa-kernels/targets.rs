//! `amdhsa-kernels targets`.

use std::path::PathBuf;

use anyhow::Result;
use benchforge::Exit;
use benchforge::output::counted;
use benchforge::verdict::Format;
use benchforge_amdhsa::{TargetSummary, summarize};
use benchforge_report::{Field, Table};

use crate::input::{self, InputFlags};
use crate::rows::{Column, Page, target_name};

/// Count kernels and bytes by target
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Assembly, code objects, bundles, libraries, executables, packages, saved JSON lists, or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the counts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  amdhsa-kernels targets librocsparse.so
  amdhsa-kernels targets --format json /opt/rocm/lib";

pub fn run(args: Args) -> Result<Exit> {
    let inventory = input::read(&args.paths, &args.input.quick_options());
    let summaries = summarize(inventory);
    let (kernels, targets) = (
        counted(inventory.kernels().count(), "kernel"),
        counted(summaries.len(), "target"),
    );
    let page = Page {
        format: args.format,
        summary: format!("{kernels} for {targets}"),
        inventory,
        is_comment: false,
    };
    page.print(&summaries, COLUMNS, || table(&summaries))?;
    Ok(input::unless_failed(inventory, Exit::Yes))
}

const COLUMNS: &[Column<TargetSummary>] = &[
    ("target", |it| target_name(&it.target).into()),
    ("kernels", |it| it.kernels.into()),
    ("unique_names", |it| it.unique_names.into()),
    ("code_objects", |it| it.code_objects.into()),
    ("bytes", |it| it.bytes.into()),
    ("with_spills", |it| it.with_spills.into()),
    ("with_scratch", |it| it.with_scratch.into()),
];

fn table(summaries: &[TargetSummary]) -> Table {
    let columns = COLUMNS.iter().map(|(name, _)| name.replace('_', " "));
    let mut table = Table::new(columns).align_right(1..=6);
    for summary in summaries {
        table.row(COLUMNS.iter().map(|(name, field)| match field(summary) {
            Field::Text(target) => target,
            Field::Integer(count) => count.to_string().into(),
            _ => if *name == "bytes" { "-" } else { "?" }.into(),
        }));
    }
    table
}
