//! A kernel's figures, and how they follow from its descriptor and its metadata.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::metadata::Metadata;
use crate::{Launch, Limit, Occupancy, Processor, Target, Usage};

const MAX_WORKGROUP_SIZE: u32 = 1024;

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
    /// Static LDS of a workgroup.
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

/// A number, or why there is none.
pub(crate) type Figure = Result<u32, Cow<'static, str>>;

/// What the hardware is told about a kernel.
pub(crate) struct Descriptor {
    /// The exact counts of VGPRs and SGPRs, which only assembly keeps.
    pub exact: Option<(Figure, Figure)>,
    pub vgprs_allocated: Figure,
    /// The counts that round to the stored one.
    pub sgprs_within: Option<RangeInclusive<u32>>,
    pub agpr_room: Option<u32>,
    pub lds_bytes: Figure,
    pub scratch_bytes: Figure,
    pub wave_size: Figure,
    pub wgp_mode: Figure,
    pub dynamic_stack: bool,
}

/// What the kernels of one code object or assembly file have in common.
pub(crate) struct Origin<'a> {
    file: Arc<str>,
    target: Option<Target>,
    processor: Result<&'static Processor, Cow<'static, str>>,
    launch: &'a Launch,
    model: Arc<str>,
}

impl<'a> Origin<'a> {
    pub fn new(path: &Path, target: Option<Target>, launch: &'a Launch) -> Self {
        let processor = match &target {
            Some(target) => target
                .processor()
                .ok_or_else(|| format!("{target} is not a known target").into()),
            None => Err("the file names no target, and none was given".into()),
        };
        Self {
            file: path.to_string_lossy().into(),
            target,
            processor,
            launch,
            model: launch.model().into(),
        }
    }

    pub fn processor(&self) -> Result<&'static Processor, Cow<'static, str>> {
        self.processor.clone()
    }

    pub fn kernel(
        &self,
        name: String,
        descriptor: Descriptor,
        metadata: Option<&Metadata>,
    ) -> Kernel {
        let stated = |pick: fn(&Metadata) -> Option<u32>| match metadata {
            Some(metadata) => pick(metadata).ok_or(Cow::from("its metadata does not say")),
            None => Err("it has no metadata".into()),
        };
        let (vgprs, sgprs) = match &descriptor.exact {
            Some(exact) => exact.clone(),
            None => (stated(|m| m.vgprs), stated(|m| m.sgprs)),
        };
        let agprs = match self.processor {
            Ok(processor) if !processor.agprs => Ok(0),
            _ => stated(|m| m.agprs).or_else(|reason| descriptor.agpr_room.ok_or(reason)),
        };
        let workgroup_size = stated(|m| {
            let sizes = [m.required_workgroup_size, m.max_workgroup_size];
            sizes.into_iter().flatten().find(|&size| size > 0)
        });
        let fit = self.fit(&descriptor, &sgprs, workgroup_size.as_ref().ok().copied());
        let claims = metadata.map(|metadata| {
            let differs = |claim: Option<u32>, figure: &Figure| {
                claim.filter(|claim| figure.as_ref().is_ok_and(|figure| figure != claim))
            };
            Claims {
                vgprs: differs(metadata.vgprs, &vgprs),
                sgprs: differs(metadata.sgprs, &sgprs),
                lds_bytes: differs(metadata.lds_bytes, &descriptor.lds_bytes),
                scratch_bytes: differs(metadata.scratch_bytes, &descriptor.scratch_bytes),
                occupancy: fit
                    .as_ref()
                    .ok()
                    .and_then(|fit| fit.claimed(metadata, &descriptor)),
            }
        });

        let mut unknown = BTreeMap::new();
        let mut known = |key: &'static str, figure: Figure| {
            figure
                .map_err(|reason| unknown.insert(key.into(), reason))
                .ok()
        };
        Kernel {
            file: self.file.clone(),
            name,
            target: self.target.clone(),
            vgprs: known("vgprs", vgprs),
            vgprs_allocated: known("vgprs_allocated", descriptor.vgprs_allocated),
            agprs: known("agprs", agprs),
            sgprs: known("sgprs", sgprs),
            lds_bytes: known("lds_bytes", descriptor.lds_bytes),
            scratch_bytes: known("scratch_bytes", descriptor.scratch_bytes),
            vgpr_spills: known("vgpr_spills", stated(|m| m.vgpr_spills)),
            sgpr_spills: known("sgpr_spills", stated(|m| m.sgpr_spills)),
            limited_by: fit.as_ref().ok().map(|fit| fit.occupancy.limited_by),
            occupancy: known("occupancy", fit.map(|fit| fit.occupancy.waves)),
            model: Some(self.model.clone()),
            workgroup_size: known("workgroup_size", workgroup_size),
            dynamic_stack: descriptor.dynamic_stack || metadata.is_some_and(|m| m.dynamic_stack),
            line: None,
            metadata_differs: claims
                .filter(|claims| *claims != Claims::default())
                .map(Box::new),
            custom_config: metadata.and_then(|metadata| metadata.custom_config.clone()),
            unknown,
        }
    }

    /// The occupancy, unless it depends on something that is not known.
    fn fit(
        &self,
        descriptor: &Descriptor,
        sgprs: &Figure,
        size: Option<u32>,
    ) -> Result<Fit, Cow<'static, str>> {
        let processor = self.processor()?;
        let size = self
            .launch
            .workgroup_size
            .clone()
            .or(size.map(|size| size..=size));
        let within = descriptor.sgprs_within.clone().unwrap_or(0..=u32::MAX);
        let usage = Usage {
            vgprs: descriptor.vgprs_allocated.clone()?,
            // Hand-written metadata often leaves out the reserved registers.
            sgprs: sgprs
                .as_ref()
                .map_or(0, |&sgprs| sgprs)
                .clamp(*within.start(), *within.end()),
            lds_bytes: descriptor
                .lds_bytes
                .clone()?
                .saturating_add(self.launch.dynamic_lds_bytes),
            wave_size: descriptor.wave_size.clone()?,
            wgp_mode: descriptor.wgp_mode.clone()? != 0,
            // The range that clang assumes of a kernel that states none.
            workgroup_size: size.clone().unwrap_or(1..=MAX_WORKGROUP_SIZE),
        };
        let occupancy = processor.occupancy(&usage);
        let changes = |other: Usage| processor.occupancy(&other).waves != occupancy.waves;
        if let Err(reason) = sgprs
            && changes(Usage {
                sgprs: *within.end(),
                ..usage.clone()
            })
        {
            return Err(format!("it depends on the SGPRs, and {reason}").into());
        }
        if size.is_none() && usage.lds_bytes > 0 {
            let matters = |size| {
                let sized = Usage {
                    workgroup_size: size..=size,
                    ..usage.clone()
                };
                processor.occupancy(&sized).limited_by == Limit::Lds && changes(sized)
            };
            if (32..=MAX_WORKGROUP_SIZE).step_by(32).any(matters) {
                return Err("it depends on the workgroup size, which no metadata gives".into());
            }
        }
        Ok(Fit {
            processor,
            usage,
            occupancy,
        })
    }
}

struct Fit {
    processor: &'static Processor,
    usage: Usage,
    occupancy: Occupancy,
}

impl Fit {
    /// The occupancy that the metadata's VGPRs would give, if that is another.
    fn claimed(&self, metadata: &Metadata, descriptor: &Descriptor) -> Option<u32> {
        let Self {
            processor,
            usage,
            occupancy,
        } = self;
        let waves_with = |vgprs| {
            processor
                .occupancy(&Usage {
                    vgprs,
                    ..usage.clone()
                })
                .waves
        };
        let stated = metadata.vgprs?;
        let mut waves = waves_with(stated);
        // Compilers count the AGPRs in `.vgpr_count`; people may list them apart.
        if waves > occupancy.waves && !(metadata.compiled && processor.unified) {
            waves = waves_with(processor.total_vgprs(stated, metadata.agprs.unwrap_or(0)));
        }
        if waves == occupancy.waves {
            return None;
        }
        // A compiler that is told to keep occupancy down asks for just enough registers to do so.
        let fewest = processor.fewest_vgprs_for(occupancy.waves, usage.wave_size);
        let padded = match descriptor.exact {
            Some((Ok(vgprs), _)) => vgprs == fewest,
            _ => usage.vgprs == fewest.next_multiple_of(processor.vgpr_unit(usage.wave_size)),
        };
        (!(metadata.compiled && padded && waves > occupancy.waves)).then_some(waves)
    }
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
}
