//! A spec: its entries, checked, and the template and table that follow from them.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::entry::Entry;
use super::template::Template;
use super::yaml::{Mapping, Place, Yaml, describe};
use super::{Family, keys};
use crate::{Error, IsaTable, Kernel, Name, Problem, ProblemKind};

/// A spec that was read, but whose names are not yet.
pub(super) struct Spec<'a> {
    yaml: &'a Yaml,
    entries: Vec<(Place, Mapping)>,
    /// What reading found wrong, to be reported together with the rest.
    problems: Vec<Problem>,
}

impl<'a> Spec<'a> {
    pub fn parse(yaml: &'a Yaml, template: Option<&Template>) -> Result<Self, Problem> {
        let mut problems = Vec::new();
        let mut entries = yaml.entries("- name: KERNEL", &mut problems)?;
        // To another library's template, `init` may well be a number.
        if template.is_none_or(|template| template.rules().is_some()) {
            for (key, node) in entries.iter_mut().flat_map(|(_, keys)| keys.iter_mut()) {
                if let Err(message) = keys::check_value(key, &mut node.value) {
                    problems.push(yaml.problem(node.place, ProblemKind::Value, message));
                }
            }
        }
        Ok(Self {
            yaml,
            entries,
            problems,
        })
    }

    /// The family of each kernel whose name is well formed.
    fn families(&self) -> impl Iterator<Item = Option<Family>> {
        let names = self
            .entries
            .iter()
            .filter_map(|(_, keys)| keys.get("name")?.value.as_str());
        names
            .filter_map(|name| Name::parse(name).ok())
            .map(|name| Family::of(&name))
    }

    /// The family of the first kernel that has one. An empty list is the original script's.
    pub fn family(&self) -> Option<Family> {
        let first = self.families().flatten().next();
        first.or(self.entries.is_empty().then_some(Family::Reduce))
    }

    /// The table that follows from the template or the kernels. The newest knows every ISA.
    pub fn isa_table(&self, template: Option<&Template>) -> &'static IsaTable {
        let family = match template {
            None => self.family(),
            Some(template) => template.rules().or_else(|| {
                self.family()
                    .filter(|&first| self.families().all(|each| each == Some(first)))
            }),
        };
        family.map_or_else(IsaTable::xnnpack_2026, Family::isa_table)
    }

    /// The entries, if nothing is wrong with any. Without a `template`, each kernel must be of
    /// the spec's family.
    pub fn entries<'s>(
        &'s self,
        template: Option<&Template>,
        table: &'s IsaTable,
    ) -> Result<Vec<Entry<'s>>, Error> {
        let mut problems = self.problems.clone();
        let mut refuse = |place, kind, message| {
            problems.push(self.yaml.problem(place, kind, message));
        };
        let own_keys = template.and_then(Template::own_keys);
        let mut entries = Vec::with_capacity(self.entries.len());
        for (place, keys) in &self.entries {
            for (key, node) in keys {
                if let Some(message) = keys::refuse_key(key, keys, own_keys) {
                    refuse(node.place, ProblemKind::Key, message);
                }
            }
            let Some(name) = keys.get("name") else {
                refuse(
                    *place,
                    ProblemKind::Key,
                    "this entry has no `name`".to_owned(),
                );
                continue;
            };
            let kernel = match name.value.as_str() {
                Some(text) => Kernel::parse(text, table).map_err(|error| error.to_string()),
                None => Err(format!(
                    "`name` must be a kernel's name, not {}",
                    describe(&name.value)
                )),
            };
            match kernel {
                Ok(kernel) => entries.push(Entry {
                    kernel,
                    keys,
                    place: name.place,
                }),
                Err(message) => refuse(name.place, ProblemKind::Name, message),
            }
        }

        let rules = template.map_or_else(|| self.family(), Template::rules);
        let mut strangers = IndexMap::new();
        for entry in &entries {
            let name = &entry.kernel.name;
            match rules.filter(|&rules| template.is_some() || Family::of(name) == Some(rules)) {
                Some(rules) => rules.check(entry, |key, kind, message| {
                    let place = entry.keys.get(key).map_or(entry.place, |node| node.place);
                    refuse(place, kind, message);
                }),
                None if template.is_some() => {}
                None => drop(strangers.entry(name.operation).or_insert(entry)),
            }
        }
        for (operation, entry) in strangers {
            let message = match Family::of(&entry.kernel.name).and(rules) {
                Some(rules) => format!(
                    "no built-in template takes `{operation}` kernels together with {} kernels",
                    rules.name()
                ),
                None => format!("there is no built-in template for `{operation}` kernels"),
            };
            refuse(entry.place, ProblemKind::NoTemplate, message);
        }
        problems.extend(self.repeats(&entries, rules));
        Error::unless_empty(problems)?;
        Ok(entries)
    }

    fn repeats(&self, entries: &[Entry], rules: Option<Family>) -> Vec<Problem> {
        let mut seen = FxHashMap::default();
        let mut problems = Vec::new();
        for entry in entries {
            let name = &entry.kernel.name;
            // Equal names have equal labels, so one look-up finds both.
            let label = rules.map(|rules| rules.label(name)).ok_or(name.text);
            let first: &Entry = seen.entry(label.clone()).or_insert(entry);
            if std::ptr::eq(first, entry) {
                continue;
            }
            let line = self.yaml.line(first.place);
            let message = match label {
                Ok(label) if first.kernel.name.text != name.text => {
                    format!("repeated label `{label}`, which the kernel on line {line} has too")
                }
                _ => format!(
                    "repeated kernel `{}`, first given on line {line}",
                    name.text
                ),
            };
            problems.push(
                self.yaml
                    .problem(entry.place, ProblemKind::Repeated, message),
            );
        }
        problems
    }

    /// One warning for each way in which a benchmark may compile and then crash.
    pub fn warnings(&self, entries: &[Entry], rules: Family, table: &IsaTable) -> Vec<Problem> {
        let mut hazards = IndexMap::new();
        for entry in entries {
            if let Some(hazard) = rules.hazard(entry, table) {
                hazards.entry(hazard).or_insert((entry.place, 0)).1 += 1;
            }
        }
        let warning = |(hazard, (place, count))| {
            let message = match count {
                1 => format!("this kernel has {hazard}"),
                _ => format!("{count} kernels, from this one on, have {hazard}"),
            };
            self.yaml.problem(place, ProblemKind::Key, message)
        };
        hazards.into_iter().map(warning).collect()
    }
}
