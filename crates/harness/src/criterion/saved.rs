//! Criterion's folder, which has `GROUP/FUNCTION/VALUE/BASELINE/{benchmark,sample}.json`.

use std::io::Read;
use std::path::Path;

use benchforge_results::{Description, Error, open_text};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use crate::framework::counters::{BYTES_PER_SECOND, ITEMS_PER_SECOND};
use crate::framework::load::{Load, Sample};
use crate::framework::suite::Timed;
use crate::path_name;
use crate::saved::Parsed;

/// The baseline that holds the latest run.
pub(super) const LATEST: &str = "new";
/// That of a benchmark's files, in a folder of several runs that each have Criterion's folder.
const DEPTH: usize = 7;

#[derive(Deserialize)]
struct Benchmark {
    group_id: String,
    function_id: Option<String>,
    value_str: Option<String>,
    throughput: Option<Throughput>,
    /// Its name as it is listed: cut to 100 bytes, and numbered if another has that name.
    title: String,
}

#[derive(Clone, Copy, Deserialize)]
enum Throughput {
    Bits(f64),
    Bytes(f64),
    BytesDecimal(f64),
    Elements(f64),
    ElementsAndBytes { elements: f64, bytes: f64 },
}

#[derive(Deserialize)]
struct Samples {
    iters: Vec<f64>,
    /// In nanoseconds, for all the iterations of a sample.
    times: Vec<f64>,
}

/// Reads the latest run in a folder, or, given `FOLDER@NAME`, a baseline that was saved there.
pub(super) fn read(path: &Path) -> Result<Option<Parsed>, Error> {
    let named = path
        .to_str()
        .filter(|_| !path.exists())
        .and_then(|it| it.rsplit_once('@'));
    let (folder, baseline) =
        named.map_or((path, LATEST), |(folder, name)| (Path::new(folder), name));
    if !folder.is_dir() {
        return Ok(None);
    }
    let mut parsed = Parsed::default();
    for (title, timed) in cases(folder, baseline)? {
        parsed.cases.push((title.clone(), timed.saved()));
        parsed.descriptions.push((title, timed.description));
    }
    if named.is_some() && parsed.cases.is_empty() {
        return Err(Error::invalid(
            folder,
            None,
            format!("holds no baseline of Criterion's called `{baseline}`"),
        ));
    }
    Ok(Some(parsed).filter(|it| !it.cases.is_empty()))
}

/// Each benchmark of one baseline, with its title.
pub(super) fn cases(folder: &Path, baseline: &str) -> Result<Vec<(String, Timed)>, Error> {
    let mut cases = Vec::new();
    for entry in WalkDir::new(folder).max_depth(DEPTH).sort_by_file_name() {
        let entry = entry.map_err(|error| Error::invalid(folder, None, error))?;
        // Criterion writes this file last.
        if entry
            .path()
            .ends_with(Path::new(baseline).join("benchmark.json"))
        {
            cases.push(case(entry.path())?);
        }
    }
    Ok(cases)
}

fn case(path: &Path) -> Result<(String, Timed), Error> {
    let benchmark: Benchmark = parse(path)?;
    let path = path.with_file_name("sample.json");
    let Samples { iters, times } = parse(&path)?;
    if iters.is_empty() || iters.len() != times.len() || iters.iter().any(|&count| count < 1.0) {
        return Err(Error::invalid(
            &path,
            None,
            "its `iters` do not go with its `times`",
        ));
    }
    let samples = iters
        .into_iter()
        .zip(times)
        .map(|(iterations, time)| Sample {
            iterations,
            seconds: time / 1e9,
        });
    let (items, bytes) = match benchmark.throughput {
        None => (None, None),
        Some(Throughput::Bits(bits)) => (None, Some(bits / 8.0)),
        Some(Throughput::Bytes(bytes) | Throughput::BytesDecimal(bytes)) => (None, Some(bytes)),
        Some(Throughput::Elements(items)) => (Some(items), None),
        Some(Throughput::ElementsAndBytes { elements, bytes }) => (Some(elements), Some(bytes)),
    };
    let work = [(BYTES_PER_SECOND, bytes), (ITEMS_PER_SECOND, items)];
    let (family, kernel) = match &benchmark.function_id {
        Some(function) => (&*benchmark.group_id, function),
        None => ("", &benchmark.group_id),
    };
    let timed = Timed {
        clock: "real_time",
        samples: samples.collect(),
        load: Load::default(),
        description: Description {
            family: family.into(),
            kernel: kernel.as_str().into(),
            shape: path_name::shape(benchmark.value_str.as_deref().unwrap_or_default()),
            bytes: bytes.map(|bytes| bytes.ceil() as u64),
            ..Description::default()
        },
        work: work
            .into_iter()
            .filter_map(|(name, work)| Some((name, work?)))
            .collect(),
        counters: Vec::new(),
    };
    Ok((benchmark.title, timed))
}

fn parse<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let mut bytes = Vec::new();
    open_text(path)?
        .read_to_end(&mut bytes)
        .map_err(Error::io(path))?;
    serde_json::from_slice(&bytes).map_err(|error| Error::json(path, 1, &error))
}

pub(super) fn hint(head: &str) -> Option<&'static str> {
    let keys = [
        "\"sampling_mode\"",
        "\"directory_name\"",
        "\"median_abs_dev\"",
    ];
    keys.iter().any(|key| head.contains(key)).then_some(
        "this is one of Criterion's files; give its whole folder, such as target/criterion, or \
         target/criterion@NAME for a saved baseline",
    )
}
