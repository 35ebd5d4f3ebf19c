//! Built code is read or refused, with no panic and no huge allocation.
#![no_main]

use benchforge_amdhsa::{Inventory, Options, demangle, summarize};
use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let magics: [&[u8]; 4] = [b"\x7fELF", b"CCOB", b"__CLANG_OFFLOAD_BUNDLE__", b"!<arch>"];
    if !magics.iter().any(|magic| bytes.starts_with(magic)) {
        return Corpus::Reject;
    }
    if let Ok(inventory) = Inventory::from_bytes("kernel.co", bytes, &Options::default()) {
        summarize(&inventory);
        inventory
            .kernels()
            .for_each(|kernel| drop(demangle(&kernel.name)));
    }
    Corpus::Keep
});
