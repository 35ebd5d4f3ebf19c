//! rocSPARSE case files: JSON objects whose `cmdlines` hold arguments for `rocsparse-bench`.
//!
//! ```
//! use benchforge_commands::case_file::{self, Variables};
//!
//! let json = br#"{"cmdlines": ["-f csrmv -d $dev --bench-x -m 100 1000 --precision s d"]}"#;
//! let variables = Variables { device: "2".into(), data_dir: None };
//! let commands = case_file::parse("csrmv.json".as_ref(), json, &variables).unwrap();
//! assert_eq!(commands[0].args[..4], ["-f", "csrmv", "-d", "2"]);
//!
//! let sweep = commands[0].sweep.as_ref().unwrap();
//! assert_eq!(sweep.x_values(), ["100", "1000"]);
//! assert_eq!(sweep.y_titles(), ["precision=s", "precision=d"]);
//! assert_eq!(sweep.sample_args(2).join(" "), "-f csrmv -d 2 -m 100 --precision d");
//! ```

mod error;
mod expand;
mod json;
mod outputs;
mod sweep;
mod wildcard;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub use error::{Error, ErrorKind};
pub use expand::{DATA_DIR, Variables};
pub use outputs::separate_outputs;
pub use sweep::{Part, Sweep};

/// The size of the largest case file that is read.
pub const MAX_BYTES: u64 = 128 << 20;
/// The most samples that one command may sweep.
pub const MAX_SAMPLES: usize = 10_000_000;

/// One entry of `cmdlines`, ready to run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Command {
    /// The case file.
    pub file: Arc<Path>,
    /// The entry's line in it, counted from 1.
    pub line: usize,
    /// The entry as written, with the device filled in.
    pub text: String,
    /// The arguments, with variables and wildcards expanded. None is empty.
    pub args: Arc<[String]>,
    /// What the arguments sweep, if `--bench-x` is among them.
    pub sweep: Option<Sweep>,
    /// What will run, but hardly as its author meant.
    pub warnings: Vec<String>,
}

/// Reads case files in order. Every fault of every file is reported.
pub fn load(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    variables: &Variables,
) -> Result<Vec<Command>, Vec<Error>> {
    let (mut commands, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(_) => match parse(path, &bytes, variables) {
                Ok(more) => commands.extend(more),
                Err(more) => errors.extend(more),
            },
            Err(cause) => errors.push(Error::new(path, None, ErrorKind::Io(cause))),
        }
    }
    if errors.is_empty() {
        Ok(commands)
    } else {
        Err(errors)
    }
}

/// Reads the content of one case file, which `path` names in errors.
///
/// Wildcards are matched against the file system, from the current folder.
pub fn parse(path: &Path, bytes: &[u8], variables: &Variables) -> Result<Vec<Command>, Vec<Error>> {
    let entries = json::entries(path, bytes).map_err(|error| vec![error])?;
    let file = Arc::from(path);
    let (mut commands, mut errors) = (Vec::new(), Vec::new());
    for (line, entry) in entries {
        let command = entry
            .map_err(|fault| vec![fault])
            .and_then(|entry| Command::new(&file, line, &entry, variables));
        match command {
            Ok(command) => commands.push(command),
            Err(faults) => {
                errors.extend(
                    faults
                        .into_iter()
                        .map(|kind| Error::new(path, Some(line), kind)),
                );
            }
        }
    }
    if errors.is_empty() {
        Ok(commands)
    } else {
        Err(errors)
    }
}

impl Command {
    fn new(
        file: &Arc<Path>,
        line: usize,
        entry: &str,
        variables: &Variables,
    ) -> Result<Self, Vec<ErrorKind>> {
        let mut warnings = Vec::new();
        let args = Arc::from(expand::arguments(entry, variables, &mut warnings)?);
        let sweep = Sweep::parse(Arc::clone(&args)).map_err(|fault| vec![fault])?;
        warnings.extend(sweep.iter().flat_map(Sweep::warnings));
        let text = expand::with_device(entry, &variables.device);
        Ok(Self {
            file: Arc::clone(file),
            line,
            text,
            args,
            sweep,
            warnings,
        })
    }

    /// `file:line`, for messages.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file.display(), self.line)
    }
}
