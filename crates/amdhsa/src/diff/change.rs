//! One difference between two builds.

use std::sync::Arc;

use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

use crate::{Kernel, Target};

/// What a change is about.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Subject {
    /// A whole target came or went. The figures count its kernels.
    Target,
    /// A kernel came or went. The figures count its copies.
    Kernel,
    /// Waves on a SIMD.
    Occupancy,
    /// Spilled vector registers.
    VgprSpills,
    /// Spilled scalar registers.
    SgprSpills,
    /// Fixed scratch.
    ScratchBytes,
    /// 1 if scratch grows at run time.
    DynamicStack,
    /// Vector registers.
    Vgprs,
    /// Accumulation registers.
    Agprs,
    /// Scalar registers.
    Sgprs,
    /// LDS.
    LdsBytes,
    /// The size of its instructions.
    CodeBytes,
    /// Its instructions differ. There are no figures.
    CodeHash,
    /// It was renamed. There are no figures.
    Name,
}

impl Subject {
    /// The name that JSON uses.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// What a change means, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// A kernel or target is gone.
    Lost,
    /// More spills or scratch, or lower occupancy.
    Regressed,
    /// It may have regressed, but one side's figure is unknown.
    Unconfirmed,
    /// One of the above, excused by an [`AllowList`](crate::AllowList).
    Allowed,
    /// Fewer spills, less scratch, or higher occupancy.
    Improved,
    /// A kernel or target was not there before.
    New,
    /// Something that the gate does not judge.
    Changed,
}

impl Status {
    /// The name that JSON uses.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// One difference between two builds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What it means.
    pub status: Status,
    /// The kernel, unless the change is to a whole target.
    pub name: Option<String>,
    /// The target.
    pub target: Option<Target>,
    /// What changed.
    pub what: Subject,
    /// The figure before.
    pub old: Option<u32>,
    /// The figure now.
    pub new: Option<u32>,
    /// The file that holds the kernel now, or that held what was lost.
    pub file: Arc<str>,
    /// The kernel's name before, if it was renamed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_name: Option<String>,
    /// Which configuration of a Triton kernel this is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<String>,
    /// The size at which occupancy fell, if the kernel does not state it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup_size: Option<u32>,
    /// What a kernel that came or went takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub figures: Option<Box<Figures>>,
}

/// The main figures of a [`Kernel`], whose fields explain them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Figures {
    pub occupancy: Option<u32>,
    pub vgprs: Option<u32>,
    pub sgprs: Option<u32>,
    pub lds_bytes: Option<u32>,
    pub scratch_bytes: Option<u32>,
    pub vgpr_spills: Option<u32>,
    pub sgpr_spills: Option<u32>,
}

impl Change {
    pub(super) fn of(
        kernel: &Kernel,
        status: Status,
        what: Subject,
        old: Option<u32>,
        new: Option<u32>,
    ) -> Self {
        Self {
            status,
            name: Some(kernel.name.clone()),
            target: kernel.target.clone(),
            what,
            old,
            new,
            file: kernel.file.clone(),
            old_name: None,
            config: kernel.triton.as_ref().map(ToString::to_string),
            workgroup_size: None,
            figures: None,
        }
    }

    /// The change from `old` to `new` copies of a kernel.
    pub(super) fn of_presence(kernel: &Kernel, old: usize, new: usize) -> Self {
        let status = if new < old { Status::Lost } else { Status::New };
        let figures = Figures {
            occupancy: kernel.occupancy,
            vgprs: kernel.vgprs,
            sgprs: kernel.sgprs,
            lds_bytes: kernel.lds_bytes,
            scratch_bytes: kernel.scratch_bytes,
            vgpr_spills: kernel.vgpr_spills,
            sgpr_spills: kernel.sgpr_spills,
        };
        Self {
            figures: Some(Box::new(figures)),
            ..Self::of(
                kernel,
                status,
                Subject::Kernel,
                Some(old as u32),
                Some(new as u32),
            )
        }
    }

    /// The change from `old` to `new` kernels for the target of `kernel`.
    pub(super) fn of_target(kernel: &Kernel, old: usize, new: usize) -> Self {
        Self {
            name: None,
            what: Subject::Target,
            config: None,
            figures: None,
            ..Self::of_presence(kernel, old, new)
        }
    }
}
