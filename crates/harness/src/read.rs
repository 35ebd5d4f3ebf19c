//! Reading any results: a run of benchforge, or what another tool saved.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use benchforge_results::{Error, Machine, Measurement, Origin, Results, entries, open_text};

use crate::saved::{Format, Parsed, json};
use crate::{drivers, google_benchmark, hyperfine, lnt, rocsparse};

/// The first format that recognises a file reads it.
const FORMATS: &[Format] = &[
    drivers::boo::saved::CSV_FORMAT,
    drivers::miopen::saved::FORMAT,
];
const JSON_FORMATS: &[json::Format] = &[
    google_benchmark::saved::FORMAT,
    hyperfine::FORMAT,
    rocsparse::saved::FORMAT,
    lnt::saved::FORMAT,
    lnt::saved::FIRST_FORMAT,
];

/// Reads a results folder, one journal, a file of another tool, or a folder of those.
pub fn read(path: impl AsRef<Path>) -> Result<Results, Error> {
    let path = path.as_ref();
    if benchforge_results::is_run(path)? {
        benchforge_results::read(path)
    } else if path.is_dir() {
        read_folder(path)
    } else {
        read_file(path)
    }
}

fn read_file(path: &Path) -> Result<Results, Error> {
    let mut reader = Reader::new(path);
    if !reader.add(path)? {
        return Err(unknown_format(path));
    }
    reader.finish(path)
}

/// Reads each file of a folder as one more process.
fn read_folder(folder: &Path) -> Result<Results, Error> {
    let mut reader = Reader::new(folder);
    let mut unread: Vec<PathBuf> = Vec::new();
    for path in entries(folder)? {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let may_be_results = ["json", "csv", "txt", "log", "out"]
            .iter()
            .any(|known| ending == *known);
        let is_hidden = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if is_hidden || (may_be_results && path.is_file() && reader.add(&path)?) {
            continue;
        } else if ending == "json" {
            return Err(unknown_format(&path));
        }
        unread.push(path);
    }
    if let Some(first) = unread.first() {
        let others = match unread.len() - 1 {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        reader
            .results
            .warnings
            .push(format!("not read as results: {}{others}", first.display()));
    }
    reader.finish(folder)
}

fn unknown_format(path: &Path) -> Error {
    let json_tools = JSON_FORMATS.iter().map(|format| format.tool);
    let mut tools: Vec<_> = json_tools
        .chain(FORMATS.iter().map(|format| format.tool))
        .collect();
    tools.dedup();
    Error::invalid(
        path,
        None,
        format!("not the results of benchforge, {}", tools.join(", ")),
    )
}

/// The tool that wrote a file and what it holds, unless no format recognises it.
fn parse(path: &Path) -> Result<Option<(&'static str, Parsed)>, Error> {
    let mut rest = open_text(path)?;
    let mut bytes = Vec::new();
    rest.read_until(b'{', &mut bytes).map_err(Error::io(path))?;
    if bytes.trim_ascii() != b"{" {
        rest.read_to_end(&mut bytes).map_err(Error::io(path))?;
        let (text, _) = encoding_rs::UTF_8.decode_without_bom_handling(&bytes);
        if let Some(format) = FORMATS.iter().find(|format| (format.recognises)(&text)) {
            return Ok(Some((format.tool, (format.read)(path, &text)?)));
        }
    }
    let mut document = json::Document::new(path, bytes.chain(rest));
    let is_json = path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    match document.recognise(JSON_FORMATS) {
        Ok(Some(format)) => Ok(Some((format.tool, (format.read)(&mut document)?))),
        // A JSON file that was cut short deserves that message, not "unknown format".
        Err(Error::Invalid { .. }) if !is_json => Ok(None),
        other => other.map(|_| None),
    }
}

struct Reader {
    results: Results,
    processes: u64,
}

impl Reader {
    fn new(source: &Path) -> Self {
        let results = Results {
            variants: vec![source.display().to_string()],
            ..Results::default()
        };
        Self {
            results,
            processes: 0,
        }
    }

    /// Adds a file, unless no format recognises it.
    fn add(&mut self, path: &Path) -> Result<bool, Error> {
        let Some((tool, parsed)) = parse(path)? else {
            return Ok(false);
        };
        self.results.origin.get_or_insert(Origin {
            tool,
            program: parsed.program,
        });
        if parsed.machine != Machine::default() {
            self.results.add_machine(parsed.machine);
        }
        let first_process = self.processes + 1;
        for (case, outcome) in parsed.cases {
            let measurements = self
                .results
                .cases
                .entry(case)
                .or_insert_with(|| Vec::with_capacity(1));
            let process = measurements
                .last()
                .map_or(0, |last| last.process + 1)
                .max(first_process);
            self.processes = self.processes.max(process);
            let round = measurements.len() as u32 + 1;
            measurements.push(Measurement {
                variant: 0,
                round,
                process,
                device: None,
                outcome,
                detail: None,
            });
        }
        Ok(true)
    }

    fn finish(self, source: &Path) -> Result<Results, Error> {
        if self.results.cases.is_empty() {
            return Err(Error::invalid(source, None, "holds no measurements"));
        }
        Ok(self.results)
    }
}
