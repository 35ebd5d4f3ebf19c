//! `amdhsa-kernels list`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use benchforge::output::counted;
use benchforge::verdict::Format;
use benchforge::{Exit, output};
use benchforge_amdhsa::{Limit, List, Listed, Regex, Selection, SortKey};
use benchforge_report::{Field, Table, printable};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::input::{self, InputFlags, LaunchFlags};
use crate::rows::{self, Column, Page, figure, target_name};

/// List every kernel's registers, LDS, scratch, spills and occupancy
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Assembly, code objects, bundles, libraries, executables, packages, saved JSON lists, or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Keep kernels in whose name, stored or demangled, this is found
    #[arg(long, value_name = "REGEX")]
    name: Option<Regex>,
    /// Keep kernels that spill VGPRs or SGPRs
    #[arg(long)]
    spills: bool,
    /// Keep kernels that use scratch; with --spills, those that do either
    #[arg(long)]
    scratch: bool,
    /// Sort by these keys: text from A, figures from the worst [default: as in the files]
    #[arg(long, value_name = "KEY", value_delimiter = ',', value_parser = sort_keys())]
    sort: Vec<SortKey>,
    /// Add the demangled name to JSON, and use it in CSV
    #[arg(long, overrides_with = "no_demangle")]
    demangle: bool,
    /// Show stored names in tables
    #[arg(long)]
    no_demangle: bool,
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  amdhsa-kernels list kernel.s
  amdhsa-kernels list --target gfx90a --spills --sort spills librocsparse.so
  amdhsa-kernels list --name gemm --workgroup-size 256 --dynamic-lds 16384 build
  amdhsa-kernels list --format json libkernels.so > baseline.json";

/// The names that JSON has for LDS and scratch work too.
fn sort_keys() -> impl TypedValueParser<Value = SortKey> {
    let aliases = ["lds_bytes", "scratch_bytes"].map(|it| PossibleValue::new(it).hide(true));
    PossibleValuesParser::new(SortKey::NAMES.iter().map(PossibleValue::new).chain(aliases))
        .try_map(|name| name.trim_end_matches("_bytes").parse::<SortKey>())
}

pub fn run(args: Args) -> Result<Exit> {
    let inventory = input::read(&args.paths, &args.input.options(args.launch));
    for unit in inventory
        .units
        .iter()
        .filter(|unit| !unit.orphans.is_empty())
    {
        let (file, symbols) = (unit.path.display(), unit.orphans.join(", "));
        output::warn(printable(&format!(
            "{file}: the metadata names no descriptor with {symbols}"
        )));
    }
    let is_table = matches!(args.format, Format::Table | Format::Markdown);
    let selection = Selection {
        name: args.name,
        spills: args.spills,
        scratch: args.scratch,
        sort: args.sort,
        demangle: args.demangle || (is_table && !args.no_demangle),
    };
    let list = List::new(inventory, &selection);
    if list.unknown_spills > 0 {
        let kernels = counted(list.unknown_spills, "kernel");
        output::note(format_args!(
            "left out, as their spills are unknown: {kernels}"
        ));
    }
    let page = Page {
        format: args.format,
        summary: if is_table {
            summary(&list)
        } else {
            String::new()
        },
        inventory,
        is_comment: false,
    };
    page.print(&list.rows, COLUMNS, || table(&list.rows))?;
    Ok(input::unless_failed(inventory, Exit::Yes))
}

const COLUMNS: &[Column<Listed>] = &[
    ("file", |it| (*it.kernel.file).into()),
    ("name", |it| it.name().into()),
    ("target", |it| target_name(&it.kernel.target).into()),
    ("vgprs", |it| it.kernel.vgprs.into()),
    ("vgprs_allocated", |it| it.kernel.vgprs_allocated.into()),
    ("agprs", |it| it.kernel.agprs.into()),
    ("sgprs", |it| it.kernel.sgprs.into()),
    ("lds_bytes", |it| it.kernel.lds_bytes.into()),
    ("scratch_bytes", |it| it.kernel.scratch_bytes.into()),
    ("vgpr_spills", |it| it.kernel.vgpr_spills.into()),
    ("sgpr_spills", |it| it.kernel.sgpr_spills.into()),
    ("occupancy", |it| it.kernel.occupancy.into()),
    ("limited_by", |it| {
        it.kernel.limited_by.map(Limit::as_str).into()
    }),
    ("model", |it| it.kernel.model.as_deref().into()),
    ("workgroup_size", |it| it.kernel.workgroup_size.into()),
    ("dynamic_stack", |it| it.kernel.dynamic_stack.into()),
    ("unknown", |it| {
        let reasons = it.kernel.unknown.iter();
        let reasons = reasons.map(|(key, reason)| format!("{key}: {reason}"));
        Vec::from_iter(reasons).join("; ").into()
    }),
    ("code_bytes", |it| it.kernel.code_bytes.into()),
    ("code_hash", |it| text(&it.kernel.code_hash)),
    ("config", |it| text(&it.kernel.triton)),
];

fn text(value: &Option<impl ToString>) -> Field<'_> {
    value.as_ref().map(ToString::to_string).into()
}

/// Names come last, since C++ ones run to hundreds of characters.
fn table(listed: &[Listed]) -> Table {
    let columns = [
        "target",
        "vgprs",
        "allocated",
        "agprs",
        "sgprs",
        "lds",
        "scratch",
        "spills v/s",
        "occupancy",
        "limited by",
        "kernel",
        "file",
    ];
    let has_many_files = rows::has_many_files(listed.iter().map(|row| row.kernel));
    let shown = columns.len() - usize::from(!has_many_files);
    let mut table = Table::new(&columns[..shown]).align_right(1..=8);
    for row in listed {
        let kernel = row.kernel;
        let cells = [
            target_name(&kernel.target).unwrap_or("?").into(),
            figure(kernel.vgprs),
            figure(kernel.vgprs_allocated),
            figure(kernel.agprs),
            figure(kernel.sgprs),
            figure(kernel.lds_bytes),
            figure(kernel.scratch_bytes) + if kernel.dynamic_stack { "+" } else { "" },
            figure(kernel.vgpr_spills) + "/" + figure(kernel.sgpr_spills),
            figure(kernel.occupancy),
            kernel.limited_by.map_or("?", Limit::as_str).into(),
            match &kernel.triton {
                Some(config) => format!("{} [{config}]", row.name()).into(),
                None => row.name().into(),
            },
            (*kernel.file).into(),
        ];
        let style = if kernel.spills() {
            rows::colored(AnsiColor::Yellow)
        } else {
            Style::new()
        };
        table.styled_row(style, &cells[..shown]);
    }
    table
}

const NOT_IN_TABLE: [&str; 4] = ["workgroup_size", "wave_size", "code_bytes", "code_hash"];

/// The count, the model, and why each `?` is there.
fn summary(list: &List) -> String {
    let mut lines = vec![counted(list.rows.len(), "kernel")];
    for model in BTreeSet::from_iter(list.kernels().filter_map(|it| it.model.as_deref())) {
        lines.push(format!("Occupancy is in waves a SIMD (model: {model})"));
    }
    for (reason, keys) in list.unknown() {
        let keys = Vec::from_iter(keys.into_iter().filter(|key| !NOT_IN_TABLE.contains(key)));
        if !keys.is_empty() {
            lines.push(format!("Unknown {}: {reason}", keys.join(", ")));
        }
    }
    if list.kernels().any(|kernel| kernel.dynamic_stack) {
        lines.push("A + after scratch marks a stack that grows at run time".to_owned());
    }
    if let count @ 1.. = list.disagreements() {
        let kernels = counted(count, "kernel");
        lines.push(format!(
            "The metadata of {kernels} disagrees with the descriptor: see lint"
        ));
    }
    lines.join("\n")
}
