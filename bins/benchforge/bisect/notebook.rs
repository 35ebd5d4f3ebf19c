//! What a bisect must remember beside its measurements, to go on after a kill.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use benchforge::output;
use benchforge::run::RunFlags;
use serde::{Deserialize, Serialize};

const FILE_NAME: &str = "bisect.json";

#[derive(Serialize, Deserialize)]
pub struct Notebook {
    good: String,
    bad: String,
    /// A digest of the commands, the flags and the compilers.
    settings: String,
    /// The commits that do not build, or in which a benchmark does not start.
    unusable: BTreeSet<String>,
    #[serde(skip)]
    path: PathBuf,
}

impl Notebook {
    /// Begins the notebook in `folder`, or with `--resume` reads that of the same search.
    pub fn open(
        folder: &Path,
        [good, bad]: [&str; 2],
        settings: String,
        flags: &RunFlags,
    ) -> Result<Self> {
        let mut notebook = Self {
            good: good.into(),
            bad: bad.into(),
            settings,
            unusable: BTreeSet::new(),
            path: folder.join(FILE_NAME),
        };
        let (folder, path) = (folder.display(), notebook.path.display());
        let text = match fs::read(&notebook.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            other => Some(other.with_context(|| format!("cannot read {path}"))?),
        };
        if let Some(text) = text {
            ensure!(
                flags.resume,
                "{folder} already holds a bisect; add --resume to continue it, or choose another --out"
            );
            let begun: Self =
                serde_json::from_slice(&text).with_context(|| format!("cannot read {path}"))?;
            ensure!(
                [&begun.good, &begun.bad] == [good, bad],
                "{folder} was begun with --good {} --bad {}; give those, or choose another --out",
                begun.good,
                begun.bad
            );
            ensure!(
                begun.settings == notebook.settings,
                "{folder} was begun with other commands, flags or compilers; choose another --out"
            );
            if !flags.retry_failed {
                notebook.unusable = begun.unusable;
            }
        }
        notebook.save()?;
        Ok(notebook)
    }

    pub fn is_unusable(&self, commit: &str) -> bool {
        self.unusable.contains(commit)
    }

    pub fn add_unusable(&mut self, commit: &str) -> Result<()> {
        self.unusable.insert(commit.into());
        self.save()
    }

    fn save(&self) -> Result<()> {
        output::write_file(&self.path, |out| {
            Ok(serde_json::to_writer_pretty(out, self)?)
        })
    }
}
