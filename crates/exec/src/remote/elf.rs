//! What an ELF file asks of the dynamic loader.

use std::path::{Path, PathBuf};

use object::read::elf::{Dyn, FileHeader};
use object::{Endianness, elf};

pub(super) const MAGIC: &[u8] = b"\x7fELF";

#[derive(Debug, Default)]
pub(super) struct Needs {
    pub libraries: Vec<String>,
    /// `DT_RPATH`, which outranks `LD_LIBRARY_PATH`.
    pub early_folders: Vec<String>,
    /// `DT_RUNPATH`, which does not.
    pub late_folders: Vec<String>,
}

impl Needs {
    pub(super) fn of(bytes: &[u8]) -> Self {
        let needs = Self::read::<elf::FileHeader64<Endianness>>(bytes);
        (needs.or_else(|| Self::read::<elf::FileHeader32<Endianness>>(bytes))).unwrap_or_default()
    }

    fn read<Elf: FileHeader<Endian = Endianness>>(bytes: &[u8]) -> Option<Self> {
        let header = Elf::parse(bytes).ok()?;
        let endian = header.endian().ok()?;
        let sections = header.sections(endian, bytes).ok()?;
        let (entries, link) = sections.dynamic(endian, bytes).ok()??;
        let strings = sections.strings(endian, bytes, link).ok()?;
        let texts = |tag| {
            let tagged = entries.iter().filter(move |it| it.d_tag(endian) == tag);
            let texts = tagged.filter_map(|it| it.string(endian, strings).ok());
            Vec::from_iter(texts.map(|text| String::from_utf8_lossy(text).into_owned()))
        };
        let folders = |tag| {
            let lists = texts(tag);
            Vec::from_iter(lists.iter().flat_map(|it| it.split(':')).map(String::from))
        };
        let late_folders = folders(elf::DT_RUNPATH);
        Some(Self {
            libraries: texts(elf::DT_NEEDED),
            early_folders: match late_folders.is_empty() {
                true => folders(elf::DT_RPATH),
                false => Vec::new(),
            },
            late_folders,
        })
    }
}

/// An entry of a search path, for a file in the folder `origin`.
pub(super) fn expand(entry: &str, origin: &Path) -> PathBuf {
    let origin = origin.to_string_lossy();
    (entry
        .replace("${ORIGIN}", &origin)
        .replace("$ORIGIN", &origin))
    .into()
}

/// The class, the byte order and the processor, in which a library must agree with its program.
pub(super) fn target(head: &[u8]) -> Option<[u8; 4]> {
    (head.starts_with(MAGIC) && head.len() >= 20).then(|| [head[4], head[5], head[18], head[19]])
}
