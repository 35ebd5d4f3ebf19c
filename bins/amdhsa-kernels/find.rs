//! `amdhsa-kernels find`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use benchforge::{Exit, output};
use benchforge_amdhsa::Index;
use benchforge_report::printable;

use crate::input::InputFlags;

/// Print the assembly file that defines a kernel, or exit 3 if none does
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder of assembly files
    dir: PathBuf,
    /// The kernel's name, as after .amdhsa_kernel
    name: String,
    /// Take the files with these endings
    #[arg(
        long = "ext",
        visible_alias = "extension",
        value_name = "ENDING",
        value_delimiter = ',',
        default_value = "txt"
    )]
    endings: Vec<String>,
    /// Enter sub-folders too
    #[arg(short, long)]
    recursive: bool,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  amdhsa-kernels find ReplacementKernels my_kernel
  amdhsa-kernels find --ext s --recursive --target gfx90a kernels my_kernel";

pub fn run(args: Args) -> Result<Exit> {
    let options = args.input.quick_options();
    let for_target = options
        .target
        .as_ref()
        .map(|target| format!(" for {target}"))
        .unwrap_or_default();
    let index = Index::new(&args.dir)
        .endings(&args.endings)
        .recursive(args.recursive)
        .options(options);
    let files = index
        .files()
        .map_err(|error| anyhow!("{}", printable(&error.to_string())))?;
    let Some(path) = files.get(&args.name) else {
        let (name, folder, count) = (&args.name, args.dir.display(), files.len());
        let hint = if count == 0 {
            "; see --ext and --recursive"
        } else {
            ""
        };
        output::note(format_args!(
            "no kernel {name} among the {count}{for_target} in {folder}{hint}"
        ));
        return Ok(Exit::No);
    };
    output::print(|out| out.write_all(&[path.as_os_str().as_encoded_bytes(), b"\n"].concat()))?;
    Ok(Exit::Yes)
}
