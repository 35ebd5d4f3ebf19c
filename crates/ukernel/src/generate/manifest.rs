//! A manifest: the specs of a whole tree, and where their outputs go.

use std::path::{Path, PathBuf};

use serde_yaml::Value;

use super::job::{is_built_in_table, is_built_in_template, render_all};
use super::paths::{or_here, resolve};
use super::pattern::{self, WILDCARDS};
use super::yaml::{Mapping, Place, Yaml, describe};
use super::{Generated, Job, banner};
use crate::source::Source;
use crate::{Error, Problem, ProblemKind, spelling};

const KEYS: &[&str] = &["spec", "output", "template", "isa-table"];

/// A YAML list of specs and their outputs, with paths relative to its own folder.
///
/// ```yaml
/// - spec: test/**/*-gemm*.yaml
///   output: bench/{dir}/{stem}.cc
/// - spec: test/f32-vadd.yaml
///   output: bench/f32-vadd.cc
///   template: tools/binary.cc.tera
///   isa-table: 2026
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Manifest {
    path: PathBuf,
    output_folder: Option<PathBuf>,
}

impl Manifest {
    /// The manifest in this file.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            output_folder: None,
        }
    }

    /// Makes the outputs relative to another folder, such as a build script's `OUT_DIR`.
    pub fn output_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            output_folder: Some(folder.into()),
            ..self
        }
    }

    /// Checks and renders every spec, in parallel. This writes nothing.
    pub fn render(&self) -> Result<Generated, Error> {
        let yaml = Yaml::new(Source::read(&self.path)?);
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let mut reader = Reader {
            yaml: &yaml,
            folder,
            output_folder: self.output_folder.as_deref().unwrap_or(folder),
            jobs: Vec::new(),
            searched: Vec::new(),
            problems: Vec::new(),
        };
        for (place, keys) in yaml.entries("- spec: PATH", &mut reader.problems)? {
            reader.entry(place, &keys);
        }
        let mut generated = render_all(&reader.jobs, Some(&self.path), reader.problems)?;
        generated.inputs.extend(reader.searched);
        generated.inputs.sort();
        generated.inputs.dedup();
        Ok(generated)
    }
}

struct Reader<'a> {
    yaml: &'a Yaml,
    folder: &'a Path,
    output_folder: &'a Path,
    jobs: Vec<Job>,
    /// The folders in which a new file may match a pattern.
    searched: Vec<PathBuf>,
    problems: Vec<Problem>,
}

impl Reader<'_> {
    fn refuse(&mut self, place: Place, kind: ProblemKind, message: String) {
        self.problems.push(self.yaml.problem(place, kind, message));
    }

    /// The value of a key, with forward slashes.
    fn path(&mut self, keys: &Mapping, key: &str) -> Option<String> {
        let node = keys.get(key)?;
        match &node.value {
            Value::String(text) if !text.is_empty() => return Some(text.replace('\\', "/")),
            Value::Number(year) if key == "isa-table" => return Some(year.to_string()),
            other => {
                let message = format!("`{key}` must be a path, not {}", describe(other));
                self.refuse(node.place, ProblemKind::Value, message);
            }
        }
        None
    }

    fn entry(&mut self, place: Place, keys: &Mapping) {
        let problems_before = self.problems.len();
        for (key, node) in keys.iter().filter(|(key, _)| !KEYS.contains(&key.as_str())) {
            self.refuse(
                node.place,
                ProblemKind::Key,
                spelling::unknown("key", key, KEYS),
            );
        }
        for key in ["spec", "output"]
            .into_iter()
            .filter(|key| !keys.contains_key(*key))
        {
            self.refuse(
                place,
                ProblemKind::Key,
                format!("this entry has no `{key}`"),
            );
        }
        let [spec, output, template, table] =
            ["spec", "output", "template", "isa-table"].map(|key| self.path(keys, key));
        let (Some(pattern), Some(output)) = (spec, output) else {
            return;
        };
        if fill(&output, "", "").contains(['{', '}']) {
            let message = format!("`{output}` has a placeholder other than {{stem}} and {{dir}}");
            self.refuse(keys["output"].place, ProblemKind::Value, message);
        }
        let (base, specs) = match self.specs(&pattern) {
            Ok(found) => found,
            Err(message) => return self.refuse(keys["spec"].place, ProblemKind::Value, message),
        };
        if specs.len() > 1 && !output.contains("{stem}") && !output.contains("{dir}") {
            let message = format!(
                "{} specs match, so `output` needs {{stem}} in it",
                specs.len()
            );
            self.refuse(keys["output"].place, ProblemKind::Output, message);
        }
        if self.problems.len() > problems_before {
            return;
        }

        let locate = |name: Option<String>, is_built_in: fn(&Path) -> bool| {
            let name = PathBuf::from(name?);
            Some(if is_built_in(&name) {
                name
            } else {
                self.folder.join(name)
            })
        };
        let template = locate(template, is_built_in_template);
        let isa_table = locate(table, is_built_in_table);
        for spec in specs {
            let stem = spec.file_stem().unwrap_or_default().to_string_lossy();
            let dir = spec
                .parent()
                .and_then(|parent| parent.strip_prefix(&base).ok());
            let dir = dir.map_or(".".into(), |dir| or_here(dir).to_string_lossy());
            let output = self.output_folder.join(fill(&output, &dir, &stem));
            self.jobs.push(Job {
                shown: banner::one_line(&spec.to_string_lossy()),
                spec: tidy(&self.folder.join(&spec)),
                output: Some(tidy(&output)),
                template: template.clone(),
                isa_table: isa_table.clone(),
            });
        }
    }

    /// The folder before a pattern's first wildcard, and its matches in sorted order, all relative
    /// to the manifest.
    fn specs(&mut self, pattern: &str) -> Result<(PathBuf, Vec<PathBuf>), String> {
        let path = tidy(pattern.as_ref());
        // A file's own name may hold brackets.
        if !pattern.contains(WILDCARDS) || self.folder.join(&path).is_file() {
            return Ok((path.parent().unwrap_or(&path).to_owned(), vec![path]));
        }
        let is_fixed = |part: &&std::ffi::OsStr| !part.to_string_lossy().contains(WILDCARDS);
        let base: PathBuf = path.iter().take_while(is_fixed).collect();
        let rest: PathBuf = path.iter().skip_while(is_fixed).collect();
        let searched = self.folder.join(&base);
        let root = resolve(&searched);
        let mut specs = pattern::find(&root, &rest)
            .map_err(|cause| format!("cannot search for `{pattern}`: {cause}"))?;
        let manifest = resolve(&self.yaml.source.path);
        specs.retain(|spec| root.join(spec) != manifest);
        if specs.is_empty() {
            return Err(format!("no file matches `{pattern}`"));
        }
        let specs = specs.iter().map(|spec| base.join(spec)).collect();
        self.searched.push(or_here(&searched).to_owned());
        Ok((base, specs))
    }
}

fn fill(output: &str, dir: &str, stem: &str) -> String {
    let parts: Vec<_> = output
        .split("{dir}")
        .map(|part| part.replace("{stem}", stem))
        .collect();
    parts.join(dir)
}

/// The path without its `.` parts.
fn tidy(path: &Path) -> PathBuf {
    path.iter().filter(|part| *part != ".").collect()
}
