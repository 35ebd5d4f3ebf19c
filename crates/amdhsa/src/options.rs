//! What a file cannot say about itself.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::Target;
use crate::occupancy::MODEL;

/// What the assembler's command line would say, and how kernels are launched.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The target of assembly that has no `.amdgcn_target`.
    pub target: Option<Target>,
    /// Where `.include` looks, after the including file's folder.
    pub include_folders: Vec<PathBuf>,
    /// Symbols defined before the first line.
    pub symbols: Vec<(String, i64)>,
    /// What occupancy assumes.
    pub launch: Launch,
}

/// What is only known when a kernel is launched.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// Replaces the size in each kernel's metadata. Of a range, the best size counts.
    pub workgroup_size: Option<RangeInclusive<u32>>,
    /// Added to each kernel's static LDS.
    pub dynamic_lds_bytes: u32,
}

impl Launch {
    /// The name of the occupancy model, with these assumptions.
    pub fn model(&self) -> String {
        let size = match self.workgroup_size.clone().map(RangeInclusive::into_inner) {
            Some((low, high)) if low == high => format!(", workgroup size {low}"),
            Some((low, high)) => format!(", workgroup size {low}-{high}"),
            None => String::new(),
        };
        match self.dynamic_lds_bytes {
            0 => format!("{MODEL}{size}"),
            bytes => format!("{MODEL}{size}, dynamic LDS {bytes}"),
        }
    }
}
