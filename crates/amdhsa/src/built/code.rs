//! The size and hash of each kernel's instructions.

use std::collections::BTreeMap;
use std::io::Read;

use object::LittleEndian as LE;
use object::elf::ET_REL;
use object::read::elf::FileHeader;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::addresses;
use super::elf::{DescriptorBytes, Elf, Place, Symbol};
use super::source::Source;
use crate::cause::Result;
use crate::origin::Code;
use crate::{CodeHash, Processor};

/// How deep calls are followed. Saved lists hold hashes, so this must never change.
const CALL_DEPTH: usize = 32;
/// Functions without a size can overlap, so a file's bytes may be read this many times.
const MAX_READS: u64 = 16;
/// Where a descriptor has the distance from itself to its kernel.
const ENTRY_FIELD: usize = 16;
/// Zeros, `s_nop 0` and `s_code_end`.
const PADDING: [u32; 3] = [0, 0xbf80_0000, 0xbf9f_0000];

struct Function {
    bytes: u32,
    hash: u64,
    callees: Vec<usize>,
}

/// The code of each descriptor's kernel.
pub fn measure(
    source: Source,
    elf: &Elf,
    symbols: &[Symbol],
    descriptors: &[(&Symbol, &DescriptorBytes)],
    processor: Option<&Processor>,
) -> Result<Vec<Code>> {
    let labels = symbols
        .iter()
        .filter(|symbol| elf.instructions_at(symbol.place).is_some());
    let entries = entries(elf, labels.clone(), descriptors);
    let mut sizes: BTreeMap<_, _> = entries.iter().flatten().map(|&place| (place, 0)).collect();
    sizes.extend(
        labels
            .filter(|symbol| symbol.size > 0)
            .map(|symbol| (symbol.place, symbol.size)),
    );

    let mut found = Found::default();
    let kernels: Vec<_> = entries
        .iter()
        .map(|entry| entry.map(|place| found.number(place)))
        .collect();
    let mut functions = Vec::new();
    let mut budget = source.len().saturating_mul(MAX_READS);
    let mut buffer = Vec::new();
    while let Some(&place @ (section, address)) = found.places.get(functions.len()) {
        let (offset, room) = elf.instructions_at(place).unwrap_or_default();
        let stated = sizes.get(&place).copied().filter(|&size| size > 0);
        // Hand-written kernels and stripped functions have no size, and reach up to the next one.
        let up_to_next = || {
            sizes
                .range(place..=(section, u64::MAX))
                .find(|(next, _)| **next > place)
                .map(|(next, _)| next.1 - address)
        };
        let length = stated
            .or_else(up_to_next)
            .unwrap_or(room)
            .min(room)
            .min(u32::MAX.into());
        let Some(left) = budget.checked_sub(length) else {
            return Ok(vec![
                Err("too many of the file's functions overlap");
                entries.len()
            ]);
        };
        budget = left;
        if buffer.len() < length as usize {
            buffer.resize(length as usize, 0);
        }
        let mut code = &mut buffer[..length as usize];
        source
            .after(offset)
            .read_exact(code)
            .map_err(|error| error.to_string())?;
        while stated.is_none()
            && code
                .last_chunk()
                .is_some_and(|word| PADDING.contains(&u32::from_le_bytes(*word)))
        {
            code = code.split_at_mut(code.len() - 4).0;
        }
        let callees = addresses::blank(code, processor)
            .into_iter()
            .map(|distance| (section, address.wrapping_add_signed(distance)))
            .filter(|&target| elf.instructions_at(target).is_some())
            .map(|target| found.number(target))
            .collect();
        functions.push(Function {
            bytes: code.len() as u32,
            hash: xxh3_64(code),
            callees,
        });
    }
    let hashes = with_callees(&functions);
    let code = |number: usize| (functions[number].bytes, CodeHash(hashes[number]));
    Ok(kernels
        .into_iter()
        .map(|number| {
            number
                .map(code)
                .ok_or("its instructions are not in the file")
        })
        .collect())
}

/// Where each kernel starts.
fn entries<'a>(
    elf: &Elf,
    labels: impl Iterator<Item = &'a Symbol<'a>>,
    descriptors: &[(&Symbol, &DescriptorBytes)],
) -> Vec<Option<Place>> {
    // Until it is linked, a descriptor does not say.
    if elf.header.e_type(LE) == ET_REL {
        let places: FxHashMap<_, _> = labels.map(|label| (label.name, label.place)).collect();
        return Vec::from_iter(
            descriptors
                .iter()
                .map(|(symbol, _)| places.get(symbol.kernel()?).copied()),
        );
    }
    let sections: BTreeMap<_, _> = labels.map(|label| (label.place.1, label.place.0)).collect();
    let entry = |(symbol, bytes): &(&Symbol, &DescriptorBytes)| {
        let distance = i64::from_le_bytes(*bytes[ENTRY_FIELD..].first_chunk()?);
        let address = symbol.place.1.wrapping_add_signed(distance);
        Some((*sections.get(&address)?, address))
    };
    descriptors.iter().map(entry).collect()
}

/// The functions that kernels lead to, numbered in the order in which they were met.
#[derive(Default)]
struct Found {
    places: Vec<Place>,
    numbers: FxHashMap<Place, usize>,
}

impl Found {
    fn number(&mut self, place: Place) -> usize {
        *self.numbers.entry(place).or_insert_with(|| {
            self.places.push(place);
            self.places.len() - 1
        })
    }
}

/// Mixes into each function's hash those of what it calls, one level a round, so recursion is no trouble.
fn with_callees(functions: &[Function]) -> Vec<u64> {
    let mut hashes: Vec<_> = functions.iter().map(|function| function.hash).collect();
    for _ in 0..CALL_DEPTH {
        let mix = |hash, &callee: &usize| xxh3_64_with_seed(&hashes[callee].to_le_bytes(), hash);
        hashes = functions
            .iter()
            .map(|function| function.callees.iter().fold(function.hash, mix))
            .collect();
    }
    hashes
}
