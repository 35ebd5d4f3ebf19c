//! The first bytes of each kind of binary file.

use std::io::{self, Read};

pub(crate) const ELF: &[u8] = b"\x7fELF";
pub(crate) const BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(crate) const COMPRESSED: &[u8] = b"CCOB";
pub(crate) const ARCHIVE: &[u8] = b"!<arch>\n";
pub(crate) const THIN_ARCHIVE: &[u8] = b"!<thin>\n";
const BUILT: [&[u8]; 5] = [ELF, BUNDLE, COMPRESSED, ARCHIVE, THIN_ARCHIVE];

/// A tar archive's first header, which is longer than any magic number.
const HEAD_BYTES: u64 = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Built,
    Cuda,
    Package(Format),
}

/// A file that holds other files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Zip,
    Deb,
    Rpm,
    Tar,
    Gzip,
    Xz,
    Zstd,
    Bzip2,
    /// One of the flatbuffers of an IREE module.
    Iree,
}

pub(crate) fn head(input: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD_BYTES as usize);
    input.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

/// `None` is for text, and for everything else that is not known.
pub(crate) fn kind(head: &[u8]) -> Option<Kind> {
    let has = |offset: usize, magic: &[u8]| {
        head.get(offset..)
            .is_some_and(|rest| rest.starts_with(magic))
    };
    // A file that ends within a magic number counts, so that it is reported as truncated.
    let is_like = |magic: &&[u8]| has(0, magic) || (head.len() >= 3 && magic.starts_with(head));
    Some(Kind::Package(match head {
        // A tar archive starts with a file's name, which may look like anything.
        _ if has_tar_checksum(head) => Format::Tar,
        _ if has(0, b"!<arch>\ndebian-binary") => Format::Deb,
        _ if BUILT.iter().any(is_like) => return Some(Kind::Built),
        [0x50, 0xed, 0x55, 0xba, ..] => return Some(Kind::Cuda),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Format::Zip,
        [0xed, 0xab, 0xee, 0xdb, ..] => Format::Rpm,
        [0x1f, 0x8b, 8, ..] => Format::Gzip,
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Format::Xz,
        // The second is a frame to skip, with which pzstd starts.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => Format::Zstd,
        _ if has(0, b"BZh") && has(4, b"1AY&SY") => Format::Bzip2,
        _ if has(6, b"\0\0IREE") => Format::Iree,
        _ => return None,
    }))
}

/// The oldest form of tar, which Automake still writes, has no magic number.
fn has_tar_checksum(head: &[u8]) -> bool {
    const FIELD: std::ops::Range<usize> = 148..156;
    let Some(header) = head.get(..HEAD_BYTES as usize) else {
        return false;
    };
    let stated = String::from_utf8_lossy(&header[FIELD]);
    let counted = |(at, &byte)| u32::from(if FIELD.contains(&at) { b' ' } else { byte });
    u32::from_str_radix(stated.trim_matches([' ', '\0']), 8)
        == Ok(header.iter().enumerate().map(counted).sum())
}
