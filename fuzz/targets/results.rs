//! A journal or another tool's file is refused, or read, judged and shown.
#![no_main]

use std::sync::LazyLock;

use benchforge_compare::{Options, RankOptions, Ranking, join};
use benchforge_report::{Render, Report};
use benchforge_results::Results;
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn show(results: &Results) {
    let (options, out) = (Options::default(), &mut std::io::sink());
    let report = Report::new(results, &options);
    report.write_terminal(out, false).unwrap();
    report.write_html(out).unwrap();
    let rankings = Ranking::all(results, &RankOptions::default());
    rankings.write_markdown(out).unwrap();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["journal.jsonl", "other.txt"] {
        let path = FOLDER.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        let Ok(results) = benchforge_harness::read(&path) else {
            continue;
        };
        show(&results);
        if let Ok(both) = join(["base", "new"].map(|side| (side.into(), results.clone()))) {
            show(&both);
        }
    }
});
