//! One code object: its target, its descriptors, and the metadata that belongs to each.

use std::path::Path;

use object::elf::{EM_AMDGPU, SHT_DYNSYM, SHT_SYMTAB};
use object::read::elf::FileHeader;
use object::{LittleEndian as LE, ReadCache};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::code;
use super::elf::{DescriptorBytes, Elf, Symbol};
use super::source::Source;
use crate::cause::Result;
use crate::metadata::Document;
use crate::origin::{Descriptor, Origin};
use crate::{Form, Options, Processor, Target, Unit};

const HSA_ABI: u8 = 64;
const METADATA_NOTE: u32 = 32;
const MAX_METADATA_DEPTH: usize = 100;
const SGPR_UNIT: u32 = 8;

/// `id` is its id in a bundle, or empty.
pub fn read(source: Source, id: &str, path: &Path, options: &Options) -> Result<Unit> {
    let cache = ReadCache::new(source);
    let elf = Elf::parse(&cache)?;
    let ident = elf.header.e_ident();
    if elf.header.e_machine(LE) != EM_AMDGPU || ident.os_abi.0 != HSA_ABI {
        return Err("it is not a code object for the AMD HSA runtime".to_owned());
    }
    if ident.abi_version == 0 {
        return Err("it is a code object of version 2, which is not read".to_owned());
    }
    let (mut entries, mut named_target) = (Vec::new(), None);
    for note in elf.notes(b"AMDGPU", METADATA_NOTE)? {
        let mut input = rmp_serde::Deserializer::from_read_ref(note);
        input.set_max_depth(MAX_METADATA_DEPTH);
        let document = Document::deserialize(&mut input)
            .map_err(|cause| format!("its metadata is damaged: {cause}"))?;
        named_target = named_target.or_else(|| document.target.clone());
        entries.extend(document.into_kernels());
    }
    let target = target(
        elf.header.e_flags(LE).0,
        ident.abi_version,
        id,
        named_target,
    )?;

    let mut symbols = elf.symbols(SHT_SYMTAB)?;
    // Stripping may leave a kernel in the dynamic symbol table alone.
    if symbols.iter().filter_map(Symbol::kernel).count() < entries.len().max(1) {
        let seen: FxHashSet<_> = symbols.iter().map(|symbol| symbol.name).collect();
        let dynamic = elf.symbols(SHT_DYNSYM)?.into_iter();
        symbols.extend(dynamic.filter(|symbol| !seen.contains(symbol.name)));
    }
    let descriptors = symbols.iter().filter(|symbol| symbol.kernel().is_some());
    let descriptors: Vec<_> = descriptors
        .map(|symbol| Ok((symbol, elf.descriptor(symbol)?)))
        .collect::<Result<_>>()?;
    let code = match target.processor() {
        _ if options.skip_code => vec![Err("its instructions were not read"); descriptors.len()],
        processor => code::measure(source, &elf, &symbols, &descriptors, processor)?,
    };

    // Local symbols may share a name. Each takes the next entry of that name.
    let mut next_entry = FxHashMap::with_capacity_and_hasher(entries.len(), Default::default());
    let mut same_name = vec![None; entries.len()];
    for (index, entry) in entries.iter().enumerate().rev() {
        same_name[index] = next_entry
            .insert(entry.symbol.as_bytes(), (index, false))
            .map(|(later, _)| later);
    }
    let origin = Origin::new(path, Some(target.clone()), &options.launch);
    let mut unit = Unit::new(
        path,
        Form::CodeObject {
            bytes: source.len(),
        },
        Some(target),
    );
    unit.kernels.reserve_exact(descriptors.len());
    for ((symbol, bytes), code) in descriptors.into_iter().zip(code) {
        let entry = next_entry.get_mut(symbol.name).map(|slot| {
            let index = slot.0;
            *slot = (same_name[index].unwrap_or(index), true);
            &entries[index]
        });
        let name = text(symbol.kernel().unwrap_or_default());
        unit.kernels
            .push(origin.kernel(name, descriptor(bytes, &origin), entry, code));
    }
    let unused = next_entry.into_iter().filter(|(_, (_, is_used))| !is_used);
    unit.orphans = unused.map(|(symbol, _)| text(symbol)).collect();
    unit.orphans.sort_unstable();
    Ok(unit)
}

fn text(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(
        |_| String::from_utf8_lossy(bytes).into_owned(),
        str::to_owned,
    )
}

/// The target of the header's flags. A processor newer than our table is named elsewhere.
fn target(flags: u32, abi_version: u8, id: &str, in_metadata: Option<String>) -> Result<Target> {
    let in_bundle = id.parse::<Target>().ok();
    let Some(processor) = Processor::all()
        .iter()
        .find(|processor| processor.id == flags as u8)
    else {
        let named = in_metadata.and_then(|name| name.parse().ok()).or(in_bundle);
        let unknown = named.filter(|target| target.processor().is_none());
        return unknown.map_or_else(|| parse(format!("unknown-{:#04x}", flags as u8)), Ok);
    };
    if in_bundle
        .as_ref()
        .and_then(Target::processor)
        .is_some_and(|stated| stated != processor)
    {
        return Err(format!("it holds code for {}", processor.name()));
    }
    // Version 3 has one bit for a feature, and later ones two: unsupported, any, off, on.
    let [xnack, sramecc] = match abi_version {
        1 => [8, 9].map(|bit| (flags >> bit & 1) * 3),
        _ => [8, 10].map(|bit| flags >> bit & 3),
    };
    let sramecc = ["", "", ":sramecc-", ":sramecc+"][sramecc as usize];
    let xnack = ["", "", ":xnack-", ":xnack+"][xnack as usize];
    parse(format!("{}{sramecc}{xnack}", processor.name()))
}

fn parse(name: String) -> Result<Target> {
    Target::try_from(name).map_err(|error| error.to_string())
}

fn descriptor(bytes: &DescriptorBytes, origin: &Origin) -> Descriptor {
    let word = |offset: usize| u32::from_le_bytes(bytes.as_chunks().0[offset / 4]);
    let (resources_3, resources_1, properties) = (word(44), word(48), word(56));
    let processor = origin.processor();
    let known = processor.as_ref().ok().copied();
    let wave32 = known.is_some_and(Processor::has_wave32) && properties >> 10 & 1 == 1;
    let wave_size = if wave32 { 32 } else { 64 };
    let vgprs =
        processor.map(|processor| ((resources_1 & 63) + 1) * processor.vgpr_unit(wave_size));
    let sgprs = ((resources_1 >> 6 & 15) + 1) * SGPR_UNIT;
    let first_agpr = ((resources_3 & 63) + 1) * 4;
    // Any room above the first AGPR may be no more than rounding.
    let has_no_agprs = known.is_some_and(|processor| processor.unified) && vgprs == Ok(first_agpr);
    Descriptor {
        exact: None,
        vgprs_allocated: vgprs,
        sgprs_within: Some(sgprs - SGPR_UNIT + 1..=sgprs),
        agpr_room: has_no_agprs.then_some(0),
        lds_bytes: Ok(word(0)),
        scratch_bytes: Ok(word(4)),
        wave_size: Ok(wave_size),
        wgp_mode: Ok(resources_1 >> 29 & 1),
        dynamic_stack: properties >> 11 & 1 == 1,
    }
}
