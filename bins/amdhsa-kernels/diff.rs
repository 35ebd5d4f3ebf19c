//! `amdhsa-kernels diff`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use benchforge::output::counted;
use benchforge::verdict::Format;
use benchforge::{Exit, output};
use benchforge_amdhsa::{
    AllowList, Diff, Kernel, Matching, Regex, Rename, Status, Subject, demangle, notable,
};
use benchforge_report::printable;

use crate::changes;
use crate::input::{self, InputFlags, LaunchFlags};
use crate::rows::{Page, has_many_files};

/// Compare two builds, and exit 3 on new spills or scratch, lower occupancy, or a lost kernel or target
///
/// Kernels are matched on name and target, and followed when they gain an argument or a template
/// parameter. The exit code is 4 if nothing regressed for sure, but a figure that the gate needs is
/// known on only one side.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The baseline: a file, a folder, a package, or what `list --format json` printed
    old: PathBuf,
    /// The build to judge, in any of the same forms
    new: PathBuf,
    /// Excuse what this file lists, a line each: NAME [TARGET [WHAT]], with * for any text
    #[arg(long, visible_alias = "allow-list", value_name = "FILE")]
    allow: Option<PathBuf>,
    /// Keep kernels in whose name, stored or demangled, old or new, this is found
    #[arg(long, value_name = "REGEX")]
    name: Option<Regex>,
    /// Rewrite old names, stored or demangled, to match new ones; ${1} is the first group
    #[arg(long = "rename", value_name = "REGEX=REPLACEMENT")]
    renames: Vec<Rename>,
    /// List harmless changes too, such as which kernels have other code (JSON and CSV always do)
    #[arg(long)]
    all: bool,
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
  amdhsa-kernels diff --allow known.txt --format markdown baseline.json build
  amdhsa-kernels diff --all --name gemm --rename 'gemm_v1=gemm_v2' old.whl new.whl";

pub fn run(args: Args) -> Result<Exit> {
    let allowed = args.allow.as_ref().map(AllowList::read).transpose()?;
    let options = args.input.options(args.launch);
    let [old, new] =
        [&args.old, &args.new].map(|path| input::read(std::slice::from_ref(path), &options));
    ensure!(
        old.errors.is_empty() && new.errors.is_empty(),
        "nothing was compared, as not all could be read"
    );
    // Any build would pass against what a failed `list > baseline.json` leaves.
    ensure!(
        old.kernels().next().is_some(),
        "{} holds no kernel to compare with{}",
        args.old.display(),
        input::only_cuda(old)
    );
    for (path, side) in [(&args.old, old), (&args.new, new)] {
        if side.kernels().any(Kernel::is_outdated) {
            output::note(format_args!(
                "{} was saved by an earlier release, so its occupancy is worked out anew; \
                 save it again to see changes of code and of Triton's LDS",
                path.display()
            ));
        }
    }

    let is_named = |name: &str| {
        args.name
            .as_ref()
            .is_none_or(|pattern| pattern.is_match(name) || pattern.is_match(&demangle(name)))
    };
    let matching = Matching {
        renames: &args.renames,
        keep: Some(&is_named),
    };
    let mut diff = Diff::new(old, new, matching)
        .context("give --workgroup-size and --dynamic-lds as when the list was saved")?;
    for rule in &diff.unused_renames {
        output::warn(printable(&format!("--rename {rule} pairs no kernels")));
    }
    if let (Some(allowed), Some(path)) = (allowed, &args.allow) {
        for line in allowed.excuse(&mut diff.changes) {
            output::warn(format_args!(
                "{}:{line}: this line excuses nothing",
                path.display()
            ));
        }
    }
    let (exit, verdict) = match diff.changes.first().map(|gravest| gravest.status) {
        Some(Status::Lost | Status::Regressed) => (Exit::No, "Failed"),
        Some(Status::Unconfirmed) => (Exit::Unconfirmed, "Unconfirmed"),
        _ => (Exit::Yes, "Passed"),
    };
    ensure!(
        diff.kernels[1] > 0 || exit == Exit::No,
        "nothing was checked, as {} holds no kernel{}",
        args.new.display(),
        if args.name.is_some() {
            " that --name keeps"
        } else {
            ""
        }
    );
    let shown = match args.all {
        true => Vec::from_iter(&diff.changes),
        false => notable(&diff.changes),
    };
    let model = options.launch.model();
    let page = Page {
        format: args.format,
        summary: summary(
            verdict,
            &diff,
            shown.len(),
            new.kernels()
                .filter(|kernel| !kernel.is_outdated())
                .find_map(|kernel| kernel.model.as_deref())
                .unwrap_or(&model),
        ),
        inventory: if new.cuda_files.is_empty() { old } else { new },
        is_comment: true,
    };
    page.print(&diff.changes, changes::COLUMNS, || {
        changes::table(
            &shown,
            [old, new]
                .into_iter()
                .any(|side| has_many_files(side.kernels())),
        )
    })?;
    Ok(exit)
}

fn summary(verdict: &str, diff: &Diff, shown: usize, model: &str) -> String {
    let groups = diff.changes.chunk_by(|a, b| a.status == b.status);
    let tally =
        Vec::from_iter(groups.map(|group| format!("{} {}", group.len(), group[0].status.as_str())));
    let [before, now] = diff.kernels;
    let mut lines = vec![
        format!(
            "{verdict}: {}",
            if tally.is_empty() {
                "no change".to_owned()
            } else {
                tally.join(", ")
            }
        ),
        format!(
            "{} before, {now} now (occupancy model: {model})",
            counted(before, "kernel")
        ),
    ];
    let about = |what| {
        diff.changes
            .iter()
            .filter(|change| change.what == what)
            .count()
    };
    for (count, noun, start, end) in [
        (about(Subject::Name), "kernel", "The name of", "changed"),
        (about(Subject::CodeHash), "kernel", "The code of", "changed"),
        (
            diff.without_code,
            "kernel",
            "The code of",
            "was not compared, as a side has no hash of it",
        ),
        (
            diff.changes.len() - shown,
            "harmless change",
            "Add --all to list",
            "as well",
        ),
    ] {
        if count > 0 {
            lines.push(format!("{start} {} {end}", counted(count, noun)));
        }
    }
    lines.join("\n")
}
