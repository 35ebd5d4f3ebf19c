//! The first bytes of each kind of binary file.

pub(crate) const ELF: &[u8] = b"\x7fELF";
pub(crate) const BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(crate) const COMPRESSED: &[u8] = b"CCOB";
pub(crate) const ARCHIVE: &[u8] = b"!<arch>\n";
pub(crate) const THIN_ARCHIVE: &[u8] = b"!<thin>\n";
const MAGICS: [&[u8]; 5] = [ELF, BUNDLE, COMPRESSED, ARCHIVE, THIN_ARCHIVE];

/// A file that ends within a magic number counts, so that it is reported as truncated.
pub(crate) fn is_built(head: &[u8]) -> bool {
    head.len() >= 3
        && MAGICS
            .iter()
            .any(|magic| head.starts_with(magic) || magic.starts_with(head))
}
