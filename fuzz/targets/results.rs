//! A journal or another tool's file is refused, or read and judged.
#![no_main]

use std::sync::LazyLock;

use benchforge_compare::{Comparison, Options, join};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["journal.jsonl", "other.txt"] {
        let path = FOLDER.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        let Ok(results) = benchforge_results::read(&path) else {
            continue;
        };
        Comparison::new(&results, &Options::default());
        if let Ok(both) = join(["base", "new"].map(|side| (side.into(), results.clone()))) {
            Comparison::new(&both, &Options::default());
        }
    }
});
