//! A kernel's figures.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::occupancy::{FIRST_MODEL, MAX_WORKGROUP_SIZE};
use crate::{CodeHash, Launch, Limit, Occupancy, Target, TritonConfig, Usage};

/// The size at which a kernel that states none is judged too.
pub(crate) const USUAL_WORKGROUP_SIZE: u32 = 256;

/// One kernel, built for one target. `None` means unknown, and [`unknown`](Self::unknown) says why.
///
/// It serialises as a row of `amdhsa-kernels list --format json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kernel {
    /// The file, as it was reached.
    #[serde(default)]
    pub file: Arc<str>,
    /// The symbol as stored, without `.kd`. See [`demangle`](crate::demangle).
    pub name: String,
    /// What it is built for.
    pub target: Option<Target>,
    /// `next_free_vgpr` in assembly, the metadata's count in built code.
    pub vgprs: Option<u32>,
    /// The descriptor's rounded count, from which occupancy follows.
    pub vgprs_allocated: Option<u32>,
    /// The metadata's count, or else the room that the descriptor leaves for them.
    pub agprs: Option<u32>,
    /// Scalar registers, with the reserved ones.
    pub sgprs: Option<u32>,
    /// Static LDS of a workgroup, plus the dynamic LDS that Triton records.
    pub lds_bytes: Option<u32>,
    /// Fixed scratch of a lane.
    pub scratch_bytes: Option<u32>,
    /// Vector registers that the compiler spilled.
    pub vgpr_spills: Option<u32>,
    /// Scalar registers that the compiler spilled.
    pub sgpr_spills: Option<u32>,
    /// Waves on a SIMD.
    // The key must be there, if only as null, so that other JSON is not taken for a saved list.
    #[serde(deserialize_with = "Option::deserialize")]
    pub occupancy: Option<u32>,
    /// What keeps occupancy from being higher.
    pub limited_by: Option<Limit>,
    /// How occupancy was worked out: see [`Launch::model`].
    pub model: Option<Arc<str>>,
    /// The required size of a workgroup, or else the largest allowed.
    pub workgroup_size: Option<u32>,
    /// The occupancy with workgroups of 256, if the kernel states no size and none was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occupancy_at_256: Option<u32>,
    /// The lanes of a wave: 32 or 64.
    pub wave_size: Option<u32>,
    /// Whether a workgroup keeps to one compute unit, on a GPU that has them in pairs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cu_mode: bool,
    /// The size of its own instructions, in built code.
    pub code_bytes: Option<u32>,
    /// The hash of its instructions and of the functions that it calls, in built code.
    pub code_hash: Option<CodeHash>,
    /// How Triton compiled it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub triton: Option<Arc<TritonConfig>>,
    /// Whether it takes more scratch at run time, through recursion or indirect calls.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dynamic_stack: bool,
    /// In assembly, the line of `file` that defines it, or calls or includes what does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// What its metadata says, where that is not so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata_differs: Option<Box<Claims>>,
    /// Tensile's `custom.config`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub custom_config: Option<Arc<serde_json::Value>>,
    /// For each figure that is `None`, the reason.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unknown: BTreeMap<Cow<'static, str>, Cow<'static, str>>,
}

/// The figures on which a kernel's metadata disagrees with its descriptor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claims {
    /// `.vgpr_count`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vgprs: Option<u32>,
    /// `.sgpr_count`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sgprs: Option<u32>,
    /// `.group_segment_fixed_size`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lds_bytes: Option<u32>,
    /// `.private_segment_fixed_size`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scratch_bytes: Option<u32>,
    /// The occupancy that `.vgpr_count` would give.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occupancy: Option<u32>,
}

impl Kernel {
    /// Whether it is known to spill registers of either kind.
    pub fn spills(&self) -> bool {
        self.vgpr_spills > Some(0) || self.sgpr_spills > Some(0)
    }

    /// Whether it is known to use scratch memory.
    pub fn uses_scratch(&self) -> bool {
        self.scratch_bytes > Some(0) || self.dynamic_stack
    }

    /// Whether it is from a list that the first release saved, with another model of occupancy.
    pub fn is_outdated(&self) -> bool {
        self.model
            .as_ref()
            .is_some_and(|model| model.starts_with(FIRST_MODEL))
    }

    /// What its public figures say that it takes. The descriptor may ask for more SGPRs.
    pub(crate) fn usage(&self, launch: &Launch) -> Option<Usage> {
        Some(Usage {
            vgprs: self.vgprs_allocated?,
            sgprs: self.sgprs.unwrap_or(0),
            lds_bytes: self.lds_bytes?.saturating_add(launch.dynamic_lds_bytes),
            wave_size: self.wave_size?,
            wgp_mode: !self.cu_mode,
            workgroup_size: workgroup_sizes(launch, self.workgroup_size),
        })
    }

    /// The occupancy that follows from [`usage`](Self::usage).
    pub(crate) fn estimate(&self, launch: &Launch) -> Option<Occupancy> {
        Some(
            self.target
                .as_ref()?
                .processor()?
                .occupancy(&self.usage(launch)?),
        )
    }
}

/// The sizes with which a kernel may be launched.
pub(crate) fn workgroup_sizes(launch: &Launch, stated: Option<u32>) -> RangeInclusive<u32> {
    let own = stated.map_or(1..=MAX_WORKGROUP_SIZE, |size| size..=size);
    launch.workgroup_size.clone().unwrap_or(own)
}
