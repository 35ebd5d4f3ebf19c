//! `amdhsa-kernels list`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use benchforge::output::counted;
use benchforge::verdict::Format;
use benchforge::{Exit, output};
use benchforge_amdhsa::{Kernel, Limit, demangle};
use benchforge_report::{Field, Table, printable};
use rayon::prelude::*;
use regex::Regex;
use serde::Serialize;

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
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    sort: Vec<Key>,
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Key {
    Name,
    Target,
    File,
    Vgprs,
    Agprs,
    Sgprs,
    #[value(alias = "lds_bytes")]
    Lds,
    #[value(alias = "scratch_bytes")]
    Scratch,
    Spills,
    Occupancy,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    kernel: &'static Kernel,
    #[serde(skip_serializing_if = "Option::is_none")]
    demangled: Option<Arc<str>>,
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
    let is_wanted = |kernel: &&Kernel| {
        !(args.spills || args.scratch)
            || (args.spills && kernel.spills())
            || (args.scratch && kernel.uses_scratch())
    };
    let mut kernels: Vec<_> = inventory.kernels().filter(is_wanted).collect();
    if args.spills {
        let unsure = |kernel: &&Kernel| {
            !is_wanted(kernel) && kernel.vgpr_spills.and(kernel.sgpr_spills).is_none()
        };
        match inventory.kernels().filter(unsure).count() {
            0 => {}
            count => output::note(format_args!(
                "left out, as their spills are unknown: {}",
                counted(count, "kernel")
            )),
        }
    }

    let is_table = matches!(args.format, Format::Table | Format::Markdown);
    let demangles = args.demangle || (is_table && !args.no_demangle);
    let demangled = if demangles || args.name.is_some() {
        demangle_all(&kernels)
    } else {
        HashMap::new()
    };
    if let Some(pattern) = &args.name {
        kernels.retain(|kernel| {
            pattern.is_match(&kernel.name) || pattern.is_match(&demangled[&*kernel.name])
        });
    }
    let listed = |kernel| Listed {
        kernel,
        demangled: demangles.then(|| demangled[&*kernel.name].clone()),
    };
    let mut listed: Vec<Listed> = kernels.into_iter().map(listed).collect();
    for &key in args.sort.iter().rev() {
        sort(&mut listed, key);
    }
    let summary = if is_table {
        summary(&listed)
    } else {
        String::new()
    };
    let page = Page {
        format: args.format,
        summary,
        inventory,
        is_comment: false,
    };
    page.print(&listed, COLUMNS, || table(&listed))?;
    Ok(input::unless_failed(inventory, Exit::Yes))
}

/// A library repeats each name for every target.
fn demangle_all<'a>(kernels: &[&'a Kernel]) -> HashMap<&'a str, Arc<str>> {
    let names = HashSet::<&str>::from_iter(kernels.iter().map(|kernel| &*kernel.name));
    let demangled = |name| (name, demangle(name).into());
    names.into_par_iter().map(demangled).collect()
}

fn sort(listed: &mut [Listed], key: Key) {
    let mut most_first = |figure: fn(&Kernel) -> Option<u32>| {
        listed.sort_by_cached_key(|row| Reverse(figure(row.kernel)))
    };
    match key {
        Key::Vgprs => most_first(|kernel| kernel.vgprs),
        Key::Agprs => most_first(|kernel| kernel.agprs),
        Key::Sgprs => most_first(|kernel| kernel.sgprs),
        Key::Lds => most_first(|kernel| kernel.lds_bytes),
        Key::Scratch => most_first(|kernel| kernel.scratch_bytes),
        Key::Spills => most_first(|kernel| {
            kernel
                .vgpr_spills
                .into_iter()
                .chain(kernel.sgpr_spills)
                .reduce(u32::saturating_add)
        }),
        Key::Occupancy => most_first(|kernel| kernel.occupancy.map(|waves| u32::MAX - waves)),
        Key::Name => listed.sort_by(|a, b| a.name().cmp(b.name())),
        Key::Target => listed.sort_by_key(|row| &row.kernel.target),
        Key::File => listed.sort_by_key(|row| &row.kernel.file),
    }
}

impl Listed {
    fn name(&self) -> &str {
        self.demangled.as_deref().unwrap_or(&self.kernel.name)
    }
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
    let has_many_files = listed
        .iter()
        .any(|row| row.kernel.file != listed[0].kernel.file);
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
            rows::with_config(row.name().into(), kernel.triton.as_ref()),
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
fn summary(listed: &[Listed]) -> String {
    let mut models = BTreeSet::new();
    let mut reasons: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for Listed { kernel, .. } in listed {
        models.extend(kernel.model.as_deref());
        for (key, reason) in kernel
            .unknown
            .iter()
            .filter(|(key, _)| !NOT_IN_TABLE.contains(&&***key))
        {
            reasons.entry(reason).or_default().insert(key);
        }
    }
    let mut lines = vec![counted(listed.len(), "kernel")];
    lines.extend(
        models
            .into_iter()
            .map(|model| format!("Occupancy is in waves a SIMD (model: {model})")),
    );
    lines.extend(
        reasons
            .into_iter()
            .map(|(reason, keys)| format!("Unknown {}: {reason}", Vec::from_iter(keys).join(", "))),
    );
    if listed.iter().any(|row| row.kernel.dynamic_stack) {
        lines.push("A + after scratch marks a stack that grows at run time".to_owned());
    }
    let claims = listed
        .iter()
        .filter_map(|row| row.kernel.metadata_differs.as_deref());
    match claims
        .filter(|claims| {
            claims
                .lds_bytes
                .or(claims.scratch_bytes)
                .or(claims.occupancy)
                .is_some()
        })
        .count()
    {
        0 => {}
        count => lines.push(format!(
            "The metadata of {} disagrees with the descriptor: see lint",
            counted(count, "kernel")
        )),
    }
    lines.join("\n")
}
