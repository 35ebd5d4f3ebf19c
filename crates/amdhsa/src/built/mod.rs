//! Machine code: finds the code objects in a file, and reads them in place and in parallel.

mod addresses;
mod bundle;
mod code;
mod code_object;
mod compressed;
mod elf;
mod offload_binary;
mod source;

use std::path::Path;

use object::ReadCache;
use object::elf::{EM_AMDGPU, EM_CUDA};
use object::read::archive::ArchiveFile;

use self::bundle::Entry;
use self::elf::Elf;
pub(crate) use self::source::Source;
use crate::cause::Result;
use crate::magic::{ARCHIVE, BUNDLE, COMPRESSED, ELF, THIN_ARCHIVE};
use crate::parallel::in_parallel;
use crate::{Error, Inventory, Options, Unit};

const BITCODE: &[u8] = b"BC\xc0\xde";

pub(crate) fn read(
    path: &Path,
    source: Source,
    options: &Options,
) -> std::result::Result<Inventory, Error> {
    let mut search = Search {
        path,
        options,
        parts: Vec::new(),
    };
    search
        .file(source)
        .map_err(|cause| Error::invalid(path, cause))?;
    let mut inventory = Inventory::default();
    let mut elsewhere = Vec::new();
    for found in in_parallel(&search.parts, |part| search.read(part)) {
        for found in found.map_err(|cause| Error::invalid(path, cause))? {
            match found {
                Found::Unit(unit) => inventory.units.push(unit),
                Found::Cuda => inventory.cuda_files = vec![path.to_owned()],
                Found::Elsewhere(cause) if elsewhere.contains(&cause) => {}
                Found::Elsewhere(cause) => elsewhere.push(cause),
            }
        }
    }
    if inventory.units.is_empty() && !elsewhere.is_empty() {
        return Err(Error::Elsewhere {
            path: path.to_owned(),
            cause: elsewhere.join("; "),
        });
    }
    let warning = |cause| {
        format!(
            "{}: some of its GPU code is elsewhere: {cause}",
            path.display()
        )
    };
    inventory.warnings = elsewhere.iter().map(warning).collect();
    Ok(inventory)
}

/// A piece of a file that one thread reads.
enum Part<'a> {
    /// A code object or the like, and its id in a bundle.
    Entry(Source<'a>, String),
    Compressed(Source<'a>),
    Done(Vec<Found>),
}

#[derive(Clone)]
enum Found {
    Unit(Unit),
    Elsewhere(&'static str),
    Cuda,
}

/// Finds the parts of a file from its headers alone, and then reads each.
struct Search<'a> {
    path: &'a Path,
    options: &'a Options,
    parts: Vec<Part<'a>>,
}

impl<'a> Search<'a> {
    fn file(&mut self, source: Source<'a>) -> Result<()> {
        if source.starts_with(THIN_ARCHIVE)? {
            self.elsewhere("a thin archive only names its object files");
            Ok(())
        } else if source.starts_with(ARCHIVE)? {
            self.archive(source)
        } else if self.object(source)? {
            Ok(())
        } else {
            Err("it is truncated".to_owned())
        }
    }

    fn archive(&mut self, source: Source<'a>) -> Result<()> {
        let cache = ReadCache::new(source);
        let damaged = |error| format!("the archive is truncated or damaged ({error})");
        for member in ArchiveFile::parse(&cache).map_err(damaged)?.members() {
            let member = member.map_err(damaged)?;
            let (offset, size) = member.file_range();
            let found = source
                .slice(offset, size, "it")
                .and_then(|member| self.object(member));
            found.map_err(|cause| format!("member {}: {cause}", member.name().escape_ascii()))?;
        }
        Ok(())
    }

    /// Says whether this is an ELF file or a bundle.
    fn object(&mut self, source: Source<'a>) -> Result<bool> {
        if source.starts_with(ELF)? {
            self.elf(source)?;
        } else if source.starts_with(BUNDLE)? || source.starts_with(COMPRESSED)? {
            self.bundles(source)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn elf(&mut self, source: Source<'a>) -> Result<()> {
        if !elf::is_64_bit_little_endian(source)? {
            return Ok(());
        }
        if self.gpu_code(source)? {
            return Ok(());
        }
        let cache = ReadCache::new(source);
        let sections = Elf::parse(&cache)?.named_sections()?;
        if sections
            .iter()
            .any(|(name, _)| matches!(*name, b".rocm_kpack_ref" | b".rocm_kpack_manifest"))
        {
            self.elsewhere("it was split off into .kpack archives");
            return Ok(());
        }
        for (name, range) in sections {
            let contents = range
                .map(|(offset, size)| source.slice(offset, size, "a section"))
                .transpose()?;
            match (name, contents) {
                (b".hip_fatbin", Some(contents)) if contents.skip_zeros()?.len() > 0 => {
                    self.bundles(contents)?
                }
                (b".llvm.offloading", Some(contents)) => self.offload_binaries(contents)?,
                (b".hip_fatbin" | b".llvm.offloading", _) => {
                    self.elsewhere("the section for it is empty, as in a debug file")
                }
                (b".nv_fatbin" | b"__nv_relfatbin", _) => self.cuda(),
                // With relocatable device code, each entry of the bundle is a section.
                (_, Some(contents)) if name.starts_with(BUNDLE) => {
                    self.parts.push(Part::Entry(
                        contents,
                        String::from_utf8_lossy(&name[BUNDLE.len()..]).into(),
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn offload_binaries(&mut self, section: Source<'a>) -> Result<()> {
        let images = offload_binary::images(section)
            .map_err(|cause| format!("its .llvm.offloading section: {cause}"))?;
        for image in images {
            if image.starts_with(BITCODE)? {
                self.parts.push(Part::Entry(image, String::new()));
            } else {
                self.gpu_code(image)?;
            }
        }
        Ok(())
    }

    /// Says whether this is an ELF file for a GPU.
    fn gpu_code(&mut self, source: Source<'a>) -> Result<bool> {
        match elf::machine(source)? {
            Some(EM_AMDGPU) => self.parts.push(Part::Entry(source, String::new())),
            Some(EM_CUDA) => self.cuda(),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Bundles one after another, with zeros between them.
    fn bundles(&mut self, mut rest: Source<'a>) -> Result<()> {
        loop {
            rest = rest.skip_zeros()?;
            if rest.len() == 0 {
                return Ok(());
            }
            let length = self
                .bundle(rest)
                .map_err(|cause| format!("the bundle at byte {}: {cause}", rest.start()))?;
            rest = rest.after(length);
        }
    }

    /// Gives the length of the bundle that starts `source`.
    fn bundle(&mut self, source: Source<'a>) -> Result<u64> {
        if !source.starts_with(COMPRESSED)? {
            let table = bundle::Table::read(&mut source.buffered())?;
            for Entry { offset, size, id } in table.entries {
                let entry = source.slice(offset, size, &format!("entry {}", id.escape_debug()))?;
                self.parts.push(Part::Entry(entry, id));
            }
            return Ok(table.length);
        }
        match compressed::Header::read(&mut source.after(0))?.length {
            Some(length) => {
                self.parts.push(Part::Compressed(source.slice(
                    0,
                    length,
                    "its stated size",
                )?));
                Ok(length)
            }
            // The end of a version 1 bundle is found only by unpacking it.
            None => {
                let (found, length) = self.compressed(source)?;
                self.parts.push(Part::Done(found));
                Ok(length)
            }
        }
    }

    fn cuda(&mut self) {
        self.parts.push(Part::Done(vec![Found::Cuda]));
    }

    fn elsewhere(&mut self, cause: &'static str) {
        self.parts.push(Part::Done(vec![Found::Elsewhere(cause)]));
    }

    fn read(&self, part: &Part) -> Result<Vec<Found>> {
        match part {
            Part::Entry(source, id) => Ok(Vec::from_iter(self.entry(*source, id)?)),
            Part::Compressed(source) => match self.compressed(*source) {
                Ok((found, _)) => Ok(found),
                Err(cause) => Err(format!("the bundle at byte {}: {cause}", source.start())),
            },
            Part::Done(found) => Ok(found.clone()),
        }
    }

    fn compressed(&self, source: Source) -> Result<(Vec<Found>, u64)> {
        let mut found = Vec::new();
        let length = compressed::unpack(source, |bytes, id| {
            found.extend(self.entry(Source::memory(bytes), id)?);
            Ok(())
        })?;
        Ok((found, length))
    }

    fn entry(&self, source: Source, id: &str) -> Result<Option<Found>> {
        if id.starts_with("host-") {
            return Ok(None);
        }
        if id.contains("nvptx") {
            return Ok(Some(Found::Cuda));
        }
        if id.contains("spirv") {
            return Ok(Some(Found::Elsewhere(
                "SPIR-V is compiled only when it is loaded",
            )));
        }
        if source.starts_with(BITCODE)? {
            return Ok(Some(Found::Elsewhere(
                "it is compiled no further than IR, so read what it is linked into",
            )));
        }
        // Compilers after LLVM 22 call the architecture amdgpu.
        if !id.is_empty() && !id.contains("amdgcn") && !id.contains("amdgpu") {
            return Ok(None);
        }
        match code_object::read(source, id, self.path, self.options) {
            Ok(unit) => Ok(Some(Found::Unit(unit))),
            Err(cause) if id.is_empty() => Err(cause),
            Err(cause) => Err(format!("entry {}: {cause}", id.escape_debug())),
        }
    }
}
