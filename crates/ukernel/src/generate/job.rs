//! One spec to render, and how any number of them are rendered together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::spec::Spec;
use super::template::Template;
use super::yaml::Yaml;
use super::{Family, Generated, Output, banner, paths};
use crate::source::Source;
use crate::{Error, IsaTable, Problem, ProblemKind};

/// One spec, and what to make of it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Job {
    pub(super) spec: PathBuf,
    /// The spec's path as the banner gives it.
    pub(super) shown: String,
    pub(super) output: Option<PathBuf>,
    pub(super) template: Option<PathBuf>,
    pub(super) isa_table: Option<PathBuf>,
}

impl Job {
    /// A job whose template and ISA table follow from the [`Family`] of the spec's kernels.
    pub fn new(spec: impl Into<PathBuf>) -> Self {
        let spec = spec.into();
        let shown = banner::one_line(&spec.to_string_lossy());
        Self {
            spec,
            shown,
            output: None,
            template: None,
            isa_table: None,
        }
    }

    /// The file to write or check. Without one, there is only the text.
    pub fn output(self, path: impl Into<PathBuf>) -> Self {
        Self {
            output: Some(path.into()),
            ..self
        }
    }

    /// `reduce`, `gemm`, or the path of a Tera template.
    pub fn template(self, name_or_path: impl Into<PathBuf>) -> Self {
        Self {
            template: Some(name_or_path.into()),
            ..self
        }
    }

    /// `2024`, `2026`, or the path of an ISA table.
    pub fn isa_table(self, name_or_path: impl Into<PathBuf>) -> Self {
        Self {
            isa_table: Some(name_or_path.into()),
            ..self
        }
    }

    /// Checks the spec and renders it. This writes nothing.
    pub fn render(&self) -> Result<Generated, Error> {
        render_all(std::slice::from_ref(self), None, Vec::new())
    }

    fn inputs(&self) -> impl Iterator<Item = &Path> {
        let template = self
            .template
            .as_deref()
            .filter(|name| !is_built_in_template(name));
        let table = self
            .isa_table
            .as_deref()
            .filter(|name| !is_built_in_table(name));
        [Some(self.spec.as_path()), template, table]
            .into_iter()
            .flatten()
    }

    fn render_with(
        &self,
        template: Option<&Template>,
        table: Option<&IsaTable>,
        manifest: Option<&Path>,
    ) -> Result<(Output, Vec<Problem>), Error> {
        let yaml = Yaml::new(Source::read(&self.spec)?);
        let spec = Spec::parse(&yaml, template)?;
        let table = table.unwrap_or_else(|| spec.isa_table(template));
        let entries = spec.entries(template, table)?;
        let template = template.or_else(|| spec.family().map(Template::built_in));
        let template = template.expect("kernels with no template were refused");

        let manifest = manifest
            .and_then(Path::file_name)
            .map(|name| name.to_string_lossy());
        let banner = banner::banner(&yaml.source.text, &self.shown, manifest.as_deref());
        let text = template.render(&self.shown, &banner, &entries)?;
        let warnings = template
            .rules()
            .map(|rules| spec.warnings(&entries, rules, table));
        let output = Output {
            spec: self.spec.clone(),
            path: self.output.clone(),
            text,
        };
        Ok((output, warnings.unwrap_or_default()))
    }
}

pub(super) fn is_built_in_template(name: &Path) -> bool {
    name.to_str().and_then(Family::named).is_some()
}

pub(super) fn is_built_in_table(name: &Path) -> bool {
    name.to_str().and_then(IsaTable::built_in_json).is_some()
}

/// Renders every job, or reports all their problems after those that were found before.
pub(super) fn render_all(
    jobs: &[Job],
    manifest: Option<&Path>,
    mut problems: Vec<Problem>,
) -> Result<Generated, Error> {
    let templates = jobs.iter().filter_map(|job| job.template.as_deref());
    let templates = load_each(templates, |name| Ok(Template::load(name)?), &mut problems);
    let tables = jobs.iter().filter_map(|job| job.isa_table.as_deref());
    let tables = load_each(tables, |name| IsaTable::load(name), &mut problems);
    // A job whose template or table did not load has been reported already.
    let render = |job: &Job| {
        let template = match job.template.as_deref() {
            Some(name) => Some(templates[name].as_ref()?),
            None => None,
        };
        let table = match job.isa_table.as_deref() {
            Some(name) => Some(tables[name].as_ref()?),
            None => None,
        };
        Some(job.render_with(template, table, manifest))
    };
    // Starting threads would double the time of one small spec.
    let results: Vec<_> = match jobs {
        [job] => render(job).into_iter().collect(),
        _ => jobs.par_iter().with_max_len(1).filter_map(render).collect(),
    };

    let mut inputs: Vec<_> = jobs.iter().flat_map(Job::inputs).chain(manifest).collect();
    inputs.sort();
    inputs.dedup();
    problems.extend(collisions(jobs, &inputs));
    let mut generated = Generated {
        outputs: Vec::new(),
        warnings: Vec::new(),
        inputs: inputs.into_iter().map(Path::to_owned).collect(),
        manifest: manifest.map(Path::to_owned),
    };
    for result in results {
        match result {
            Ok((output, warnings)) => {
                generated.outputs.push(output);
                generated.warnings.extend(warnings);
            }
            Err(error) => problems.extend(error.problems),
        }
    }
    Error::unless_empty(problems)?;
    Ok(generated)
}

/// Loads each name once. One that fails has no value.
fn load_each<'a, T>(
    names: impl Iterator<Item = &'a Path>,
    load: impl Fn(&Path) -> Result<T, Error>,
    problems: &mut Vec<Problem>,
) -> BTreeMap<&'a Path, Option<T>> {
    let mut loaded = BTreeMap::new();
    for name in names {
        let value = || {
            load(name)
                .map_err(|error| problems.extend(error.problems))
                .ok()
        };
        loaded.entry(name).or_insert_with(value);
    }
    loaded
}

/// The outputs that would replace an input, or each other.
fn collisions(jobs: &[Job], inputs: &[&Path]) -> Vec<Problem> {
    let mut taken: BTreeMap<_, _> = (inputs.iter())
        .map(|input| {
            (
                paths::resolve(input),
                ("the same file as the input", *input),
            )
        })
        .collect();
    let mut problems = Vec::new();
    for job in jobs {
        let Some(output) = &job.output else { continue };
        let claim = ("also the output of", job.spec.as_path());
        let (role, other) = *taken.entry(paths::resolve(output)).or_insert(claim);
        if !std::ptr::eq(other, claim.1) || role != claim.0 {
            let message = format!(
                "its output {} is {role} {}",
                output.display(),
                other.display()
            );
            problems.push(Problem::new(&job.spec, ProblemKind::Output, message));
        }
    }
    problems
}
