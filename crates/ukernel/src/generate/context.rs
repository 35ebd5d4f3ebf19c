//! What a template sees.

use std::cmp::Reverse;

use indexmap::IndexMap;

use serde::ser::{Serialize, SerializeMap, SerializeStruct, Serializer};
use tera::{Context, Value};

use super::spec::Entry;
use super::template::Template;
use super::yaml::{Mapping, Yaml};
use super::{Family, family};
use crate::kernel::{FIELDS, write_fields};

pub(super) fn context(template: &Template, spec: &str, banner: &str, entries: &[Entry]) -> Context {
    let wanted = Wanted::by(template);
    let kernel = |entry| {
        Value::from_serializable(&Fields {
            entry,
            wanted: &wanted,
        })
    };
    let kernels: Vec<Value> = entries.iter().map(kernel).collect();

    let mut context = Context::new();
    context.insert("spec", spec);
    context.insert("banner", banner);
    if template.own_keys().is_some() || template.rules() == Some(Family::Gemm) {
        let mut ranked: Vec<_> = entries.iter().zip(&kernels).collect();
        ranked.sort_by_key(|(entry, _)| Reverse(entry.kernel.target.rank()));
        let ranked: Vec<Value> = ranked
            .into_iter()
            .map(|(_, kernel)| kernel.clone())
            .collect();
        context.insert_value("ranked", ranked.into());
    }
    if template.own_keys().is_some() {
        context.insert_value("groups", groups(entries, &kernels));
    }
    context.insert_value("kernels", kernels.into());
    context
}

/// One group for each guard, in the order in which guards first appear.
fn groups(entries: &[Entry], kernels: &[Value]) -> Value {
    let mut groups = IndexMap::<_, Vec<Value>>::new();
    for (entry, kernel) in entries.iter().zip(kernels) {
        groups
            .entry(entry.kernel.target.guard())
            .or_default()
            .push(kernel.clone());
    }
    let group = |(guard, kernels): (Option<String>, Vec<Value>)| {
        record([("guard", guard.into()), ("kernels", kernels.into())])
    };
    groups.into_iter().map(group).collect::<Vec<_>>().into()
}

pub(super) fn record<const N: usize>(fields: [(&'static str, Value); N]) -> Value {
    IndexMap::from(fields).into()
}

/// The fields that a template may read. The others would be most of the work on a long spec.
struct Wanted {
    /// One for each of [`FIELDS`].
    of_name: Vec<bool>,
    vector_type: bool,
    count: usize,
}

impl Wanted {
    fn by(template: &Template) -> Self {
        let of_name: Vec<bool> = FIELDS
            .iter()
            .map(|field| template.may_read(field))
            .collect();
        let vector_type = template.may_read("vector_type");
        let count = of_name
            .iter()
            .chain([&vector_type])
            .filter(|&&wanted| wanted)
            .count()
            + 1;
        Self {
            of_name,
            vector_type,
            count,
        }
    }
}

struct Fields<'a> {
    entry: &'a Entry<'a>,
    wanted: &'a Wanted,
}

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { entry, wanted } = self;
        let mut out = serializer.serialize_struct("Kernel", wanted.count)?;
        out.serialize_field("keys", &OtherKeys(entry.keys))?;
        write_fields(&entry.kernel, &mut out, |index| wanted.of_name[index])?;
        if wanted.vector_type {
            out.serialize_field("vector_type", &family::vector_type(entry))?;
        }
        out.end()
    }
}

/// An entry's keys but for its `name`.
struct OtherKeys<'a>(&'a Mapping<'a>);

impl Serialize for OtherKeys<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_map(Some(self.0.len() - 1))?;
        for (key, node) in self.0.iter().filter(|(key, _)| *key != "name") {
            out.serialize_entry(key, &node.value)?;
        }
        out.end()
    }
}

impl Serialize for Yaml<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Bool(value) => value.serialize(serializer),
            Self::Integer(value) => value.serialize(serializer),
            Self::Float(value) => value.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::List(items) => serializer.collect_seq(items.iter().map(|item| &item.value)),
            Self::Map(keys) => {
                serializer.collect_map(keys.iter().map(|(k, node)| (k, &node.value)))
            }
        }
    }
}
