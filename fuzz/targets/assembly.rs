//! Assembly is read or refused, within its limits.
#![no_main]

use benchforge_amdhsa::{Inventory, Options, lint};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(inventory) = Inventory::from_bytes("kernel.s", bytes, &Options::default()) {
        lint(&inventory);
    }
});
