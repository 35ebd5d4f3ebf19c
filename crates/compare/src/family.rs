//! The cases, arranged by family and shape.

use benchforge_results::Results;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::names::{case_at, natural_order};

pub(crate) type Map<K, V> = IndexMap<K, V, FxBuildHasher>;

/// The cases whose kernels do one job. Everything in it is in natural order.
pub(crate) struct Family<'a> {
    pub name: &'a str,
    /// For each shape's label, the indexes of its cases, by kernel.
    pub shapes: Map<&'a str, Vec<u32>>,
}

impl<'a> Family<'a> {
    /// A case in whose output others were found is only their source, and is in no family.
    pub fn all(results: &'a Results) -> Vec<Self> {
        let mut families: Map<&str, Map<&str, Vec<u32>>> = Map::default();
        for (index, (name, case)) in (0..).zip(&results.cases) {
            let (family, shape) = (case.described.as_ref())
                .map_or(("", ""), |it| (&it.kernel.family, &it.input.shape.label));
            if !results.found.contains_key(name) {
                let shapes = families.entry(family).or_default();
                shapes.entry(shape).or_default().push(index);
            }
        }
        families.sort_unstable_by(|a, _, b, _| natural_order(a, b));
        let sorted = |(name, mut shapes): (_, Map<&'a str, Vec<u32>>)| {
            shapes.sort_unstable_by(|a, _, b, _| natural_order(a, b));
            for cases in shapes.values_mut() {
                cases.sort_unstable_by(|&a, &b| {
                    natural_order(kernel(results, a), kernel(results, b))
                        .then_with(|| natural_order(case_at(results, a).0, case_at(results, b).0))
                });
            }
            Self { name, shapes }
        };
        families.into_iter().map(sorted).collect()
    }

    /// The shapes that several kernels have.
    pub fn contested(&self, results: &Results) -> impl Iterator<Item = &'a str> {
        let differ = |a: u32, b: u32| kernel(results, a) != kernel(results, b);
        let shapes = self.shapes.iter();
        let shapes = shapes.filter(move |(_, cases)| differ(cases[0], cases[cases.len() - 1]));
        shapes.map(|(&shape, _)| shape)
    }
}

/// The kernel of a case. Without one that is the last variant, and without a description its name.
pub(crate) fn kernel(results: &Results, index: u32) -> &str {
    let (name, case) = case_at(results, index);
    match case.described.as_ref().map_or(name, |it| &it.kernel.name) {
        "" => results.variants.last().map_or("", String::as_str),
        kernel => kernel,
    }
}
