//! `amdhsa-kernels diff`.

use std::io::{self, Write};
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, ensure};
use benchforge::output::counted;
use benchforge::verdict::Format;
use benchforge::{Exit, output};
use benchforge_amdhsa::{AllowList, Change, Status, demangle, diff};
use benchforge_report::{Field, JsonArray, Records, Table};

use crate::input::{self, InputFlags, LaunchFlags};
use crate::rows::{self, figure, target_name};

/// Compare two builds, and exit 3 on new spills or scratch, lower occupancy, or a lost kernel or target
///
/// Kernels are matched on name and target. The exit code is 4 if nothing regressed for sure, but
/// a figure that the gate needs is known on only one side.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The baseline: a file, a folder, or what `list --format json` printed
    old: PathBuf,
    /// The build to judge, in any of the same forms
    new: PathBuf,
    /// Excuse what this file lists, a line each: NAME [TARGET [WHAT]], with * for any text
    #[arg(long, visible_alias = "allow-list", value_name = "FILE")]
    allow: Option<PathBuf>,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  amdhsa-kernels diff old/libkernels.so new/libkernels.so
  amdhsa-kernels diff --allow known.txt --format markdown baseline.json build";

pub fn run(args: Args) -> Result<Exit> {
    let allowed = args.allow.as_ref().map(AllowList::read).transpose()?;
    let options = args.input.options(args.launch);
    let [old, new] =
        [&args.old, &args.new].map(|path| input::read(std::slice::from_ref(path), &options));
    ensure!(
        old.errors.is_empty() && new.errors.is_empty(),
        "nothing was compared, as not all could be read"
    );
    let counts = [old, new].map(|side| side.kernels().count());
    // Any build would pass against what a failed `list > baseline.json` leaves.
    ensure!(
        counts[0] > 0,
        "{} holds no kernel to compare with",
        args.old.display()
    );

    let mut changes = diff(old, new)
        .context("give --workgroup-size and --dynamic-lds as when the list was saved")?;
    if let (Some(allowed), Some(path)) = (allowed, &args.allow) {
        for line in allowed.excuse(&mut changes) {
            output::warn(format_args!(
                "{}:{line}: this line excuses nothing",
                path.display()
            ));
        }
    }
    let (exit, verdict) = match changes.first().map(|gravest| gravest.status) {
        Some(Status::Lost | Status::Regressed) => (Exit::No, "Failed"),
        Some(Status::Unconfirmed) => (Exit::Unconfirmed, "Unconfirmed"),
        _ => (Exit::Yes, "Passed"),
    };
    ensure!(
        counts[1] > 0 || exit == Exit::No,
        "nothing was checked, as {} holds no kernel",
        args.new.display()
    );
    let groups = changes.chunk_by(|a, b| a.status == b.status);
    let tally: Vec<_> = groups
        .map(|group| format!("{} {}", group.len(), group[0].status.as_str()))
        .collect();
    let summary = format!(
        "{verdict}: {}\n{} before, {} now (occupancy model: {})",
        if tally.is_empty() {
            "no change".to_owned()
        } else {
            tally.join(", ")
        },
        counted(counts[0], "kernel"),
        counts[1],
        new.kernels()
            .find_map(|kernel| kernel.model.as_deref())
            .unwrap_or(&options.launch.model()),
    );
    rows::print(
        args.format,
        &Changes(&changes),
        || table(&changes),
        &summary,
    )?;
    Ok(exit)
}

const COLUMNS: &[&str] = &["status", "name", "target", "what", "old", "new"];

struct Changes<'a>(&'a [Change]);

impl Records for Changes<'_> {
    fn columns(&self) -> &'static [&'static str] {
        COLUMNS
    }

    fn records(&self, write: &mut dyn FnMut(&[Field]) -> io::Result<()>) -> io::Result<()> {
        self.0.iter().try_for_each(|change| {
            write(&[
                change.status.as_str().into(),
                change.name.as_deref().into(),
                target_name(&change.target).into(),
                change.what.as_str().into(),
                change.old.into(),
                change.new.into(),
            ])
        })
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        JsonArray::new(out).write_all(self.0)
    }
}

fn table(changes: &[Change]) -> Table {
    let mut table =
        Table::new(["status", "target", "what", "old", "new", "kernel"]).align_right([3, 4]);
    for change in changes {
        let style = match change.status {
            Status::Lost | Status::Regressed => rows::colored(AnsiColor::Red),
            Status::Unconfirmed => rows::colored(AnsiColor::Yellow),
            Status::Improved => rows::colored(AnsiColor::Green),
            _ => Style::new(),
        };
        let cells = [
            change.status.as_str().into(),
            figure(change.target.as_ref()),
            change.what.as_str().into(),
            figure(change.old),
            figure(change.new),
            change.name.as_deref().map_or("(all)".into(), demangle),
        ];
        table.styled_row(style, cells);
    }
    table
}
