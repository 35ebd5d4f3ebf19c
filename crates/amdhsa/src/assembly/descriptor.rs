//! The descriptor that an `.amdhsa_kernel` block stands for.

use std::ops::RangeInclusive;

use super::sources::Place;
use super::symbols::{Symbols, Value};
use crate::origin::{Descriptor, Figure, Origin};
use crate::{Error, Processor, Target};

/// The SGPRs that the hardware fills in for each unit of a field.
const USER_SGPRS: [(&str, u32); 8] = [
    ("user_sgpr_private_segment_buffer", 4),
    ("user_sgpr_dispatch_ptr", 2),
    ("user_sgpr_queue_ptr", 2),
    ("user_sgpr_kernarg_segment_ptr", 2),
    ("user_sgpr_dispatch_id", 2),
    ("user_sgpr_flat_scratch_init", 2),
    ("user_sgpr_private_segment_size", 1),
    ("user_sgpr_kernarg_preload_length", 1),
];

/// The descriptor has six bits for VGPRs.
const MAX_VGPR_UNITS: u32 = 64;
const FLAG: RangeInclusive<u32> = 0..=1;
const ANY: RangeInclusive<u32> = 0..=u32::MAX;

pub struct Block {
    pub name: String,
    pub place: Place,
    pub fields: Vec<Field>,
    /// A block that is never closed, or one without fields. It only gives a name for sure.
    pub is_stub: bool,
}

pub struct Field {
    pub name: &'static str,
    pub value: Value,
    pub place: Place,
}

type Checked<T> = Result<T, Error>;

impl Block {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The descriptor, now that every symbol has been seen.
    pub fn evaluate(
        &self,
        symbols: &mut Symbols,
        origin: &Origin,
        target: Option<&Target>,
    ) -> Checked<Descriptor> {
        let processor = origin.processor();
        let known = processor.as_ref().ok().copied();
        if let Some(processor) = known {
            self.check_fields_exist(processor)?;
        }
        let mut fields = Fields {
            block: self,
            symbols,
        };

        let wave32 = known.is_some_and(Processor::has_wave32);
        let wave_size = fields
            .or_default("wavefront_size32", FLAG, wave32.into())?
            .map(|wave32| 64 >> wave32);
        let unit = processor
            .clone()
            .and_then(|processor| Ok(processor.vgpr_unit(wave_size.clone()?)));
        let most_vgprs = MAX_VGPR_UNITS * unit.clone().unwrap_or(16);
        let vgprs = fields.required("next_free_vgpr", 0..=most_vgprs)?;
        let sgprs = fields.total_sgprs(origin, target.is_some_and(Target::may_use_xnack))?;
        let agpr_room = match known {
            Some(processor) if processor.unified => fields.agpr_room(&vgprs)?,
            _ => None,
        };
        let mut size = |name| {
            if self.is_stub {
                fields.required(name, ANY)
            } else {
                fields.or_default(name, ANY, 0)
            }
        };
        Ok(Descriptor {
            vgprs_allocated: vgprs
                .clone()
                .and_then(|vgprs| Ok(vgprs.max(1).next_multiple_of(unit?))),
            exact: Some((vgprs, sgprs)),
            sgprs_within: None,
            agpr_room,
            lds_bytes: size("group_segment_fixed_size")?,
            scratch_bytes: size("private_segment_fixed_size")?,
            wave_size,
            wgp_mode: fields.or_default("workgroup_processor_mode", FLAG, 1)?,
            dynamic_stack: fields.or_default("uses_dynamic_stack", FLAG, 0)? == Ok(1),
        })
    }

    /// Such a field shows that the file was written for another target.
    fn check_fields_exist(&self, processor: &Processor) -> Checked<()> {
        let exists = |field: &&Field| match field.name {
            "accum_offset" | "tg_split" => processor.unified,
            "wavefront_size32" => processor.has_wave32(),
            "workgroup_processor_mode" => processor.wgp,
            _ => true,
        };
        match self.fields.iter().find(|field| !exists(field)) {
            Some(field) => Err(field.place.error(format!(
                "{} has no .amdhsa_{}",
                processor.name(),
                field.name
            ))),
            None => Ok(()),
        }
    }
}

struct Fields<'a> {
    block: &'a Block,
    symbols: &'a mut Symbols,
}

impl Fields<'_> {
    fn get(&mut self, name: &str, range: RangeInclusive<u32>) -> Checked<Option<Figure>> {
        let Some(field) = self.block.field(name) else {
            return Ok(None);
        };
        let number = match self.symbols.evaluate(field.value) {
            Ok(number) => number,
            Err(unknown) => return Ok(Some(Err(unknown.to_string().into()))),
        };
        match u32::try_from(number) {
            Ok(number) if range.contains(&number) => Ok(Some(Ok(number))),
            _ => {
                let (low, high) = range.into_inner();
                Err(field.place.error(format!(
                    ".amdhsa_{name} is {number}, out of the range {low} to {high}"
                )))
            }
        }
    }

    fn or_default(
        &mut self,
        name: &str,
        range: RangeInclusive<u32>,
        default: u32,
    ) -> Checked<Figure> {
        Ok(self.get(name, range)?.unwrap_or(Ok(default)))
    }

    fn required(&mut self, name: &str, range: RangeInclusive<u32>) -> Checked<Figure> {
        match self.get(name, range)? {
            Some(figure) => Ok(figure),
            None if self.block.is_stub => Ok(Err("its block is unfinished".into())),
            None => Err(self.block.place.error(format!(
                "the kernel {} needs .amdhsa_{name}",
                self.block.name
            ))),
        }
    }

    fn agpr_room(&mut self, vgprs: &Figure) -> Checked<Option<u32>> {
        let most = vgprs
            .as_ref()
            .map_or(256, |vgprs| vgprs.next_multiple_of(4).clamp(4, 256));
        let Ok(offset) = self.required("accum_offset", 4..=most)? else {
            return Ok(None);
        };
        if offset % 4 != 0 {
            return Err(self.block.place.error(format!(
                ".amdhsa_accum_offset is {offset}, no multiple of 4"
            )));
        }
        Ok(vgprs
            .as_ref()
            .ok()
            .map(|vgprs| vgprs.saturating_sub(offset)))
    }

    fn total_sgprs(&mut self, origin: &Origin, may_use_xnack: bool) -> Checked<Figure> {
        let most = match origin.processor().map(Processor::generation) {
            Ok(..=7) => 104,
            Ok(8 | 9) => 102,
            _ => u16::MAX.into(),
        };
        let own = self.required("next_free_sgpr", 0..=most)?;
        let preloaded = self.preloaded_sgprs()?;
        let vcc = self.or_default("reserve_vcc", FLAG, 1)?;
        let flat_scratch = self.or_default("reserve_flat_scratch", FLAG, 1)?;
        // The assembler accepts this field only if it agrees with the command line.
        let xnack = self.or_default("reserve_xnack_mask", FLAG, may_use_xnack.into())?;
        Ok(own.and_then(|own| {
            let processor = origin.processor()?;
            let reserved = processor.reserved_sgprs(vcc? == 1, flat_scratch? == 1, xnack? == 1);
            Ok(processor
                .fixed_sgprs
                .unwrap_or(own.max(preloaded) + reserved))
        }))
    }

    /// Preloaded arguments take their SGPRs even if no instruction reads them.
    fn preloaded_sgprs(&mut self) -> Checked<u32> {
        let mut count = |name| Ok::<_, Error>(self.get(name, 0..=63)?.and_then(Figure::ok));
        if count("user_sgpr_kernarg_preload_length")?.unwrap_or(0) == 0 {
            return Ok(0);
        }
        match count("user_sgpr_count")? {
            Some(total) => Ok(total),
            None => USER_SGPRS
                .iter()
                .map(|(name, each)| Ok(each * count(name)?.unwrap_or(0)))
                .sum(),
        }
    }
}
