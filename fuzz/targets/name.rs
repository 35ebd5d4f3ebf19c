//! Any kernel name is parsed or refused.
#![no_main]

use benchforge_ukernel::{IsaTable, Kernel};

libfuzzer_sys::fuzz_target!(|name: &str| {
    for table in [IsaTable::xnnpack_2024(), IsaTable::xnnpack_2026()] {
        let _ = Kernel::parse(name, table).map(|kernel| kernel.target.guard());
    }
});
