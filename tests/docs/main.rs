//! The commands in the manual do what it says, and its links lead somewhere.

mod console;
mod guide;
mod links;
mod readme;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};

use support::Scratch;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(page: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(page)).unwrap()
}

fn entries(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(root().join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path())
}

/// The Markdown files at the top of the repository and in `docs`.
fn pages() -> impl Iterator<Item = PathBuf> {
    let files = entries("").chain(entries("docs"));
    files.filter(|path| path.extension().is_some_and(|ending| ending == "md"))
}

#[test]
fn every_example_runs_and_prints_what_is_shown() {
    let (mut count, mut faults) = (0, Vec::new());
    for page in pages().filter(|page| !page.ends_with(guide::PAGE)) {
        let examples = console::examples(&read(&page));
        count += examples.len();
        let found = console::faults(&Scratch::new(), &examples);
        faults.extend(found.iter().map(|it| format!("{}: {it}", page.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count > pages().count(), "the examples were not found");
}
