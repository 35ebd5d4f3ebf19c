//! Whether the files on disk are what their specs give.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use similar::TextDiff;

use super::orphans::orphans;
use super::{Generated, banner};
use crate::source::decode;
use crate::{Error, Problem};

/// After this, the diff of a large file is still right, but may be longer than it has to be.
const DIFF_TIME: Duration = Duration::from_millis(500);

/// A file that is not what its spec gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stale {
    /// The file.
    pub path: PathBuf,
    /// Its text, unless it is missing.
    pub found: Option<String>,
    /// The text that it should have, under the banner that it does have.
    pub expected: String,
}

impl Stale {
    /// Writes the unified diff that would make it fresh.
    pub fn write_diff(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let path = self.path.to_string_lossy();
        let old_path = if self.found.is_some() {
            &path
        } else {
            "/dev/null"
        };
        let found = self.found.as_deref().unwrap_or_default();
        let diff = TextDiff::configure()
            .timeout(DIFF_TIME)
            .diff_lines(found, self.expected.as_str());
        writeln!(out, "--- {old_path}\n+++ {path}")?;
        diff.unified_diff().to_writer(out)
    }
}

/// What [`Generated::check`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// Files that differ or are missing.
    pub stale: Vec<Stale>,
    /// Generated files that the manifest does not cover.
    pub orphans: Vec<PathBuf>,
}

impl Check {
    /// Whether all is as it should be.
    pub fn is_fresh(&self) -> bool {
        self.stale.is_empty() && self.orphans.is_empty()
    }
}

impl Generated {
    /// Compares each output with its file, but for the banner and line ends. This writes nothing.
    pub fn check(&self) -> Result<Check, Error> {
        let mut stale = Vec::new();
        for (path, text) in self.files() {
            stale.extend(compare(path, text).map_err(|error| Problem::io(path, "read", error))?);
        }
        let orphans = self
            .manifest
            .as_ref()
            .map(|manifest| orphans(manifest, self.files().map(|file| file.0)));
        Ok(Check {
            stale,
            orphans: orphans.transpose()?.unwrap_or_default(),
        })
    }
}

fn compare(path: &Path, text: &str) -> io::Result<Option<Stale>> {
    let stale = |found, expected| {
        Some(Stale {
            path: path.to_owned(),
            found,
            expected,
        })
    };
    let found = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Ok(stale(None, text.to_owned()));
        }
        bytes => decode(&bytes?),
    };
    // Where a template leaves out the banner, its opening comments count like any other text.
    let ((found_banner, found_body), (_, body)) = match banner::origin(text) {
        Some(_) => (banner::split(&found), banner::split(text)),
        None => (("", found.as_str()), ("", text)),
    };
    if found_body == body {
        return Ok(None);
    }
    let expected = [found_banner, body].concat();
    Ok(stale(Some(found), expected))
}
