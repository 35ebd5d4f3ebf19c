//! The content of files, read once for each state that they are in.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

/// Digests by device, inode, size and time of change, which no write leaves as they were.
#[derive(Default)]
pub(crate) struct Digests(HashMap<(u64, u64, u64, i64, i64), String>);

impl Digests {
    pub(crate) fn of(&mut self, path: &Path) -> io::Result<&str> {
        let file = fs::metadata(path)?;
        let state = (
            file.dev(),
            file.ino(),
            file.size(),
            file.ctime(),
            file.ctime_nsec(),
        );
        Ok(match self.0.entry(state) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let mut digest = Xxh3::new();
                let mut content = BufReader::with_capacity(1 << 16, File::open(path)?);
                io::copy(&mut content, &mut digest)?;
                unknown.insert(hex(&digest))
            }
        })
    }
}

pub(crate) fn hex(digest: &Xxh3) -> String {
    format!("xxh3:{:032x}", digest.digest128())
}
