//! `config.ini`: the prefixes, and the limits on measuring.

use std::path::Path;

use crate::{Error, ErrorKind, source};

/// Every key, with its section.
const KEYS: [(&str, &str); 5] = [
    ("discovery", "filename_prefix"),
    ("discovery", "function_prefix"),
    ("stats", "max_number_of_measurements"),
    ("stats", "max_time_for_a_benchmark_ns"),
    ("stats", "max_wall_time_for_a_benchmark_ns"),
];

/// The settings of a `config.ini`. What it leaves out keeps its default.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Config {
    /// The section `[discovery]`.
    pub prefixes: Prefixes,
    /// The section `[stats]`.
    pub stats: Stats,
    /// The lines of those two sections that have no effect.
    pub warnings: Vec<Error>,
}

/// How the names of benchmarks begin. Both are `benchmark_` by default.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prefixes {
    /// The prefix of files, which also end in `.py`.
    pub filename: String,
    /// The prefix of functions.
    pub function: String,
}

impl Default for Prefixes {
    fn default() -> Self {
        Self {
            filename: "benchmark_".into(),
            function: "benchmark_".into(),
        }
    }
}

/// When a benchmark has been measured enough: as soon as one limit is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stats {
    /// The number of samples.
    pub max_measurements: u64,
    /// The sum of the times that the runner reports.
    pub max_time_ns: u64,
    /// The real time spent on taking samples, if one is set.
    pub max_wall_time_ns: Option<u64>,
}

impl Default for Stats {
    fn default() -> Self {
        Self {
            max_measurements: 1_000_000_000,
            max_time_ns: 1_000_000_000,
            max_wall_time_ns: None,
        }
    }
}

impl Config {
    /// Reads a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&path, &source::read(path.as_ref(), false)?)
    }

    /// Reads the content of a file. `path` only names it in errors.
    ///
    /// Other sections belong to other programs, and are left alone.
    pub fn parse(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, Error> {
        let fault = |line, cause| Error::new(path.as_ref(), Some(line), ErrorKind::Config(cause));
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
        let mut config = Self::default();
        let mut section = String::new();
        // By whether it stands in `[DEFAULT]`, then as in `KEYS`: the line and the value.
        let mut settings = [[None; KEYS.len()]; 2];
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            if line.contains('\0') {
                return Err(fault(number, "a NUL byte; save the file as UTF-8".into()));
            }
            let line = without_comment(line).trim();
            if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                section = name.trim().to_lowercase();
                continue;
            }
            let ours = KEYS.iter().any(|(home, _)| *home == section);
            let Some((key, value)) = line.split_once(['=', ':']) else {
                if ours && !line.is_empty() {
                    return Err(fault(
                        number,
                        format!("expected `key = value`, found `{line}`"),
                    ));
                }
                continue;
            };
            let key = key.trim().to_lowercase();
            let Some(index) = KEYS.iter().position(|(_, known)| *known == key) else {
                if ours {
                    config
                        .warnings
                        .push(fault(number, unknown_key(&section, &key)));
                }
                continue;
            };
            let (home, is_default) = (KEYS[index].0, section == "default");
            if section != home && !is_default {
                return Err(fault(
                    number,
                    format!("{key} belongs in the section [{home}]"),
                ));
            }
            let setting = &mut settings[usize::from(is_default)][index];
            if let Some((first, _)) = setting.replace((number, unquoted(value.trim()))) {
                return Err(fault(
                    number,
                    format!("{key} is already set on line {first}"),
                ));
            }
        }
        for (index, (_, key)) in KEYS.iter().enumerate() {
            if let Some((number, value)) = settings[0][index].or(settings[1][index]) {
                let wrong = |cause| fault(number, format!("{key} {cause}, not `{value}`"));
                config.set(key, value).map_err(wrong)?;
            }
        }
        Ok(config)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), &'static str> {
        match key {
            "filename_prefix" => self.prefixes.filename = prefix(value)?,
            "function_prefix" => self.prefixes.function = prefix(value)?,
            "max_number_of_measurements" => self.stats.max_measurements = count(value)?,
            "max_time_for_a_benchmark_ns" => self.stats.max_time_ns = count(value)?,
            _ => self.stats.max_wall_time_ns = Some(count(value)?),
        }
        Ok(())
    }
}

fn without_comment(line: &str) -> &str {
    let starts_word = |at: usize| {
        line[..at]
            .chars()
            .next_back()
            .is_none_or(char::is_whitespace)
    };
    let comment = line
        .match_indices(['#', ';'])
        .find(|&(at, _)| starts_word(at));
    comment.map_or(line, |(at, _)| &line[..at])
}

fn unquoted(value: &str) -> &str {
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(value)
}

fn unknown_key(section: &str, key: &str) -> String {
    let known: Vec<_> = KEYS
        .iter()
        .filter(|(home, _)| *home == section)
        .map(|(_, key)| *key)
        .collect();
    format!(
        "the key `{key}` has no effect; [{section}] takes {}",
        known.join(", ")
    )
}

fn prefix(value: &str) -> Result<String, &'static str> {
    if value.contains(char::REPLACEMENT_CHARACTER) {
        return Err("must be saved as UTF-8");
    }
    if value.contains(['*', '?', '%', '/']) {
        return Err("must be the plain beginning of a name");
    }
    Ok(value.into())
}

/// A float as Python writes it, truncated.
fn count(value: &str) -> Result<u64, &'static str> {
    let number = value
        .replace('_', "")
        .parse::<f64>()
        .ok()
        .filter(|number| *number >= 1.0);
    number
        .map(|number| number as u64)
        .ok_or("must be a number of at least 1, such as 1e9")
}
