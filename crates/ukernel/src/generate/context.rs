//! What a template sees.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeStruct};
use tera::value::Key;
use tera::{Context, Map, Value};

use super::spec::Entry;
use super::template::Template;
use super::yaml::{Mapping, Yaml};
use super::{Family, family, keys};
use crate::kernel::{FIELDS, write_fields};

pub(super) fn context(template: &Template, spec: &str, banner: &str, entries: &[Entry]) -> Context {
    // Fields that nothing reads would be most of the work on a long spec.
    let wanted: Vec<bool> = FIELDS
        .iter()
        .map(|field| template.may_read(field))
        .collect();
    let kernels: Vec<Value> = entries.iter().map(|entry| kernel(entry, &wanted)).collect();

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
    fields
        .into_iter()
        .map(|(name, value)| (Key::Str(name), value))
        .collect::<Map>()
        .into()
}

fn kernel(entry: &Entry, wanted: &[bool]) -> Value {
    let count = wanted.iter().filter(|&&wanted| wanted).count() + 2;
    let mut fields = Fields(Map::with_capacity(count));
    write_fields(&entry.kernel, &mut fields, |index| wanted[index]).expect("fields are plain data");
    let keys = members(entry.keys).filter(|(key, _)| *key != "name");
    fields.0.insert(Key::Str("keys"), mapping(keys));
    fields
        .0
        .insert(Key::Str("vector_type"), family::vector_type(entry).into());
    fields.0.into()
}

/// Collects a kernel's fields in a map to which the spec's can be added.
struct Fields(Map);

impl SerializeStruct for Fields {
    type Ok = ();
    type Error = std::fmt::Error;

    fn serialize_field<T>(&mut self, name: &'static str, value: &T) -> std::fmt::Result
    where
        T: Serialize + ?Sized,
    {
        self.0
            .insert(Key::Str(name), Value::from_serializable(value));
        Ok(())
    }

    fn end(self) -> std::fmt::Result {
        Ok(())
    }
}

fn mapping<'a>(keys: impl Iterator<Item = (&'a str, &'a Yaml<'a>)>) -> Value {
    let key = |key| keys::known(key).map_or_else(|| Key::String(key.into()), Key::Str);
    keys.map(|(name, yaml)| (key(name), value(yaml)))
        .collect::<Map>()
        .into()
}

fn members<'a>(keys: &'a Mapping) -> impl Iterator<Item = (&'a str, &'a Yaml<'a>)> {
    keys.iter().map(|(key, node)| (key.as_ref(), &node.value))
}

fn value(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::Null => Value::none(),
        Yaml::Bool(value) => (*value).into(),
        Yaml::Integer(value) => (*value).into(),
        Yaml::Float(value) => (*value).into(),
        Yaml::Text(text) => text.as_ref().into(),
        Yaml::List(items) => items
            .iter()
            .map(|item| value(&item.value))
            .collect::<Vec<_>>()
            .into(),
        Yaml::Map(keys) => mapping(members(keys)),
    }
}
