//! A result file of its own for every command.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Command, Sweep};

/// Keeps a new name well inside the 255 bytes that file systems allow.
const MAX_LABEL: usize = 100;

/// Renames the result files that several commands share, or that are one of the case files.
///
/// `a.json` of `qa/csrmv/float.json` and `qa/csrsv/float.json` becomes `a-csrmv-float.json` and
/// `a-csrsv-float.json`. Within one case file, they are numbered from 1. Returns the commands
/// that changed, each with its former result file.
pub fn separate_outputs(commands: &mut [Command]) -> Vec<(usize, String)> {
    let case_files: FxHashSet<_> = commands
        .chunk_by(|one, next| Arc::ptr_eq(&one.file, &next.file))
        .map(|same_file| identity(&same_file[0].file))
        .collect();
    let mut writers = IndexMap::<_, Vec<_>>::new();
    for (index, command) in commands.iter().enumerate() {
        if let Some(sweep) = &command.sweep {
            let output = identity(sweep.output().as_ref());
            writers.entry(output).or_default().push(index);
        }
    }
    let mut taken: FxHashSet<_> = writers.keys().chain(&case_files).cloned().collect();
    writers.retain(|output, group| group.len() > 1 || case_files.contains(output));
    let mut renamed = Vec::new();
    for group in writers.into_values() {
        let is_device = |sweep: &Sweep| fs::metadata(sweep.output()).is_ok_and(|it| !it.is_file());
        if commands[group[0]].sweep.as_deref().is_some_and(is_device) {
            continue;
        }
        for (&index, mut label) in group.iter().zip(labels(commands, &group)) {
            let command = &mut commands[index];
            let Some(sweep) = &mut command.sweep else {
                continue;
            };
            let old = sweep.output().to_owned();
            while !taken.insert(identity(labelled(&old, &label).as_ref())) {
                label.push('_');
            }
            command.args = sweep.set_output(&labelled(&old, &label));
            renamed.push((index, old));
        }
    }
    renamed.sort_unstable();
    renamed
}

/// Tells commands apart by their case files' paths below the folder that holds them all.
fn labels(commands: &[Command], group: &[usize]) -> Vec<String> {
    let files: Vec<_> = group
        .iter()
        .map(|&index| resolve(&commands[index].file))
        .collect();
    let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
    let mut folders = files[0].ancestors().skip(1);
    let common = folders.find(holds_all).unwrap_or("".as_ref());
    let name = |file: &Path| {
        let relative = file.strip_prefix(common).unwrap_or(file).with_extension("");
        let name = relative.to_string_lossy().replace(['/', '\\'], "-");
        name[name.ceil_char_boundary(name.len().saturating_sub(MAX_LABEL))..].to_owned()
    };
    let mut labels: Vec<_> = files.iter().map(|file| name(file)).collect();
    let mut namesakes = FxHashMap::<_, Vec<_>>::default();
    for label in &mut labels {
        namesakes.entry(label.clone()).or_default().push(label);
    }
    for same in namesakes.into_values().filter(|same| same.len() > 1) {
        for (label, number) in same.into_iter().zip(1..) {
            *label += &format!("-{number}");
        }
    }
    labels
}

/// `out/a.json` with the label `x` is `out/a-x.json`.
fn labelled(path: &str, label: &str) -> String {
    let extension = Path::new(path)
        .extension()
        .map_or(0, |extension| extension.len() + 1);
    let (stem, extension) = path.split_at(path.floor_char_boundary(path.len() - extension));
    format!("{stem}-{label}{extension}")
}

fn resolve(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    fs::canonicalize(&path).unwrap_or(path)
}

/// One path for each file, however it is spelled and whether or not it exists yet.
fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => resolve(folder).join(name),
        _ => path.to_owned(),
    })
}
