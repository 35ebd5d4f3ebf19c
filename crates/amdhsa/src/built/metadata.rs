//! The MessagePack of a code object's notes. Most of it describes arguments, and is skipped.

use std::sync::Arc;

use rmp::Marker;
use rmp::decode::{
    read_array_len, read_bool, read_f32, read_f64, read_int, read_map_len, read_str_len,
};
use serde_json::Value;

use crate::kernel::Metadata;

const MAX_DEPTH: usize = 100;
const ENDS_EARLY: &str = "it ends early";

type Result<T> = std::result::Result<T, &'static str>;

/// What all the notes of one code object say.
#[derive(Default)]
pub struct Notes<'a> {
    /// Each kernel's `.symbol` and entry.
    pub kernels: Vec<(&'a [u8], Metadata)>,
    pub target: Option<&'a [u8]>,
}

impl<'a> Notes<'a> {
    pub fn add(&mut self, note: &'a [u8]) -> Result<()> {
        let mut input = Input(note);
        let first = self.kernels.len();
        let (mut target, mut custom_config) = (None, None);
        for _ in 0..input.map()? {
            match input.key()? {
                b"amdhsa.kernels" => {
                    for _ in 0..input.array()? {
                        self.kernels.push(input.kernel()?);
                    }
                }
                b"amdhsa.target" => target = Some(input.string()?),
                b"custom.config" => custom_config = Some(Arc::new(input.value(MAX_DEPTH)?)),
                _ => input.skip()?,
            }
        }
        for (_, metadata) in &mut self.kernels[first..] {
            metadata.compiled = target.is_some();
            metadata.custom_config = custom_config.clone();
        }
        self.target = self.target.or(target);
        Ok(())
    }
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn kernel(&mut self) -> Result<(&'a [u8], Metadata)> {
        let mut symbol = None;
        let mut entry = Metadata::default();
        for _ in 0..self.map()? {
            match self.key()? {
                b".symbol" => symbol = Some(self.string()?),
                b".vgpr_count" => entry.vgprs = Some(self.count()?),
                b".agpr_count" => entry.agprs = Some(self.count()?),
                b".sgpr_count" => entry.sgprs = Some(self.count()?),
                b".group_segment_fixed_size" => entry.lds_bytes = Some(self.count()?),
                b".private_segment_fixed_size" => entry.scratch_bytes = Some(self.count()?),
                b".vgpr_spill_count" => entry.vgpr_spills = Some(self.count()?),
                b".sgpr_spill_count" => entry.sgpr_spills = Some(self.count()?),
                b".max_flat_workgroup_size" => entry.max_workgroup_size = Some(self.count()?),
                b".reqd_workgroup_size" => {
                    let product: Result<u32> = (0..self.array()?)
                        .try_fold(1, |product, _| Ok(self.count()?.saturating_mul(product)));
                    entry.required_workgroup_size = Some(product?);
                }
                b".uses_dynamic_stack" => {
                    entry.dynamic_stack =
                        read_bool(&mut self.0).or(Err("expected true or false"))?;
                }
                _ => self.skip()?,
            }
        }
        Ok((symbol.ok_or("a kernel has no .symbol")?, entry))
    }

    fn map(&mut self) -> Result<u32> {
        read_map_len(&mut self.0).or(Err("expected a map"))
    }

    fn array(&mut self) -> Result<u32> {
        read_array_len(&mut self.0).or(Err("expected an array"))
    }

    fn count(&mut self) -> Result<u32> {
        read_int(&mut self.0).or(Err("expected a count"))
    }

    #[inline]
    fn string(&mut self) -> Result<&'a [u8]> {
        let length = read_str_len(&mut self.0).or(Err("expected a string"))?;
        self.0.split_off(..length as usize).ok_or(ENDS_EARLY)
    }

    /// A map's key; empty if it is no string.
    #[inline]
    fn key(&mut self) -> Result<&'a [u8]> {
        match self.marker()? {
            Marker::FixStr(length) => {
                Ok(&self.0.split_off(..=usize::from(length)).ok_or(ENDS_EARLY)?[1..])
            }
            Marker::Str8 | Marker::Str16 | Marker::Str32 => self.string(),
            _ => self.skip().map(|()| &[][..]),
        }
    }

    #[inline]
    fn marker(&self) -> Result<Marker> {
        self.0
            .first()
            .map(|&byte| Marker::from_u8(byte))
            .ok_or(ENDS_EARLY)
    }

    /// Passes over one value, however deep, by counting the values still due.
    #[inline]
    fn skip(&mut self) -> Result<()> {
        let bytes = self.0;
        let (mut at, mut due) = (0, 1_u64);
        while due > 0 {
            due -= 1;
            // The short forms, which nearly all values have, are told apart without a table.
            match *bytes.get(at).ok_or(ENDS_EARLY)? {
                byte @ 0xa0..=0xbf => at += usize::from(byte - 0xa0),
                0x00..=0x7f => {}
                byte @ 0x80..=0x8f => due += 2 * u64::from(byte - 0x80),
                _ => {
                    let (length, values) = extent(&bytes[at..])?;
                    at = at.saturating_add(length).min(bytes.len());
                    due = due.saturating_add(values);
                }
            }
            at += 1;
        }
        self.0 = bytes.get(at..).ok_or(ENDS_EARLY)?;
        Ok(())
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        let depth = depth
            .checked_sub(1)
            .ok_or("custom.config nests deeper than the limit of 100")?;
        Ok(match self.marker()? {
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
                let count = self.map()?;
                let entry = |_| {
                    let key = self.value(1)?;
                    Ok((
                        key.as_str().map_or_else(|| key.to_string(), str::to_owned),
                        self.value(depth)?,
                    ))
                };
                Value::Object((0..count).map(entry).collect::<Result<_>>()?)
            }
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => Value::Array(
                (0..self.array()?)
                    .map(|_| self.value(depth))
                    .collect::<Result<_>>()?,
            ),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
                String::from_utf8_lossy(self.string()?).into()
            }
            Marker::True | Marker::False => read_bool(&mut self.0).or(Err(ENDS_EARLY))?.into(),
            Marker::F32 => read_f32(&mut self.0).or(Err(ENDS_EARLY))?.into(),
            Marker::F64 => read_f64(&mut self.0).or(Err(ENDS_EARLY))?.into(),
            _ => {
                let number = read_int::<i64, _>(&mut { self.0 }).ok();
                self.skip()?;
                number.into()
            }
        })
    }
}

/// For the value that starts `bytes`: the bytes after its marker, and the values that it contains.
fn extent(bytes: &[u8]) -> Result<(usize, u64)> {
    let number = |width: usize| -> Result<u32> {
        let digits = bytes.get(1..=width).ok_or(ENDS_EARLY)?;
        Ok(digits
            .iter()
            .fold(0, |number, &digit| number << 8 | u32::from(digit)))
    };
    let sized = |width, extra| Ok(((number(width)? as usize).saturating_add(width + extra), 0));
    match Marker::from_u8(bytes[0]) {
        Marker::FixPos(_) | Marker::FixNeg(_) | Marker::Null | Marker::True | Marker::False => {
            Ok((0, 0))
        }
        Marker::U8 | Marker::I8 => Ok((1, 0)),
        Marker::U16 | Marker::I16 | Marker::FixExt1 => Ok((2, 0)),
        Marker::FixExt2 => Ok((3, 0)),
        Marker::U32 | Marker::I32 | Marker::F32 => Ok((4, 0)),
        Marker::FixExt4 => Ok((5, 0)),
        Marker::U64 | Marker::I64 | Marker::F64 => Ok((8, 0)),
        Marker::FixExt8 => Ok((9, 0)),
        Marker::FixExt16 => Ok((17, 0)),
        Marker::FixStr(length) => Ok((length.into(), 0)),
        Marker::Str8 | Marker::Bin8 => sized(1, 0),
        Marker::Str16 | Marker::Bin16 => sized(2, 0),
        Marker::Str32 | Marker::Bin32 => sized(4, 0),
        Marker::Ext8 => sized(1, 1),
        Marker::Ext16 => sized(2, 1),
        Marker::Ext32 => sized(4, 1),
        Marker::FixArray(count) => Ok((0, count.into())),
        Marker::Array16 => Ok((2, number(2)?.into())),
        Marker::Array32 => Ok((4, number(4)?.into())),
        Marker::FixMap(count) => Ok((0, 2 * u64::from(count))),
        Marker::Map16 => Ok((2, 2 * u64::from(number(2)?))),
        Marker::Map32 => Ok((4, 2 * u64::from(number(4)?))),
        Marker::Reserved => Err("it is not MessagePack"),
    }
}
