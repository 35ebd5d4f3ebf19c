//! What a template sees.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use tera::{Context, Value};

use super::entry::Entry;
use super::family::vector_type;
use super::yaml::Mapping;
use crate::Kernel;

#[derive(Serialize)]
struct Fields<'a> {
    #[serde(serialize_with = "but_the_name")]
    keys: &'a Mapping,
    #[serde(flatten)]
    kernel: &'a Kernel<'a>,
    vector_type: Option<&'static str>,
}

fn but_the_name<S: Serializer>(keys: &Mapping, serializer: S) -> Result<S::Ok, S::Error> {
    let others = keys.iter().filter(|(key, _)| *key != "name");
    serializer.collect_map(others.map(|(key, node)| (key, &node.value)))
}

pub(super) fn context(spec: &str, banner: &str, entries: &[Entry]) -> Context {
    let kernel = |entry: &Entry| {
        Value::from_serializable(&Fields {
            keys: entry.keys,
            kernel: &entry.kernel,
            vector_type: vector_type(entry),
        })
    };
    let kernels: Vec<Value> = entries.iter().map(kernel).collect();
    let mut ranked: Vec<_> = entries.iter().zip(&kernels).collect();
    ranked.sort_by_key(|(entry, _)| Reverse(entry.kernel.target.rank()));
    let ranked: Vec<Value> = ranked.iter().map(|&(_, kernel)| kernel.clone()).collect();

    let mut context = Context::new();
    context.insert("spec", spec);
    context.insert("banner", banner);
    context.insert_value("ranked", ranked.into());
    context.insert_value("groups", groups(entries, &kernels));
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
