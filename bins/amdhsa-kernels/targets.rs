//! `amdhsa-kernels targets`.

use std::io;
use std::path::PathBuf;

use anyhow::Result;
use benchforge::Exit;
use benchforge::output::counted;
use benchforge::verdict::Format;
use benchforge_amdhsa::{TargetSummary, summarize};
use benchforge_report::{Field, Records, Table};

use crate::input::{self, InputFlags};
use crate::rows::{Page, figure, target_name};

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
    page.print(&Summaries(&summaries), || table(&summaries))?;
    Ok(input::unless_failed(inventory, Exit::Yes))
}

const COLUMNS: &[&str] = &[
    "target",
    "kernels",
    "unique_names",
    "code_objects",
    "bytes",
    "with_spills",
    "with_scratch",
];

struct Summaries<'a>(&'a [TargetSummary]);

impl Records for Summaries<'_> {
    fn columns(&self) -> &'static [&'static str] {
        COLUMNS
    }

    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()> {
        self.0.iter().try_for_each(|summary| {
            write(&[
                target_name(&summary.target).into(),
                summary.kernels.into(),
                summary.unique_names.into(),
                summary.code_objects.into(),
                summary.bytes.into(),
                summary.with_spills.into(),
                summary.with_scratch.into(),
            ])
        })
    }
}

fn table(summaries: &[TargetSummary]) -> Table {
    let columns = COLUMNS.iter().map(|column| column.replace('_', " "));
    let mut table = Table::new(columns).align_right(1..=6);
    for summary in summaries {
        table.row([
            figure(summary.target.as_ref()),
            figure(Some(summary.kernels)),
            figure(Some(summary.unique_names)),
            figure(Some(summary.code_objects)),
            summary
                .bytes
                .map_or("-".into(), |bytes| bytes.to_string().into()),
            figure(Some(summary.with_spills)),
            figure(Some(summary.with_scratch)),
        ]);
    }
    table
}
