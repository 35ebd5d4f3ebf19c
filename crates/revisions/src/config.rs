//! `benchforge.toml`: the base, the build and the benchmarks. Other keys are left to the caller.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Error;

/// The file's name, at the top of a repository.
pub const FILE_NAME: &str = "benchforge.toml";
/// A larger file is refused.
pub const MAX_BYTES: u64 = 1 << 20;
/// The keys that are read here.
pub const OWN_KEYS: [&str; 5] = ["base", "benchmark", "build", "command", "name"];

/// A whole file. The keys of an only `[[benchmark]]` count as standing above it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// Where it is, or would be.
    pub path: PathBuf,
    /// The revision with which a check compares.
    pub base: Option<String>,
    /// The shell command that builds a revision.
    pub build: Option<String>,
    /// The other keys that apply to all benchmarks.
    pub settings: Vec<Setting>,
    /// Each `[[benchmark]]`, or else the one that `command` gives.
    pub benchmarks: Vec<Section>,
}

/// One benchmark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    /// What it is called, by default its command.
    pub name: String,
    /// Its command.
    pub command: String,
    /// Its other keys, which outweigh those of all benchmarks.
    pub settings: Vec<Setting>,
}

/// One key with its value, or one item of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The key, which is empty for an item.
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
    List(Vec<Setting>),
    /// A table, in the order of the file.
    Table(Vec<Setting>),
}

impl Config {
    /// Reads a file in UTF-8 or, with a byte-order mark, UTF-16. One that does not exist is empty.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut config = Self {
            path: path.into(),
            ..Self::default()
        };
        let text = read_text(path).map_err(Error::io(path))?;
        let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_at = |offset: usize| line_ends.partition_point(|&end| end < offset) + 1;
        let table = DeTable::parse(&text).map_err(|error| {
            config.fault(
                line_at(error.span().map_or(0, |it| it.start)),
                error.message(),
            )
        })?;
        let mut top = settings(table.get_ref(), &line_at);
        let mut sections = config.sections(&mut top)?;
        if let [(_, only)] = &mut sections[..] {
            top.retain(|it| only.iter().all(|other| other.key != it.key));
            top.append(only);
        }
        config.base = config.take(&mut top, "base")?;
        config.build = config.take(&mut top, "build")?;
        let command = config.take(&mut top, "command")?;
        let name = config.take(&mut top, "name")?;
        config.settings = top;
        if sections.is_empty() && command.is_some() {
            sections.push((1, Vec::new()));
        }
        for (line, mut settings) in sections {
            let command = (config.take(&mut settings, "command")?.or(command.clone()))
                .ok_or_else(|| config.fault(line, "this benchmark has no `command`"))?;
            let name = config.take(&mut settings, "name")?.or(name.clone());
            let name = name.unwrap_or_else(|| command.clone());
            if config.benchmarks.iter().any(|it| it.name == name) {
                let message = format!("another benchmark is `{name}` too; give this one a `name`");
                return Err(config.fault(line, message));
            }
            config.benchmarks.push(Section {
                name,
                command,
                settings,
            });
        }
        Ok(config)
    }

    /// The error for a line of this file.
    pub fn fault(&self, line: usize, message: impl Into<String>) -> Error {
        Error::Config {
            path: self.path.clone(),
            line,
            message: message.into(),
        }
    }

    /// Takes out each `[[benchmark]]`, with the line of its heading.
    fn sections(&self, top: &mut Vec<Setting>) -> Result<Vec<(usize, Vec<Setting>)>, Error> {
        let all = top.extract_if(.., |it| it.key == "benchmark");
        let each = all.flat_map(|all| match all.value {
            Value::List(items) => items,
            _ => vec![all],
        });
        let advice = "write each benchmark as a [[benchmark]] heading, with its `command` below";
        let section = |Setting { line, value, .. }| match value {
            Value::Table(settings) => Ok((line, settings)),
            _ => Err(self.fault(line, advice)),
        };
        each.map(section).collect()
    }

    /// Takes out the text of a key.
    fn take(&self, settings: &mut Vec<Setting>, key: &str) -> Result<Option<String>, Error> {
        let text = |Setting { line, value, .. }| match value {
            Value::Word(text) if !text.trim().is_empty() => Ok(text),
            Value::Word(_) => Err(self.fault(line, format!("`{key}` is empty"))),
            _ => Err(self.fault(line, format!("`{key}` takes a string"))),
        };
        let setting = settings.extract_if(.., |it| it.key == key).next();
        setting.map(text).transpose()
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ if bytes.len() as u64 > MAX_BYTES => Err(io::Error::other("it is larger than 1 MiB")),
        _ => Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n")),
    }
}

fn settings(table: &DeTable, line_at: &dyn Fn(usize) -> usize) -> Vec<Setting> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    let each = entries.into_iter();
    (each.map(|(key, value)| setting(key.get_ref(), value, line_at))).collect()
}

fn setting(key: &str, value: &Spanned<DeValue>, line_at: &dyn Fn(usize) -> usize) -> Setting {
    Setting {
        key: key.into(),
        line: line_at(value.span().start),
        value: match value.get_ref() {
            DeValue::Boolean(is_on) => Value::Switch(*is_on),
            DeValue::String(text) => Value::Word(text.to_string()),
            DeValue::Integer(number) => Value::Word(number.to_string()),
            DeValue::Float(number) => Value::Word(number.to_string()),
            DeValue::Datetime(time) => Value::Word(time.to_string()),
            DeValue::Array(all) => {
                Value::List(all.iter().map(|it| setting("", it, line_at)).collect())
            }
            DeValue::Table(table) => Value::Table(settings(table, line_at)),
        },
    }
}
