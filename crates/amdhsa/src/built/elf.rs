//! The sections and symbols of an ELF file, each read when it is asked for.

use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as LE, ReadCache, ReadRef, StringTable};

use super::source::Source;
use crate::cause::Result;

const DESCRIPTOR_BYTES: usize = 64;
pub type DescriptorBytes = [u8; DESCRIPTOR_BYTES];

/// A section's name, and its offset and size if the file holds its contents.
type NamedSection<'a> = (&'a [u8], Option<(u64, u64)>);

/// A section's index, and an address.
pub type Place = (usize, u64);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol<'a> {
    pub place: Place,
    pub name: &'a [u8],
    pub size: u64,
    pub is_object: bool,
}

impl<'a> Symbol<'a> {
    /// The kernel of which this is the descriptor.
    pub fn kernel(&self) -> Option<&'a [u8]> {
        self.name.strip_suffix(b".kd").filter(|_| self.is_object)
    }
}

/// No other kind holds AMD GPU code.
pub fn is_64_bit_little_endian(source: Source) -> Result<bool> {
    match source.head(6)?[..] {
        [_, _, _, _, class, order] => Ok(class != 1 && order != 2),
        _ => Err("it is truncated".to_owned()),
    }
}

pub fn machine(source: Source) -> Result<Option<elf::Machine>> {
    let head = source.head(size_of::<FileHeader64<LE>>())?;
    let header = FileHeader64::<LE>::parse(&*head);
    Ok(header.ok().map(|header| header.e_machine(LE)))
}

fn damaged(error: object::Error) -> String {
    format!("the ELF file is truncated or damaged ({error})")
}

pub struct Elf<'a, 'b> {
    data: &'a ReadCache<Source<'b>>,
    size: u64,
    pub header: &'a FileHeader64<LE>,
    sections: &'a [SectionHeader64<LE>],
}

impl<'a, 'b> Elf<'a, 'b> {
    pub fn parse(data: &'a ReadCache<Source<'b>>) -> Result<Self> {
        let header = FileHeader64::<LE>::parse(data).map_err(damaged)?;
        header.endian().map_err(damaged)?;
        let sections = header.section_headers(LE, data).map_err(damaged)?;
        if sections.is_empty() {
            return Err("it has no section headers, which are needed to find kernels".to_owned());
        }
        let size = data.len().unwrap_or(0);
        let mut total: u64 = 0;
        for (offset, length) in sections[1..]
            .iter()
            .filter_map(|section| section.file_range(LE))
        {
            total = total.saturating_add(length);
            if length > 0 && (offset.saturating_add(length) > size || total > size) {
                return Err(
                    "its sections overlap or reach past its end: it is truncated or damaged"
                        .to_owned(),
                );
            }
        }
        Ok(Self {
            data,
            size,
            header,
            sections,
        })
    }

    fn section(&self, index: usize) -> Result<(&'a SectionHeader64<LE>, &'a [u8])> {
        let section = self
            .sections
            .get(index)
            .ok_or("it refers to a section that it does not have")?;
        Ok((section, section.data(LE, self.data).map_err(damaged)?))
    }

    /// Looks up names in a string table, within a budget: names may overlap without end.
    fn names(&self, index: usize) -> Result<impl FnMut(u32) -> Result<&'a [u8]> + use<'a>> {
        let bytes = self.section(index)?.1;
        let table: StringTable = StringTable::new(bytes);
        let mut budget = self.size.saturating_mul(4);
        Ok(move |offset| {
            let name = table
                .get(offset)
                .map_err(|()| "a name lies outside its string table")?;
            budget = budget
                .checked_sub(name.len() as u64)
                .ok_or("its names are longer than it is")?;
            Ok(name)
        })
    }

    pub fn named_sections(&self) -> Result<Vec<NamedSection<'a>>> {
        let mut name = self.names(self.header.shstrndx(LE, self.data).map_err(damaged)? as usize)?;
        let range =
            |section: &SectionHeader64<LE>| section.file_range(LE).filter(|&(_, size)| size > 0);
        self.sections[1..]
            .iter()
            .map(|section| Ok((name(section.sh_name(LE))?, range(section))))
            .collect()
    }

    /// The contents of every note of this owner and type.
    pub fn notes(&self, owner: &[u8], kind: u32) -> Result<Vec<&'a [u8]>> {
        let mut contents = Vec::new();
        for section in self.sections {
            for note in section
                .notes(LE, self.data)
                .map_err(damaged)?
                .into_iter()
                .flatten()
            {
                let note = note.map_err(damaged)?;
                if note.name() == owner && note.n_type(LE).0 == kind {
                    contents.push(note.desc());
                }
            }
        }
        Ok(contents)
    }

    /// The symbols of one table that lie in a section, in the order of their places.
    pub fn symbols(&self, kind: elf::SectionType) -> Result<Vec<Symbol<'a>>> {
        let sections = SectionTable::<FileHeader64<LE>, _>::new(self.sections, Default::default());
        let table = sections.symbols(LE, self.data, kind).map_err(damaged)?;
        let mut name = self.names(table.string_section().0)?;
        let mut defined = Vec::new();
        for (index, symbol) in table.enumerate() {
            let Some(section) = table.symbol_section(LE, symbol, index).map_err(damaged)? else {
                continue;
            };
            defined.push(Symbol {
                place: (section.0, symbol.st_value(LE)),
                name: name(symbol.st_name(LE))?,
                size: symbol.st_size(LE),
                is_object: symbol.st_type() == elf::STT_OBJECT,
            });
        }
        defined.sort_unstable();
        Ok(defined)
    }

    pub fn descriptor(&self, symbol: &Symbol) -> Result<&'a DescriptorBytes> {
        let (section, bytes) = self.section(symbol.place.0)?;
        let offset = symbol.place.1.checked_sub(section.sh_addr(LE));
        let descriptor =
            offset.and_then(|offset| bytes.get(offset.try_into().ok()?..)?.first_chunk());
        let name = symbol.name.escape_ascii();
        descriptor.ok_or_else(|| format!("the descriptor {name} lies outside its section"))
    }

    /// The offset in the file of a place among instructions, and the bytes up to its section's end.
    pub fn instructions_at(&self, (section, address): Place) -> Option<(u64, u64)> {
        let section = self.sections.get(section)?;
        let (offset, size) = section.file_range(LE)?;
        let skipped = address
            .checked_sub(section.sh_addr(LE))
            .filter(|&skipped| skipped < size)?;
        let is_code = section.sh_flags(LE).contains(elf::SHF_EXECINSTR);
        is_code.then_some((offset.checked_add(skipped)?, size - skipped))
    }
}
