//! `boo-commands`, end to end, with a stand-in for the drivers.

mod blas;
mod list;
mod run;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use support::Scratch;

impl Scratch {
    /// A folder with the examples and `list.txt`.
    fn listing(list: &str) -> Self {
        let scratch = Self::new().with("list.txt", list);
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/examples/drivers");
        for name in ["stand_in.py", "train.log", "serve.log", "shapes.txt"] {
            std::os::unix::fs::symlink(examples.join(name), scratch.path(name)).unwrap();
        }
        scratch
    }
}
