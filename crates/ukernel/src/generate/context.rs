//! What a template sees.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeStruct, Serializer};
use tera::{Context, Value};

use super::entry::Entry;
use super::family::vector_type;

/// The variables and fields that a template is given, or else all.
pub(super) type Only = Option<&'static [&'static str]>;

fn is_in(only: Only, name: &str) -> bool {
    only.is_none_or(|names| names.contains(&name))
}

struct Fields<'a>(&'a Entry<'a>, Only);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(entry, only) = *self;
        let mut out = serializer.serialize_struct("Kernel", only.map_or(25, <[_]>::len) + 1)?;
        let others = entry.keys.iter().filter(|(key, _)| *key != "name");
        let keys: IndexMap<_, _> = others.map(|(key, node)| (key, &node.value)).collect();
        out.serialize_field("keys", &keys)?;
        entry
            .kernel
            .write_fields(&mut out, |field| is_in(only, field))?;
        if is_in(only, "vector_type") {
            out.serialize_field("vector_type", &vector_type(entry))?;
        }
        out.end()
    }
}

pub(super) fn context(spec: &str, banner: &str, entries: &[Entry], only: Only) -> Context {
    let kernel = |entry| Value::from_serializable(&Fields(entry, only));
    let kernels: Vec<Value> = entries.iter().map(kernel).collect();
    let mut context = Context::new();
    context.insert("spec", spec);
    context.insert("banner", banner);
    if is_in(only, "ranked") {
        let mut ranked: Vec<_> = entries.iter().zip(&kernels).collect();
        ranked.sort_by_key(|(entry, _)| Reverse(entry.kernel.target.rank()));
        let ranked: Vec<Value> = ranked.iter().map(|&(_, kernel)| kernel.clone()).collect();
        context.insert_value("ranked", ranked.into());
    }
    if is_in(only, "groups") {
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
