//! How a kernel's figures follow from its descriptor and its metadata.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use crate::kernel::{USUAL_WORKGROUP_SIZE, workgroup_sizes};
use crate::metadata::{Count, Metadata};
use crate::occupancy::MAX_WORKGROUP_SIZE;
use crate::{Claims, CodeHash, Kernel, Launch, Limit, Occupancy, Processor, Target, Usage};

/// A number, or why there is none.
pub(crate) type Figure = Result<u32, Cow<'static, str>>;

/// The size and hash of a kernel's instructions, or why there are none.
pub(crate) type Code = Result<(u32, CodeHash), &'static str>;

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
        code: Code,
    ) -> Kernel {
        let stated = |pick: fn(&Metadata) -> Option<Count>| match metadata {
            Some(metadata) => Ok(pick(metadata).ok_or("its metadata does not say")?.0),
            None => Figure::Err("it has no metadata".into()),
        };
        let (vgprs, sgprs) = match &descriptor.exact {
            Some(exact) => exact.clone(),
            None => (stated(|m| m.vgprs), stated(|m| m.sgprs)),
        };
        let agprs = match self.processor {
            Ok(processor) if !processor.agprs => Ok(0),
            _ => stated(|m| m.agprs).or_else(|reason| descriptor.agpr_room.ok_or(reason)),
        };
        let required_size = metadata
            .and_then(|m| m.required_workgroup_size)
            .map(|sizes| {
                sizes
                    .map(|size| size.0)
                    .into_iter()
                    .fold(1, u32::saturating_mul)
            });
        let workgroup_size = match required_size {
            Some(size @ 1..) => Ok(size),
            _ => stated(|m| m.max_workgroup_size.filter(|size| size.0 > 0)),
        };
        let fit = self.fit(&descriptor, &sgprs, workgroup_size.as_ref().ok().copied());
        // Compilers write the largest size for a kernel without launch bounds.
        let states_size = required_size > Some(0)
            || workgroup_size
                .as_ref()
                .is_ok_and(|&size| size < MAX_WORKGROUP_SIZE);
        let usual_fit = (!states_size && self.launch.workgroup_size.is_none())
            .then(|| self.fit(&descriptor, &sgprs, Some(USUAL_WORKGROUP_SIZE)));
        let claims = metadata.map(|metadata| {
            let differs = |claim: Option<Count>, figure: &Figure| {
                Some(claim?.0).filter(|claim| figure.as_ref().is_ok_and(|figure| figure != claim))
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
        if let Err(reason) = code {
            unknown.insert("code_hash".into(), reason.into());
        }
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
            occupancy_at_256: usual_fit.and_then(|fit| Some(fit.ok()?.occupancy.waves)),
            wave_size: known("wave_size", self.processor().and(descriptor.wave_size)),
            cu_mode: self.processor().is_ok_and(|processor| processor.wgp)
                && descriptor.wgp_mode == Ok(0),
            code_bytes: known(
                "code_bytes",
                code.map(|(bytes, _)| bytes).map_err(Cow::from),
            ),
            code_hash: code.ok().map(|(_, hash)| hash),
            triton: None,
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
            workgroup_size: workgroup_sizes(self.launch, size),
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
        if size.is_none() && self.launch.workgroup_size.is_none() && usage.lds_bytes > 0 {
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
        let (stated, agprs) = (metadata.vgprs?.0, metadata.agprs.map_or(0, |it| it.0));
        let mut waves = waves_with(stated);
        // Compilers count the AGPRs in `.vgpr_count`; people may list them apart.
        if waves > occupancy.waves && !(metadata.compiled && processor.unified) {
            waves = waves_with(processor.total_vgprs(stated, agprs));
        }
        if waves == occupancy.waves {
            return None;
        }
        // A compiler that is told to keep occupancy down asks for just enough registers to do so.
        let fewest = processor.fewest_vgprs_for(
            processor.waves_by_vgprs(usage.vgprs, usage.wave_size),
            usage.wave_size,
        );
        let padded = match descriptor.exact {
            Some((Ok(vgprs), _)) => vgprs == fewest,
            _ => usage.vgprs == fewest.next_multiple_of(processor.vgpr_unit(usage.wave_size)),
        };
        (!(metadata.compiled && padded && waves > occupancy.waves)).then_some(waves)
    }
}
