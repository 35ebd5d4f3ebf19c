//! What the end-to-end tests share.

use std::fs;
use std::path::{Path, PathBuf};

/// The files of a scratch folder, by their relative names.
pub trait Files {
    fn root(&self) -> &Path;

    fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// A file that does not exist reads as empty.
    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }
}
