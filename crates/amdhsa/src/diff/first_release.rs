//! Lists that the first release saved, brought up to date for a comparison.
//!
//! They have the occupancy that clang 22 printed, and lack the wave size, the mode, Triton's LDS
//! and any target that only the metadata names. What they lack is taken to be as on the other side.

use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::copies::Batch;
use crate::kernel::USUAL_WORKGROUP_SIZE;
use crate::occupancy::MAX_WORKGROUP_SIZE;
use crate::{Inventory, Kernel, Launch, Target, Usage, triton};

/// Each kernel and its target. Those lists have a Triton kernel twice, and here it comes once.
pub fn kernels<'a>(
    side: &'a Inventory,
    other: &'a Inventory,
) -> impl Iterator<Item = (&'a Kernel, Option<&'a Target>)> {
    let outdated = || side.kernels().filter(|kernel| kernel.is_outdated());
    let sources = triton::sources(outdated().map(file));
    let mut targets = FxHashMap::default();
    if outdated().any(|kernel| kernel.target.is_none()) {
        targets.extend(
            other
                .kernels()
                .map(|kernel| (identity(kernel), kernel.target.as_ref())),
        );
    }
    side.kernels()
        .filter(move |kernel| sources.is_empty() || !sources.contains(file(kernel)))
        .map(move |kernel| {
            (
                kernel,
                kernel
                    .target
                    .as_ref()
                    .or_else(|| *targets.get(&identity(kernel))?),
            )
        })
}

fn file(kernel: &Kernel) -> &Path {
    Path::new(&*kernel.file)
}

fn identity(kernel: &Kernel) -> (&str, Option<&OsStr>) {
    (&kernel.name, file(kernel).file_name())
}

pub fn update(batch: &Batch, launch: &Launch) -> [Vec<Kernel>; 2] {
    let sorted = batch.clone().map(|mut copies| {
        copies.sort_by_key(|copy| (copy.vgprs, copy.sgprs, copy.workgroup_size, copy.lds_bytes));
        copies
    });
    [0, 1].map(|side| {
        let others = &sorted[1 - side];
        let update = |(index, &copy): (usize, &&Kernel)| {
            let twin = others
                .get(index)
                .or(others.last())
                .filter(|twin| !twin.is_outdated());
            if copy.is_outdated() {
                updated(copy, twin.copied(), launch)
            } else {
                copy.clone()
            }
        };
        sorted[side].iter().enumerate().map(update).collect()
    })
}

fn updated(saved: &Kernel, twin: Option<&Kernel>, launch: &Launch) -> Kernel {
    let mut kernel = saved.clone();
    let is_known =
        twin.is_none_or(|twin| twin.triton.is_none() || is_same_compilation(saved, twin));
    (kernel.wave_size, kernel.cu_mode) = mode(saved, twin, launch);
    if let Some(twin) = twin {
        // Without a target that it knew, the first release worked out none of these.
        if saved.vgprs_allocated.is_none() && saved.vgprs == twin.vgprs {
            kernel.target = twin.target.clone();
            kernel.vgprs_allocated = twin.vgprs_allocated;
            kernel.agprs = saved.agprs.or(twin.agprs);
            kernel.sgprs = saved.sgprs.or(twin.sgprs);
        }
        if let Some(config) = &twin.triton {
            kernel.lds_bytes = saved
                .lds_bytes
                .map(|bytes| bytes.saturating_add(config.shared));
        }
    }
    let may_state_no_size = saved
        .workgroup_size
        .is_none_or(|size| size >= MAX_WORKGROUP_SIZE);
    let usual = Launch {
        workgroup_size: Some(USUAL_WORKGROUP_SIZE..=USUAL_WORKGROUP_SIZE),
        ..*launch
    };
    // Where the saved figures show no difference there is none, whatever else the twin's file says.
    let waves = |launch, figure: fn(&Kernel) -> Option<u32>| {
        let estimate = |kernel: &Kernel| kernel.estimate(launch).map(|fit| fit.waves);
        match twin {
            Some(twin) if estimate(twin) == estimate(&kernel) => figure(twin),
            _ => saved.occupancy.and(estimate(&kernel)),
        }
    };
    let occupancy = waves(launch, |twin| twin.occupancy).filter(|_| is_known);
    let occupancy_at_256 = waves(&usual, |twin| twin.occupancy_at_256).filter(|_| {
        may_state_no_size
            && launch.workgroup_size.is_none()
            && twin.is_none_or(|twin| {
                twin.occupancy_at_256.is_some() || twin.workgroup_size != saved.workgroup_size
            })
    });
    Kernel {
        occupancy,
        occupancy_at_256,
        ..kernel
    }
}

/// Only then is a Triton kernel's LDS sure to be its twin's. The folder is named for all that went in.
fn is_same_compilation(saved: &Kernel, twin: &Kernel) -> bool {
    let [saved, twin] = [saved, twin].map(|kernel| {
        (
            file(kernel).parent().map(Path::file_name),
            kernel.vgprs_allocated,
        )
    });
    saved == twin
}

/// The wave size and CU mode: the twin's, unless only others explain the saved occupancy.
fn mode(saved: &Kernel, twin: Option<&Kernel>, launch: &Launch) -> (Option<u32>, bool) {
    let processor = saved.target.as_ref().and_then(Target::processor);
    let Some(processor) = processor.filter(|processor| processor.wgp) else {
        let lanes = processor.map(|processor| if processor.has_wave32() { 32 } else { 64 });
        return (twin.and_then(|twin| twin.wave_size).or(lanes), false);
    };
    let likely = twin.map_or((Some(32), false), |twin| (twin.wave_size, twin.cu_mode));
    let explains = |&(wave_size, cu_mode): &(Option<u32>, bool)| {
        let kernel = Kernel {
            wave_size,
            cu_mode,
            ..saved.clone()
        };
        let Some(usage) = kernel.usage(launch) else {
            return false;
        };
        // clang 22 rounded neither LDS up to blocks nor the register limit down to workgroups.
        let printed = |lds_bytes| {
            let groups = processor.occupancy(&Usage {
                vgprs: 0,
                lds_bytes,
                ..usage.clone()
            });
            Some(
                groups
                    .waves
                    .min(processor.waves_by_vgprs(usage.vgprs, usage.wave_size)),
            )
        };
        let rounded_down = usage.lds_bytes - usage.lds_bytes % processor.lds_block;
        (printed(usage.lds_bytes)..=printed(rounded_down)).contains(&saved.occupancy)
    };
    let modes = [
        likely,
        (Some(32), false),
        (Some(64), false),
        (Some(32), true),
        (Some(64), true),
    ];
    modes.into_iter().find(explains).unwrap_or(likely)
}
