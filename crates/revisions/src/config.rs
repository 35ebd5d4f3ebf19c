//! `benchforge.toml`, as keys and words with their lines. What a key means is the caller's business.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The file's name, at the top of a repository.
pub const FILE_NAME: &str = "benchforge.toml";
/// A larger file is refused.
pub const MAX_BYTES: u64 = 1 << 20;
const BENCHMARK: &str = "benchmark";

/// A whole file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// The keys outside any `[[benchmark]]`.
    pub settings: Vec<Setting>,
    /// Each `[[benchmark]]`.
    pub benchmarks: Vec<Benchmark>,
}

/// One `[[benchmark]]`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Benchmark {
    /// The line of its heading, from 1.
    pub line: usize,
    /// Its keys.
    pub settings: Vec<Setting>,
}

/// One key, with its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The key.
    pub key: String,
    /// Its line, from 1.
    pub line: usize,
    /// Its value.
    pub value: Value,
}

/// What a key is set to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// `true` or `false`.
    Switch(bool),
    /// A string or a number.
    Word(String),
    /// An array.
    List(Vec<Value>),
    /// A table, in the order of the file.
    Table(Vec<Setting>),
}

/// Why the file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It cannot be read.
    #[error("cannot read {}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// Something in it is wrong.
    #[error("{}:{line}: {message}", path.display())]
    Line {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong.
        message: String,
    },
}

impl Config {
    /// Reads a file in UTF-8 or, with a byte-order mark, UTF-16. One that does not exist is empty.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let unreadable = |source| Error::Io {
            path: path.to_owned(),
            source,
        };
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            Err(error) => return Err(unreadable(error)),
            Ok(length) if length as u64 > MAX_BYTES => {
                let message = format!("it is larger than {} MiB", MAX_BYTES >> 20);
                return Err(unreadable(io::Error::other(message)));
            }
            Ok(_) => {}
        }
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
        let text = text.replace("\r\n", "\n");
        let reader = Reader {
            path,
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
        };
        let table = DeTable::parse(&text).map_err(|error| {
            reader.fault(error.span().map_or(0, |span| span.start), error.message())
        })?;
        reader.config(table.into_inner())
    }
}

struct Reader<'a> {
    path: &'a Path,
    line_ends: Vec<usize>,
}

impl Reader<'_> {
    fn line(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    fn fault(&self, offset: usize, message: &str) -> Error {
        Error::Line {
            path: self.path.to_owned(),
            line: self.line(offset),
            message: message.into(),
        }
    }

    fn config(&self, mut table: DeTable) -> Result<Config, Error> {
        let benchmarks = table.remove(BENCHMARK);
        let benchmarks = match &benchmarks {
            Some(one) => one.get_ref().as_array().map_or(vec![one], Vec::from_iter),
            None => Vec::new(),
        };
        let benchmark = |value: &Spanned<DeValue>| match value.get_ref() {
            DeValue::Table(table) => Ok(Benchmark {
                line: self.line(value.span().start),
                settings: self.settings(table),
            }),
            _ => Err(self.fault(
                value.span().start,
                "write each benchmark as a [[benchmark]] heading, with its `command` below",
            )),
        };
        Ok(Config {
            settings: self.settings(&table),
            benchmarks: benchmarks
                .into_iter()
                .map(benchmark)
                .collect::<Result<_, _>>()?,
        })
    }

    fn settings(&self, table: &DeTable) -> Vec<Setting> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let settings = entries.into_iter().map(|(key, value)| Setting {
            key: key.get_ref().to_string(),
            line: self.line(key.span().start),
            value: self.value(value),
        });
        settings.collect()
    }

    fn value(&self, value: &Spanned<DeValue>) -> Value {
        match value.get_ref() {
            DeValue::Boolean(is_on) => Value::Switch(*is_on),
            DeValue::String(text) => Value::Word(text.to_string()),
            DeValue::Integer(number) => Value::Word(number.to_string()),
            DeValue::Float(number) => Value::Word(number.to_string()),
            DeValue::Datetime(time) => Value::Word(time.to_string()),
            DeValue::Array(items) => Value::List(items.iter().map(|it| self.value(it)).collect()),
            DeValue::Table(table) => Value::Table(self.settings(table)),
        }
    }
}
