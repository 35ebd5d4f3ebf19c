//! The flatbuffers of an IREE module, which hold each code object as it is.
//!
//! Their schema changes between releases, so the code objects are found by their own headers.

use std::path::Path;

use memchr::memmem;
use object::LittleEndian as LE;
use object::elf::{EM_AMDGPU, FileHeader64};
use object::read::elf::FileHeader;

use crate::built::{self, Source};
use crate::magic::ELF;
use crate::{Error, Inventory, Options};

/// The member that makes a zip archive a module.
pub const MAIN_MEMBER: &str = "module.fb";
const PTX: &[u8] = b"\n.target sm_";

pub fn read(path: &Path, mut bytes: &[u8], options: &Options) -> Result<Inventory, Error> {
    let mut found = Inventory::default();
    if memmem::find(bytes, PTX).is_some() {
        found.cuda_files.push(path.to_owned());
    }
    let finder = memmem::Finder::new(ELF);
    while let Some(start) = finder.find(bytes) {
        bytes = &bytes[start..];
        let length = match FileHeader64::<LE>::parse(bytes) {
            Ok(header) if header.e_machine(LE) == EM_AMDGPU => {
                // The linker puts the section headers last.
                let headers = u64::from(header.e_shnum(LE)) * u64::from(header.e_shentsize(LE));
                let end = header.e_shoff(LE).saturating_add(headers);
                let length = end.clamp(size_of_val(header) as u64, bytes.len() as u64) as usize;
                found.append(built::read(
                    path,
                    Source::memory(&bytes[..length]),
                    options,
                )?);
                length
            }
            _ => ELF.len(),
        };
        bytes = &bytes[length..];
    }
    Ok(found)
}
