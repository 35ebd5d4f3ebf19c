//! A package is read or refused, with no panic and no huge allocation.
#![no_main]

use benchforge_amdhsa::{Inventory, Options, diff};
use libfuzzer_sys::{Corpus, fuzz_target};

const MAGICS: [(usize, &[u8]); 8] = [
    (0, b"PK"),
    (0, b"!<arch>\ndebian-binary"),
    (257, b"ustar"),
    (0, b"\x1f\x8b"),
    (0, b"\xfd7zXZ"),
    (0, b"\x28\xb5\x2f\xfd"),
    (0, b"BZh"),
    (8, b"IREE"),
];

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let has = |&(offset, magic): &(usize, &[u8])| {
        bytes
            .get(offset..)
            .is_some_and(|rest| rest.starts_with(magic))
    };
    if !MAGICS.iter().any(has) {
        return Corpus::Reject;
    }
    if let Ok(inventory) = Inventory::from_bytes("package", bytes, &Options::default()) {
        assert_eq!(diff(&inventory, &inventory).unwrap(), []);
    }
    Corpus::Keep
});
