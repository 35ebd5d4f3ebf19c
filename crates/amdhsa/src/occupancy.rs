//! How many waves of a kernel fit on a SIMD.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Processor;

/// The name of the model, which saved lists record.
pub(crate) const MODEL: &str = "hardware";
/// What the lists of the first release record.
pub(crate) const FIRST_MODEL: &str = "clang-22";

pub(crate) const MAX_WORKGROUP_SIZE: u32 = 1024;
/// Each wave is given these besides its own, before gfx10.
const TRAP_HANDLER_SGPRS: u32 = 16;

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
    /// The sizes with which it may be launched. The better of the two ends counts.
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
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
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
        self.into()
    }
}

impl Processor {
    /// The occupancy of a kernel on this processor.
    pub fn occupancy(&self, usage: &Usage) -> Occupancy {
        let sizes = [usage.workgroup_size.start(), usage.workgroup_size.end()];
        let [smallest, largest] = sizes.map(|&size| {
            let lanes = size.clamp(1, MAX_WORKGROUP_SIZE);
            self.fit(usage, lanes.div_ceil(usage.wave_size.max(1)))
        });
        if smallest.waves > largest.waves {
            smallest
        } else {
            largest
        }
    }

    /// The occupancy with workgroups of this many waves. Only whole workgroups are resident.
    fn fit(&self, usage: &Usage, group_waves: u32) -> Occupancy {
        let (simds, barriers, lds_pool) = match (self.wgp, usage.wgp_mode) {
            (true, true) => (4, 32, 2 * self.lds_bytes),
            (true, false) => (2, 16, self.lds_bytes),
            (false, _) => (4, 16, self.lds_bytes),
        };
        let groups_within = |waves: u32| waves * simds / group_waves;
        let by_size = match group_waves {
            // A workgroup of one wave needs no barrier.
            1 => groups_within(self.max_waves),
            _ => groups_within(self.max_waves).min(barriers),
        };
        let by_lds =
            (lds_pool / self.lds_block).checked_div(usage.lds_bytes.div_ceil(self.lds_block));
        let groups = [
            match by_lds {
                Some(groups) if groups < by_size => (groups, Limit::Lds),
                _ => (by_size, Limit::WorkgroupSize),
            },
            (
                groups_within(self.waves_by_vgprs(usage.vgprs, usage.wave_size)),
                Limit::Vgprs,
            ),
            (
                groups_within(self.waves_by_sgprs(usage.sgprs)),
                Limit::Sgprs,
            ),
        ];
        let (waves, limited_by) = groups
            .map(|(groups, limit)| ((groups * group_waves).div_ceil(simds), limit))
            .into_iter()
            .fold((self.max_waves, Limit::MaxWaves), Ord::min);
        Occupancy {
            waves: waves.max(1),
            limited_by,
        }
    }

    pub(crate) fn waves_by_vgprs(&self, vgprs: u32, wave_size: u32) -> u32 {
        let granule = self.vgpr_granule(wave_size);
        self.vgpr_file(wave_size) / granule / vgprs.max(1).div_ceil(granule)
    }

    /// The fewest VGPRs that hold a kernel down to `waves`.
    pub(crate) fn fewest_vgprs_for(&self, waves: u32, wave_size: u32) -> u32 {
        let granule = self.vgpr_granule(wave_size);
        self.vgpr_file(wave_size) / (waves + 1) / granule * granule + 1
    }

    fn waves_by_sgprs(&self, sgprs: u32) -> u32 {
        let (file, granule) = match self.generation() {
            ..=7 => (512, 8),
            8 | 9 => (800, 16),
            _ => return self.max_waves,
        };
        file / granule / (sgprs.div_ceil(granule) + TRAP_HANDLER_SGPRS / granule)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_resource_can_be_the_limit() {
        for (name, vgprs, sgprs, lds_bytes, size, waves, limited_by) in [
            ("gfx908", 24, 64, 0, 256, 10, Limit::MaxWaves),
            ("gfx908", 25, 64, 0, 256, 9, Limit::Vgprs),
            ("gfx908", 24, 65, 0, 256, 8, Limit::Sgprs),
            ("gfx908", 24, 101, 0, 256, 6, Limit::Sgprs),
            ("gfx908", 24, 64, 0, 1024, 8, Limit::WorkgroupSize),
            ("gfx700", 24, 33, 0, 256, 9, Limit::Sgprs),
            ("gfx942", 32, 80, 0, 256, 8, Limit::MaxWaves),
            ("gfx942", 32, 92, 0, 256, 7, Limit::Sgprs),
            ("gfx942", 32, 92, 0, 1024, 4, Limit::Sgprs),
            ("gfx942", 136, 26, 0, 256, 3, Limit::Vgprs),
            ("gfx942", 136, 26, 0, 512, 2, Limit::Vgprs),
            ("gfx942", 169, 102, 32768, 256, 2, Limit::Lds),
            ("gfx942", 32, 26, 21504, 256, 3, Limit::Lds),
            ("gfx942", 32, 26, 21505, 256, 2, Limit::Lds),
            ("gfx950", 64, 80, 32000, 256, 5, Limit::Lds),
            ("gfx950", 64, 80, 32768, 256, 4, Limit::Lds),
            ("gfx1010", 32, 26, 43520, 256, 6, Limit::Lds),
            ("gfx1100", 32, 26, 43008, 256, 6, Limit::Lds),
            ("gfx1100", 32, 26, 43520, 256, 4, Limit::Lds),
            ("gfx1250", 32, 26, 45057, 128, 6, Limit::Lds),
            ("gfx1310", 32, 26, 65536, 128, 3, Limit::Lds),
            ("gfx1310", 65, 26, 0, 128, 12, Limit::Vgprs),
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
