//! rocSPARSE case files: JSON objects whose `cmdlines` hold arguments for `rocsparse-bench`.
//!
//! ```
//! use benchforge_commands::case_file::{self, Variables};
//!
//! let json = br#"{"cmdlines": ["-f csrmv -d $dev --bench-x -m 100 1000 --precision s d"]}"#;
//! let variables = Variables { device: "2".into(), data_dir: None };
//! let commands = case_file::parse("csrmv.json".as_ref(), json, &variables)?;
//! assert!(commands[0].args.iter().take(4).eq(["-f", "csrmv", "-d", "2"]));
//!
//! let sweep = commands[0].sweep.as_ref().unwrap();
//! assert!(sweep.x_values().eq(["100", "1000"]));
//! assert_eq!(sweep.y_titles(), ["precision=s", "precision=d"]);
//! assert_eq!(sweep.sample_args(2).join(" "), "-f csrmv -d 2 -m 100 --precision d");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod doubts;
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

pub use doubts::matrix_name;
pub use error::{DATA_DIR, Error, ErrorKind, Errors, MAX_ARGUMENT_BYTES, MAX_BYTES, MAX_SAMPLES};
use expand::Expander;
pub use expand::Variables;
pub use outputs::separate_outputs;
pub use sweep::{Part, Sweep};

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
    pub sweep: Option<Box<Sweep>>,
    /// What will run, but hardly as its author meant.
    pub warnings: Vec<String>,
}

/// Reads case files in order. Every fault of every file is reported.
pub fn load(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    variables: &Variables,
) -> Result<Vec<Command>, Errors> {
    let mut reader = Reader::new(variables);
    for path in paths {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(_) => reader.add(path, &bytes),
            Err(cause) => reader
                .errors
                .push(Error::new(path, None, ErrorKind::Io(cause))),
        }
    }
    reader.finish()
}

/// Reads the content of one case file, which `path` names in errors.
///
/// Wildcards are matched against the file system, from the current folder.
pub fn parse(path: &Path, bytes: &[u8], variables: &Variables) -> Result<Vec<Command>, Errors> {
    let mut reader = Reader::new(variables);
    reader.add(path, bytes);
    reader.finish()
}

struct Reader<'a> {
    expander: Expander<'a>,
    commands: Vec<Command>,
    errors: Vec<Error>,
    samples: usize,
}

impl<'a> Reader<'a> {
    fn new(variables: &'a Variables) -> Self {
        Self {
            expander: Expander::new(variables),
            commands: Vec::new(),
            errors: Vec::new(),
            samples: 0,
        }
    }

    fn add(&mut self, path: &Path, bytes: &[u8]) {
        let file = Arc::from(path);
        let read = json::each_entry(path, bytes, |line, entry| {
            let last = self.errors.last().map(|error| &error.kind);
            if self.samples > MAX_SAMPLES || matches!(last, Some(ErrorKind::TooManyArguments)) {
                return;
            }
            match entry
                .map_err(|fault| vec![fault])
                .and_then(|entry| self.command(&file, line, &entry))
            {
                Ok(command) => self.commands.push(command),
                Err(faults) => {
                    self.errors.extend(
                        faults
                            .into_iter()
                            .map(|kind| Error::new(path, Some(line), kind)),
                    );
                }
            }
        });
        self.errors.extend(read.err());
    }

    fn command(
        &mut self,
        file: &Arc<Path>,
        line: usize,
        entry: &str,
    ) -> Result<Command, Vec<ErrorKind>> {
        let mut warnings = Vec::new();
        let args = Arc::from(self.expander.arguments(entry, &mut warnings)?);
        let sweep = Sweep::parse(Arc::clone(&args)).map_err(|fault| vec![fault])?;
        self.samples += sweep.as_ref().map_or(1, Sweep::samples);
        if self.samples > MAX_SAMPLES {
            return Err(vec![ErrorKind::TooManySamples]);
        }
        warnings.extend(doubts::doubts(&args, sweep.is_some()));
        let text = self.expander.with_device(entry);
        Ok(Command {
            file: Arc::clone(file),
            line,
            text,
            args,
            sweep: sweep.map(Box::new),
            warnings,
        })
    }

    fn finish(self) -> Result<Vec<Command>, Errors> {
        if self.errors.is_empty() {
            Ok(self.commands)
        } else {
            Err(Errors(self.errors))
        }
    }
}

impl Command {
    /// `file:line`, for messages.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file.display(), self.line)
    }
}
