//! Tells what kind of file this is, and hands it to the reader for that kind.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::without_position;
use crate::magic::{BUNDLE, is_built};
use crate::text::{decode, read_rest};
use crate::{Error, Form, Inventory, Kernel, Launch, Options, Unit, assembly};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reached {
    ByName,
    InFolder,
}

/// Reads one file. `None` is for a file in a folder that holds no GPU code.
pub(crate) fn file(
    path: &Path,
    reached: Reached,
    options: &Options,
) -> Result<Option<Inventory>, Error> {
    let mut file = File::open(path).map_err(Error::io(path))?;
    let mut contents = Vec::new();
    (&mut file)
        .take(BUNDLE.len() as u64)
        .read_to_end(&mut contents)
        .map_err(Error::io(path))?;
    #[cfg(feature = "built-code")]
    if is_built(&contents) && path.is_file() {
        let inventory = crate::built::read_file(path, &file, options)?;
        let is_other = reached == Reached::InFolder && inventory.units.is_empty();
        return Ok((!is_other).then(|| noting_emptiness(path, inventory)));
    }
    let marks: &[&str] = match path.extension().and_then(|ending| ending.to_str()) {
        Some("co" | "hsaco" | "hipfb") if !is_built(&contents) => {
            return Err(Error::invalid(
                path,
                "it is neither a code object nor an offload bundle",
            ));
        }
        _ if reached == Reached::ByName => &[],
        Some("s" | "S" | "asm" | "amdgcn") => &[".amdhsa_", ".amdgpu_", ".include", ".INCLUDE"],
        Some("txt") => &[".amdhsa_kernel"],
        _ => return Ok(None),
    };
    read_rest(&mut file, &mut contents).map_err(Error::io(path))?;
    if marks.is_empty() {
        return bytes(path, contents, options).map(Some);
    }
    let text = decode(contents);
    if !marks
        .iter()
        .any(|mark| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some())
    {
        return Ok(None);
    }
    assembly::read(path, text, options).map(Some)
}

pub(crate) fn bytes(path: &Path, contents: Vec<u8>, options: &Options) -> Result<Inventory, Error> {
    let inventory = if is_built(&contents) {
        #[cfg(not(feature = "built-code"))]
        return Err(Error::invalid(
            path,
            "built code needs the `built-code` feature",
        ));
        #[cfg(feature = "built-code")]
        crate::built::read_memory(path, &contents, options)?
    } else {
        let text = decode(contents);
        if text.trim_start().starts_with(['[', '{']) {
            saved_list(path, &text, &options.launch)?
        } else {
            assembly::read(path, text, options)?
        }
    };
    Ok(noting_emptiness(path, inventory))
}

fn noting_emptiness(path: &Path, mut inventory: Inventory) -> Inventory {
    if inventory.kernels().next().is_none() {
        inventory
            .warnings
            .push(format!("{}: it holds no AMD GPU kernel", path.display()));
    }
    inventory
}

fn saved_list(path: &Path, text: &str, launch: &Launch) -> Result<Inventory, Error> {
    let kernels: Vec<Kernel> = serde_json::from_str(text).map_err(|error| {
        let cause = format!("not a saved list of kernels: {}", without_position(&error));
        Error::text(path, error.line(), cause)
    })?;
    let model = launch.model();
    let is_other = |kernel: &Kernel| kernel.model.as_deref() != Some(&model);
    let warning = (*launch != Launch::default() && kernels.iter().any(is_other)).then(|| {
        format!(
            "{}: its occupancy is as it was saved, not by the model `{model}`",
            path.display()
        )
    });
    let mut units: Vec<Unit> = Vec::new();
    for kernel in kernels {
        match units.last_mut() {
            Some(unit) if unit.target == kernel.target => unit.kernels.push(kernel),
            _ => {
                let unit = Unit::new(path, Form::SavedList, kernel.target.clone());
                units.push(Unit {
                    kernels: vec![kernel],
                    ..unit
                });
            }
        }
    }
    Ok(Inventory {
        units,
        warnings: Vec::from_iter(warning),
        ..Inventory::default()
    })
}
