//! What the name of a file says, once its first bytes have said nothing.

use std::path::Path;

use memchr::memmem;

use crate::Error;
use crate::outcome::Outcome;

const COMPRESSIONS: [&str; 4] = ["gz", "xz", "zst", "bz2"];

/// The ending, without that of a compression.
pub(crate) fn of(path: &Path) -> &str {
    match path.extension().and_then(|ending| ending.to_str()) {
        Some(ending) if COMPRESSIONS.contains(&ending) => {
            of(Path::new(path.file_stem().unwrap_or_default()))
        }
        ending => ending.unwrap_or_default(),
    }
}

/// The outcome, if the ending settles it.
pub(crate) fn settles(path: &Path) -> Option<Outcome> {
    let cause = match of(path) {
        "ptx" => return Some(Outcome::cuda(path)),
        "co" | "hsaco" | "hipfb" => "it is neither a code object nor an offload bundle",
        "whl" | "tar" | "deb" | "vmfb" => "it is not the package that its name says",
        _ => return None,
    };
    Some(Outcome::new(path, Err(Error::invalid(path, cause))))
}

fn marks_of_assembly(path: &Path) -> &'static [&'static str] {
    match of(path) {
        "s" | "S" | "asm" | "amdgcn" => &[".amdhsa_", ".amdgpu_", ".include", ".INCLUDE"],
        "txt" => &[".amdhsa_kernel"],
        _ => &[],
    }
}

pub(crate) fn may_be_assembly(path: &Path) -> bool {
    !marks_of_assembly(path).is_empty()
}

/// Whether a file that the user did not name is taken for AMD GPU assembly.
pub(crate) fn is_assembly(path: &Path, text: &str) -> bool {
    let is_there = |mark: &&str| memmem::find(text.as_bytes(), mark.as_bytes()).is_some();
    marks_of_assembly(path).iter().any(is_there)
}
