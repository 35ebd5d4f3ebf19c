//! What a file cannot say about itself.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::Target;
use crate::occupancy::{FIRST_MODEL, MODEL};

/// What the assembler's command line would say, and how kernels are launched.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The target of assembly that names none.
    pub target: Option<Target>,
    /// Where `.include` looks, after the including file's folder.
    pub include_folders: Vec<PathBuf>,
    /// Symbols defined before the first line.
    pub symbols: Vec<(String, i64)>,
    /// What occupancy assumes.
    pub launch: Launch,
    /// Leaves the instructions unread, which is faster, but gives no size or hash of the code.
    pub skip_code: bool,
}

/// What is only known when a kernel is launched.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// Replaces the size in each kernel's metadata. Of a range, the better end counts.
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

    /// The assumptions in the name of a model, of this release or the first.
    pub(crate) fn from_model(model: &str) -> Option<Self> {
        let mut parts = model.split(", ");
        parts
            .next()
            .filter(|name| [MODEL, FIRST_MODEL].contains(name))?;
        let mut launch = Self::default();
        for part in parts {
            if let Some(sizes) = part.strip_prefix("workgroup size ") {
                let (low, high) = sizes.split_once('-').unwrap_or((sizes, sizes));
                launch.workgroup_size = Some(low.parse().ok()?..=high.parse().ok()?);
            } else {
                launch.dynamic_lds_bytes = part.strip_prefix("dynamic LDS ")?.parse().ok()?;
            }
        }
        Some(launch)
    }
}
