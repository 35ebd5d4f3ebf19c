//! The flags that say how files are read, and reading them.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use benchforge::{Exit, output};
use benchforge_amdhsa::{Inventory, Launch, Options, Target};
use benchforge_report::printable;

/// What the assembler would be told.
#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// Keep only this target, such as gfx942 or gfx90a:xnack-, and assume it for assembly that names none
    #[arg(long, value_name = "CPU")]
    target: Option<Target>,
    /// Look for included files here too
    #[arg(short = 'I', long = "include-dir", value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// Define a symbol before the first line of assembly
    #[arg(long = "defsym", value_name = "NAME=NUMBER", value_parser = symbol)]
    symbols: Vec<(String, i64)>,
}

/// What only the launch decides.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Occupancy")]
pub struct LaunchFlags {
    /// Assume this size, or the better end of a range, instead of each kernel's largest
    #[arg(long, value_name = "N|MIN-MAX", value_parser = sizes)]
    workgroup_size: Option<RangeInclusive<u32>>,
    /// Add this much LDS to every workgroup
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    dynamic_lds: u32,
}

fn symbol(text: &str) -> Result<(String, i64)> {
    let (name, value) = text
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .context("expected NAME=NUMBER")?;
    let number =
        benchforge_amdhsa::parse_integer(value.trim()).context("the value is no whole number")?;
    Ok((name.trim().to_owned(), number))
}

fn sizes(text: &str) -> Result<RangeInclusive<u32>> {
    let (low, high) = text.split_once(['-', ',']).unwrap_or((text, text));
    let (low, high) = (low.parse()?, high.parse()?);
    ensure!(
        1 <= low && low <= high && high <= 1024,
        "sizes run from 1 to 1024, the smaller first"
    );
    Ok(low..=high)
}

impl InputFlags {
    /// For a subcommand that shows neither the code's hash nor a launch's occupancy.
    pub fn quick_options(self) -> Options {
        Options {
            skip_code: true,
            ..self.options(LaunchFlags::default())
        }
    }

    pub fn options(self, launch: LaunchFlags) -> Options {
        Options {
            target: self.target,
            include_folders: self.include_folders,
            symbols: self.symbols,
            launch: Launch {
                workgroup_size: launch.workgroup_size,
                dynamic_lds_bytes: launch.dynamic_lds,
            },
            skip_code: false,
        }
    }
}

/// Reads the paths, and says on stderr what could not be read or was left out.
///
/// The inventory is never freed: the process is about to end, and freeing a library's takes long.
pub fn read(paths: &[PathBuf], options: &Options) -> &'static Inventory {
    let mut inventory = Inventory::read(paths, options);
    for warning in &inventory.warnings {
        output::warn(printable(warning));
    }
    for error in &inventory.errors {
        output::error(printable(&error.to_string()));
    }
    for path in &inventory.other_files {
        tracing::info!("{} holds no AMD GPU code", path.display());
    }
    for path in &inventory.cuda_files {
        tracing::info!("{} holds CUDA code", path.display());
    }
    if !inventory.other_files.is_empty() {
        let count = inventory.other_files.len();
        output::note(format_args!(
            "files without AMD GPU code: {count} (-v names them)"
        ));
    }
    if let Some(target) = &options.target {
        let before = inventory.kernels().count();
        inventory.retain_target(target);
        if before > 0 && inventory.kernels().next().is_none() {
            output::warn(format_args!(
                "no kernel is for {target}; {before} are for other targets"
            ));
        }
    }
    Box::leak(Box::new(inventory))
}

/// What to add to a message that there is no kernel.
pub fn only_cuda(inventory: &Inventory) -> &'static str {
    if inventory.cuda_files.is_empty() {
        ""
    } else {
        "; CUDA code is not checked"
    }
}

/// `exit`, unless a file could not be read.
pub fn unless_failed(inventory: &Inventory, exit: Exit) -> Exit {
    Exit::failed_unless(inventory.errors.is_empty()).and(exit)
}
