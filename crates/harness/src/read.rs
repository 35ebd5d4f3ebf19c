//! Reading any results: a run of benchforge, or what another tool saved.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use benchforge_results::{
    Describer, Error, Machine, Measurement, Origin, Results, entries, open_text,
};

use crate::registry::{TOOLS, tool_of};
use crate::saved::{EXPORT, Parsed, json};
use crate::tool::Tool;

/// How much of a file that cannot be read is shown to the tools, for a hint.
const HEAD: u64 = 1 << 16;

/// Reads a results folder, one journal, a file of another tool, or a folder of those.
pub fn read(path: impl AsRef<Path>) -> Result<Results, Error> {
    let mut results = read_measurements(path)?;
    describe(&mut results, None);
    Ok(results)
}

/// As [`read`] without [`describe`], which only rankings need.
pub fn read_measurements(path: impl AsRef<Path>) -> Result<Results, Error> {
    let path = path.as_ref();
    if !path.exists()
        && let Some(results) = read_tree(path)?
    {
        return Ok(results);
    }
    if !benchforge_results::is_run(path)? {
        return if path.is_dir() {
            read_folder(path)
        } else {
            read_file(path)
        };
    }
    let mut results = benchforge_results::read(path)?;
    if results
        .header
        .as_ref()
        .is_some_and(|it| it.format_version == 1)
    {
        (tool_of(&results).upgrade)(&mut results);
    }
    Ok(results)
}

/// Gives each case that has no description the one that its tool reads from its name.
///
/// In names such as `f32_rdsum/sse_c16/rows:8`, `kernel_part` says which part is the kernel, counted
/// from 0. By default it is the part that gives each shape the most kernels.
pub fn describe(results: &mut Results, kernel_part: Option<usize>) {
    let unknown = results
        .cases
        .iter()
        .filter(|(_, it)| it.described.is_none());
    let names: Vec<_> = unknown.map(|(name, _)| name.as_str()).collect();
    let (mut describer, mut all) = (Describer::default(), Vec::with_capacity(names.len()));
    (tool_of(results).describe)(&names, kernel_part, &mut |it| all.push(describer.share(it)));
    let unknown = results
        .cases
        .values_mut()
        .filter(|it| it.described.is_none());
    for (case, described) in unknown.zip(all) {
        case.described = Some(described);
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
    if reader.results.cases.is_empty()
        && let Some(results) = read_tree(folder)?
    {
        return Ok(results);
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

/// Reads what a tool saves in folders within folders. The path may be in that tool's own syntax.
fn read_tree(path: &Path) -> Result<Option<Results>, Error> {
    for tool in TOOLS {
        if let Some(parsed) = tool.tree.map_or(Ok(None), |read| read(path))? {
            let mut reader = Reader::new(path);
            reader.take(path, tool, parsed)?;
            return reader.finish(path).map(Some);
        }
    }
    Ok(None)
}

fn unknown_format(path: &Path) -> Error {
    let readers = TOOLS
        .iter()
        .filter(|tool| tool.text.is_some() || tool.tree.is_some() || !tool.json.is_empty());
    let names: String = readers.flat_map(|tool| [", ", tool.name]).collect();
    let what = if is_json(path) {
        "this is the JSON of an unknown tool, "
    } else {
        ""
    };
    Error::invalid(
        path,
        None,
        format!("{what}not the results of benchforge{names}"),
    )
}

fn is_json(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

/// What a tool has to say about a file that cannot be read. A pipe cannot be read again.
fn hint(path: &Path) -> Option<&'static str> {
    let mut head = Vec::new();
    let file = open_text(Some(path).filter(|path| path.is_file())?).ok()?;
    file.take(HEAD).read_to_end(&mut head).ok()?;
    let head = String::from_utf8_lossy(&head);
    TOOLS.iter().find_map(|tool| (tool.hint)(&head))
}

/// As [`parse`], but a file that a tool knows for its own is never passed over.
fn parse_or_explain(path: &Path) -> Result<Option<(&'static Tool, Parsed)>, Error> {
    match parse(path) {
        Ok(None) if let Some(hint) = hint(path) => Err(Error::invalid(path, None, hint)),
        Err(Error::Invalid { line, .. }) if let Some(hint) = hint(path) => {
            Err(Error::invalid(path, line, hint))
        }
        parsed => parsed,
    }
}

/// The tool that wrote a file and what it holds, unless no format recognises it.
fn parse(path: &Path) -> Result<Option<(&'static Tool, Parsed)>, Error> {
    let mut rest = open_text(path)?;
    let mut bytes = Vec::new();
    rest.read_until(b'{', &mut bytes).map_err(Error::io(path))?;
    if bytes.trim_ascii() != b"{" {
        rest.read_to_end(&mut bytes).map_err(Error::io(path))?;
        let (text, _) = encoding_rs::UTF_8.decode_without_bom_handling(&bytes);
        for tool in TOOLS {
            if let Some(format) = tool.text.as_ref().filter(|it| (it.recognises)(&text)) {
                return Ok(Some((tool, (format.read)(path, &text)?)));
            }
        }
    }
    let mut document = json::Document::new(path, bytes.chain(rest));
    let formats = TOOLS
        .iter()
        .flat_map(|tool| tool.json.iter().map(move |it| (tool, *it)));
    let (tools, formats): (Vec<_>, Vec<_>) = formats.unzip();
    match document.recognise(&formats) {
        Ok(Some(at)) => Ok(Some((tools[at], (formats[at].read)(&mut document)?))),
        // A JSON file that was cut short deserves that message, not "unknown format".
        Err(Error::Invalid { .. }) if !is_json(path) => Ok(None),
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
        let Some((tool, parsed)) = parse_or_explain(path)? else {
            return Ok(false);
        };
        self.take(path, tool, parsed).map(|()| true)
    }

    fn take(&mut self, path: &Path, tool: &Tool, parsed: Parsed) -> Result<(), Error> {
        let origin = parsed.run.as_ref().and_then(|run| run.origin.clone());
        let origin = origin.unwrap_or(Origin {
            tool: tool.name.into(),
            lists_commands: tool.lists_commands,
            program: parsed.program,
        });
        let first = self.results.origin.get_or_insert_with(|| origin.clone());
        if (first.tool == EXPORT) != (origin.tool == EXPORT) {
            let cause =
                "its folder holds both an export and other results, which would count twice";
            return Err(Error::invalid(path, None, cause));
        } else if let Some(run) = parsed.run {
            self.add_run(path, run)?;
        }
        if parsed.machine != Machine::default() {
            self.results.add_machine(parsed.machine);
        }
        let first_process = self.processes + 1;
        for (case, outcome) in parsed.cases {
            let measurements = self.results.cases.entry(case).or_default();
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
        for (case, description) in parsed.descriptions {
            self.results.describe(&case, description);
        }
        Ok(())
    }

    /// Adds a file that may hold several variants. Those of later files are known by their names.
    fn add_run(&mut self, path: &Path, mut run: Results) -> Result<(), Error> {
        let results = &mut self.results;
        if results.cases.is_empty() && run.variants.len() > 1 {
            results.variants.clone_from(&run.variants);
        }
        let places = match (&results.variants[..], &run.variants[..]) {
            ([_], [_]) => Some(vec![0]),
            (known, own) => (own
                .iter()
                .map(|name| known.iter().position(|it| it == name)))
            .collect(),
        };
        let cause = "its variants are not those of the other files in its folder";
        let places: Vec<_> = places.ok_or_else(|| Error::invalid(path, None, cause))?;
        let earlier = self.processes;
        for measurement in run.cases.values_mut().flatten() {
            measurement.variant = places[measurement.variant];
            measurement.process = measurement.process.saturating_add(earlier);
            self.processes = self.processes.max(measurement.process);
        }
        results.absorb(run);
        Ok(())
    }

    fn finish(self, source: &Path) -> Result<Results, Error> {
        if self.results.cases.is_empty() {
            return Err(Error::invalid(source, None, "holds no measurements"));
        }
        Ok(self.results)
    }
}
