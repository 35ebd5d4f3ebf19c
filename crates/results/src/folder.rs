//! A results folder: one journal, or one for each shard.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::replay::Lines;
use crate::{Error, Header, Results, Shard, UsedFile, text};

/// A header may claim any number of shards, and one that is missing rules out a pass.
const MOST_NAMED_SHARDS: usize = 1000;

/// Where the journal of a whole sweep, or of one shard, lies in its folder.
pub fn journal_path(folder: &Path, shard: Option<Shard>) -> PathBuf {
    folder.join(match shard {
        Some(Shard { index, count }) => format!("journal-{index}-of-{count}.jsonl"),
        None => "journal.jsonl".into(),
    })
}

fn is_journal(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name == "journal.jsonl"
        || (name.starts_with("journal-") && name.contains("-of-") && name.ends_with(".jsonl"))
}

/// What a folder holds, in order. A folder that does not exist holds nothing.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries
            .and_then(|entries| {
                entries
                    .map(|entry| Ok(entry?.path()))
                    .collect::<io::Result<Vec<_>>>()
            })
            .map_err(Error::io(folder))?,
    };
    // Shorter first puts shard 2 before shard 10.
    paths.sort_by_cached_key(|path| (path.as_os_str().len(), path.clone()));
    Ok(paths)
}

pub(crate) fn journals(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    Ok(entries(folder)?
        .into_iter()
        .filter(|path| is_journal(path))
        .collect())
}

fn open(path: &Path) -> Result<Lines<'_, impl BufRead>, Error> {
    Ok(Lines::new(path, text::open_text(path)?))
}

/// The header of the run that has begun in `folder`, or of any one of its shards.
pub fn read_header(folder: &Path) -> Result<Option<Header>, Error> {
    for path in journals(folder)? {
        if let Some(header) = open(&path)?.header()? {
            return Ok(Some(header));
        }
    }
    Ok(None)
}

/// What one shard has measured and whether that is all, or `None` if it has not begun.
pub fn read_shard(folder: &Path, shard: Shard) -> Result<Option<(Results, bool)>, Error> {
    let path = journal_path(folder, Some(shard));
    if !path.exists() {
        return Ok(None);
    }
    let mut lines = open(&path)?;
    let replay = lines
        .header()?
        .map(|header| lines.replay(header, IndexMap::new()));
    Ok(replay
        .transpose()?
        .map(|replay| (replay.results, replay.finished)))
}

/// Reads and merges the journals of one run. `source` is where the user pointed.
pub(crate) fn read_journals(source: &Path, paths: &[PathBuf]) -> Result<Results, Error> {
    let mut merged = Results::default();
    let mut present = Vec::new();
    for path in paths {
        let mut lines = open(path)?;
        let Some(header) = lines.header()? else {
            continue;
        };
        let shard = header.shard;
        let first = merged.header.get_or_insert_with(|| header.clone());
        if let Some(difference) = first.difference(&header) {
            let cause = format!("belongs to another run than its neighbours: {difference}");
            return Err(Error::invalid(path, Some(1), cause));
        }
        if present.contains(&shard) {
            return Err(Error::invalid(
                path,
                Some(1),
                "another journal here holds the same shard",
            ));
        }
        present.push(shard);
        let replay = lines.replay(header, IndexMap::new())?;
        if let Some((_, error)) = replay.damage.into_iter().next() {
            return Err(error.with_remedy("resume the run to measure again what this line held"));
        } else if let Some(written) = replay.written {
            merged.gaps.push(format!(
                "{} holds {} measurements, but was written with {written}; resume the run",
                path.display(),
                replay.measurements
            ));
        } else if !replay.finished {
            let part = shard.map_or("the run".into(), |shard| format!("shard {shard}"));
            merged.gaps.push(format!(
                "{part} in {} has not finished; resume it",
                source.display()
            ));
        }
        merged.variants.clone_from(&replay.results.variants);
        merged.absorb(replay.results);
    }
    let Some(header) = &mut merged.header else {
        return Err(Error::invalid(
            source,
            None,
            "the run ended before it recorded anything",
        ));
    };
    let planned = header.cases;
    if let Some(Shard { count, .. }) = header.shard.take() {
        let shards = (1..=count).map(|index| Shard { index, count });
        let missing = shards.filter(|shard| !present.contains(&Some(*shard)));
        let missing = missing.take(MOST_NAMED_SHARDS);
        merged.gaps.extend(
            missing.map(|shard| format!("shard {shard} is missing from {}", source.display())),
        );
    }
    merged
        .cases
        .retain(|_, measurements| !measurements.is_empty());
    let found = merged.found.values().flatten();
    let found = found.filter(|name| merged.cases.contains_key(*name));
    let held = merged.cases.len().saturating_sub(found.count());
    if merged.gaps.is_empty() && held < planned {
        merged.gaps.push(format!(
            "{} holds only {held} of the run's {planned} cases; resume it",
            source.display()
        ));
    }
    merged.gaps.extend(changed_between_shards(&merged.used));
    Ok(merged)
}

/// Files outside the working folder are left out, as the nodes of a cluster may differ in those.
fn changed_between_shards(used: &[UsedFile]) -> Option<String> {
    let outputs = used.iter().filter(|file| file.digest.is_none());
    let outputs: HashSet<_> = outputs.map(|file| &file.path).collect();
    let mut digests = HashMap::new();
    let changed = (used.iter())
        .filter(|file| Path::new(&file.path).is_relative() && !outputs.contains(&file.path))
        .find(|file| *digests.entry(&file.path).or_insert(&file.digest) != &file.digest)?;
    Some(format!("{} changed between the shards", changed.path))
}
