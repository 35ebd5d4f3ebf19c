//! How many waves of a kernel fit on a SIMD, as clang 22 works it out.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Processor;

/// The name of the model. Later compilers round LDS up and count SGPRs differently.
pub(crate) const MODEL: &str = "clang-22";

/// For each generation up to the first number: the most SGPRs that allow 10 waves, 9 waves, ...
const SGPR_STEPS: [(u32, &[u32]); 2] = [(7, &[48, 56, 64, 72, 80]), (9, &[80, 88, 100])];

/// What a kernel takes, and how it is launched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Usage {
    /// Vector registers, with the AGPRs where they share the file.
    pub vgprs: u32,
    /// Scalar registers, with the reserved ones.
    pub sgprs: u32,
    /// Static and dynamic LDS of a workgroup.
    pub lds_bytes: u32,
    /// 32 or 64.
    pub wave_size: u32,
    /// Whether a workgroup may spread over a pair of compute units.
    pub wgp_mode: bool,
    /// The sizes with which it may be launched. The best of them counts.
    pub workgroup_size: RangeInclusive<u32>,
}

/// Waves on a SIMD, and why there are no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// At least 1.
    pub waves: u32,
    /// The tightest limit.
    pub limited_by: Limit,
}

/// A resource that limits occupancy.
///
/// Of limits that are equally tight, the first in this order is named: a compiler pads the
/// register counts up to whatever the others allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// Nothing: the SIMD is full.
    MaxWaves,
    /// Local data share.
    Lds,
    /// Whole workgroups leave wave slots free, or use up the barriers.
    WorkgroupSize,
    /// Vector registers.
    Vgprs,
    /// Scalar registers.
    Sgprs,
}

impl Limit {
    /// The name that JSON uses.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::MaxWaves => "max_waves",
            Self::Lds => "lds",
            Self::WorkgroupSize => "workgroup_size",
            Self::Vgprs => "vgprs",
            Self::Sgprs => "sgprs",
        }
    }
}

impl Processor {
    /// The occupancy of a kernel on this processor.
    pub fn occupancy(&self, usage: &Usage) -> Occupancy {
        let limits = [
            (self.max_waves, Limit::MaxWaves),
            self.waves_by_workgroups(usage),
            (
                self.waves_by_vgprs(usage.vgprs, usage.wave_size),
                Limit::Vgprs,
            ),
            (self.waves_by_sgprs(usage.sgprs), Limit::Sgprs),
        ];
        let (waves, limited_by) = limits.into_iter().fold(limits[0], Ord::min);
        Occupancy {
            waves: waves.max(1),
            limited_by,
        }
    }

    fn waves_by_vgprs(&self, vgprs: u32, wave_size: u32) -> u32 {
        let granule = self.vgpr_granule(wave_size);
        self.vgpr_file(wave_size) / granule / vgprs.max(1).div_ceil(granule)
    }

    /// The fewest VGPRs that hold a kernel down to `waves`.
    pub(crate) fn fewest_vgprs_for(&self, waves: u32, wave_size: u32) -> u32 {
        let granule = self.vgpr_granule(wave_size);
        self.vgpr_file(wave_size) / (waves + 1) / granule * granule + 1
    }

    fn waves_by_sgprs(&self, sgprs: u32) -> u32 {
        match SGPR_STEPS
            .iter()
            .find(|(last, _)| self.generation() <= *last)
        {
            Some((_, steps)) => 10 - steps.partition_point(|&most| most < sgprs) as u32,
            None => self.max_waves,
        }
    }

    fn waves_by_workgroups(&self, usage: &Usage) -> (u32, Limit) {
        let (simds, barriers, lds_pool) = match (self.wgp, usage.wgp_mode) {
            (true, true) => (4, 32, 2 * self.lds_bytes),
            (true, false) => (2, 16, self.lds_bytes),
            (false, _) => (4, 16, self.lds_bytes),
        };
        let slots = self.max_waves * simds;
        let groups_by_lds = lds_pool / usage.lds_bytes.max(1);
        let fit = |size: u32| {
            let waves = size.max(1).div_ceil(usage.wave_size.max(1));
            // A workgroup of one wave needs no barrier.
            let groups = if waves == 1 {
                slots
            } else {
                (slots / waves).min(barriers)
            };
            let limit = if groups_by_lds < groups {
                Limit::Lds
            } else {
                Limit::WorkgroupSize
            };
            (waves, groups.min(groups_by_lds), limit)
        };
        let (large_waves, large_groups, large_limit) = fit(*usage.workgroup_size.end());
        let (waves, groups, limit) = fit(*usage.workgroup_size.start());
        if large_waves * large_groups >= waves * groups {
            return ((large_waves * large_groups).div_ceil(simds), large_limit);
        }
        // As many workgroups as of the smallest size, each grown into the slots left over.
        let grown = (slots / groups).min(large_waves).max(waves);
        ((grown * groups).div_ceil(simds), limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_resource_can_be_the_limit() {
        for (name, vgprs, sgprs, lds_bytes, size, waves, limited_by) in [
            ("gfx908", 24, 80, 0, 256, 10, Limit::MaxWaves),
            ("gfx908", 25, 80, 0, 256, 9, Limit::Vgprs),
            ("gfx908", 24, 101, 0, 256, 7, Limit::Sgprs),
            ("gfx908", 24, 80, 0, 1024, 8, Limit::WorkgroupSize),
            ("gfx942", 169, 102, 32768, 256, 2, Limit::Lds),
            ("gfx950", 64, 80, 32768, 256, 5, Limit::Lds),
            ("gfx942", 8, 8, u32::MAX, 64, 1, Limit::Lds),
            ("gfx1100", 97, 106, 0, 256, 12, Limit::Vgprs),
        ] {
            let processor = Processor::named(name).unwrap();
            let wave_size = if processor.has_wave32() { 32 } else { 64 };
            let workgroup_size = size..=size;
            let usage = Usage {
                vgprs,
                sgprs,
                lds_bytes,
                wave_size,
                wgp_mode: true,
                workgroup_size,
            };
            assert_eq!(
                processor.occupancy(&usage),
                Occupancy { waves, limited_by },
                "{usage:?}"
            );
        }
    }
}
