//! A result file of its own for every command.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Command, Sweep};

/// Keeps a new name well inside the 255 bytes that file systems allow.
const MAX_LABEL: usize = 100;

/// Renames the result files that several commands share, or that are one of the case files.
///
/// `a.json` of `qa/csrmv/float.json` and `qa/csrsv/float.json` becomes `a-csrmv-float.json` and
/// `a-csrsv-float.json`. Within one case file, they are numbered from 1. Returns the commands
/// that changed, each with its former result file.
pub fn separate_outputs(commands: &mut [Command]) -> Vec<(usize, String)> {
    let mut identities = Identities::default();
    let case_files: HashSet<_> = commands.iter().map(|command| &*command.file).collect();
    let case_files: HashSet<_> = case_files
        .into_iter()
        .map(|file| identities.of(file))
        .collect();
    let mut writers = indexmap::IndexMap::<PathBuf, Vec<usize>>::new();
    for (index, command) in commands.iter().enumerate() {
        if let Some(sweep) = &command.sweep {
            writers
                .entry(identities.of(sweep.output().as_ref()))
                .or_default()
                .push(index);
        }
    }
    let mut taken: HashSet<_> = writers.keys().chain(&case_files).cloned().collect();
    let mut renamed = Vec::new();
    for (output, writers) in writers {
        let is_shared = writers.len() > 1 || case_files.contains(&output);
        if !is_shared || fs::metadata(&output).is_ok_and(|device| !device.is_file()) {
            continue;
        }
        let files: Vec<_> = writers
            .iter()
            .map(|&index| identities.of(&commands[index].file))
            .collect();
        for (index, mut label) in writers.into_iter().zip(labels(&files)) {
            let command = &mut commands[index];
            let Some(sweep) = &command.sweep else {
                continue;
            };
            let old = sweep.output().to_owned();
            while !taken.insert(identities.of(labelled(&old, &label).as_ref())) {
                label.push('_');
            }
            command.args = Arc::new(
                sweep
                    .whole()
                    .args(&labelled(&old, &label))
                    .into_iter()
                    .collect(),
            );
            command.sweep = Sweep::parse(command.args.clone())
                .ok()
                .flatten()
                .map(Box::new);
            renamed.push((index, old));
        }
    }
    renamed.sort();
    renamed
}

/// Tells case files apart by their paths below the folder that holds them all.
fn labels(files: &[PathBuf]) -> Vec<String> {
    let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
    let common = files[0]
        .ancestors()
        .skip(1)
        .find(holds_all)
        .unwrap_or("".as_ref());
    let name = |file: &PathBuf| {
        let relative = file.strip_prefix(common).unwrap_or(file).with_extension("");
        let name = relative.to_string_lossy().replace(['/', '\\'], "-");
        name[name.ceil_char_boundary(name.len().saturating_sub(MAX_LABEL))..].to_owned()
    };
    let names: Vec<_> = files.iter().map(name).collect();
    let mut uses = HashMap::<&str, usize>::new();
    names
        .iter()
        .for_each(|name| *uses.entry(name).or_default() += 1);
    let mut seen = HashMap::<&str, usize>::new();
    let numbered = names.iter().map(|name| {
        let number = seen.entry(name).or_default();
        *number += 1;
        if uses[name.as_str()] > 1 {
            format!("{name}-{number}")
        } else {
            name.clone()
        }
    });
    numbered.collect()
}

/// `out/a.json` with the label `x` is `out/a-x.json`.
fn labelled(path: &str, label: &str) -> String {
    let extension = Path::new(path)
        .extension()
        .map_or(0, |extension| extension.len() + 1);
    let (stem, extension) = path.split_at(path.floor_char_boundary(path.len() - extension));
    format!("{stem}-{label}{extension}")
}

/// One spelling for each file, whether or not it exists yet.
#[derive(Default)]
struct Identities(HashMap<PathBuf, PathBuf>);

impl Identities {
    fn of(&mut self, path: &Path) -> PathBuf {
        let resolve = |path: &PathBuf| {
            let path = Path::new(".").join(path);
            let through_folder = || {
                Some(
                    fs::canonicalize(path.parent()?)
                        .ok()?
                        .join(path.file_name()?),
                )
            };
            fs::canonicalize(&path)
                .ok()
                .or_else(through_folder)
                .unwrap_or_else(|| path.clone())
        };
        self.0
            .entry(path.to_owned())
            .or_insert_with_key(resolve)
            .clone()
    }
}
