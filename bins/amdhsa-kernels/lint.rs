//! `amdhsa-kernels lint`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use benchforge::output::counted;
use benchforge::verdict::Format;
use benchforge::{Exit, output};
use benchforge_amdhsa::{Finding, Form, demangle, lint};
use benchforge_report::{Table, printable};

use crate::input::{self, InputFlags};
use crate::rows::{Column, Page, target_name};

/// Find mistakes that the assembler lets through, and exit 3 if there are any
///
/// These are: a kernel defined twice; metadata that disagrees with its descriptor on LDS or
/// scratch, or on VGPRs by enough to change occupancy; a .symbol with no descriptor; and a Tensile
/// custom kernel that is not named after its file.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Assembly, code objects, bundles, libraries, executables, packages, or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  amdhsa-kernels lint CustomKernels
  amdhsa-kernels lint --target gfx908 -I include --defsym ROCM_METADATA_VERSION=5 conv.s";

pub fn run(args: Args) -> Result<Exit> {
    let inventory = input::read(&args.paths, &args.input.quick_options());
    if let Some(saved) = inventory
        .units
        .iter()
        .find(|unit| unit.form == Form::SavedList)
    {
        bail!(
            "{}: a saved list lacks what lint checks, so give the files that it lists",
            saved.path.display()
        );
    }
    ensure!(
        inventory.kernels().next().is_some(),
        "nothing was checked, as no AMD GPU kernel was found{}",
        input::only_cuda(inventory)
    );
    let findings = lint(inventory);
    match inventory
        .kernels()
        .filter(|kernel| kernel.vgprs_allocated.is_none())
        .count()
    {
        0 => {}
        count => output::warn(format_args!(
            "the VGPRs of {} are unchecked; `list` says why",
            counted(count, "kernel")
        )),
    }
    let summary = format!(
        "{} in {}",
        counted(findings.len(), "finding"),
        counted(inventory.kernels().count(), "kernel")
    );
    if args.format == Format::Table {
        // As a compiler prints them, so that editors jump to the line.
        let mut lines = findings.iter().map(ToString::to_string);
        output::print(|out| lines.try_for_each(|line| writeln!(out, "{}", printable(&line))))?;
    }
    let page = Page {
        format: args.format,
        summary,
        inventory,
        is_comment: true,
    };
    let tabled = if args.format == Format::Table {
        &[][..]
    } else {
        &findings
    };
    page.print(&findings, COLUMNS, || table(tabled))?;
    Ok(input::unless_failed(
        inventory,
        if findings.is_empty() {
            Exit::Yes
        } else {
            Exit::No
        },
    ))
}

const COLUMNS: &[Column<Finding>] = &[
    ("file", |it| (&it.file).into()),
    ("line", |it| it.line.into()),
    ("name", |it| (&it.name).into()),
    ("target", |it| target_name(&it.target).into()),
    ("rule", |it| it.rule.as_str().into()),
    ("message", |it| (&it.message).into()),
];

fn table(findings: &[Finding]) -> Table {
    let mut table = Table::new(["rule", "file", "kernel", "target", "finding"]);
    for finding in findings {
        let target = target_name(&finding.target).unwrap_or("?");
        table.row([
            finding.rule.as_str(),
            &finding.place(),
            &demangle(&finding.name),
            target,
            &finding.message,
        ]);
    }
    table
}
