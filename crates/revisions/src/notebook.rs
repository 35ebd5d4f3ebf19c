//! What a bisect must remember beside its measurements, to go on after a kill.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::Error;

const FILE_NAME: &str = "bisect.json";

#[derive(Serialize, Deserialize)]
pub(crate) struct Notebook {
    pub good: String,
    pub bad: String,
    /// A digest of the commands, the flags and the compilers.
    pub settings: String,
    /// The commits that do not build, or in which a benchmark does not start.
    pub unusable: BTreeSet<String>,
}

impl Notebook {
    /// The notebook in `folder`, if it has one. It must be of the same search as this one.
    pub fn begun(&self, folder: &Path, resume: bool) -> Result<Option<Self>, Error> {
        let path = folder.join(FILE_NAME);
        let text = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Ok(_) if !resume => return Err(Error::Begun(folder.into())),
            other => other.map_err(Error::io(&path))?,
        };
        let begun: Self =
            serde_json::from_slice(&text).map_err(|it| Error::io(&path)(it.into()))?;
        let settings = if [&begun.good, &begun.bad] != [&self.good, &self.bad] {
            format!("the commits {} and {}", begun.good, begun.bad)
        } else if begun.settings != self.settings {
            "other commands, flags or compilers".into()
        } else {
            return Ok(Some(begun));
        };
        let folder = folder.into();
        Err(Error::OtherSearch { folder, settings })
    }

    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        let path = folder.join(FILE_NAME);
        benchforge_results::replace_file(&path, |out| Ok(serde_json::to_writer_pretty(out, self)?))
            .map_err(Error::io(&path))
    }
}
