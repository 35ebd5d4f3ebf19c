//! Which of a family's parameters is its size.

use std::collections::HashSet;

use benchforge_results::Input;
use indexmap::IndexMap;

/// What a family's cases are set against.
pub(super) enum Size<'a> {
    /// One parameter, or the product of several. Each setting of the others gets its own chart.
    Parameters(Vec<&'a str>),
    /// The floating-point operations.
    Flops,
}

impl<'a> Size<'a> {
    /// The numeric parameter with the most values, given one input of each shape.
    ///
    /// The layers of a network vary several parameters at once, so that few shapes lie on a line.
    /// They are set against their work or, where that is unknown, the product of those parameters.
    pub fn of(shapes: &[&'a Input]) -> Option<Self> {
        let mut values: IndexMap<&str, HashSet<&str>> = IndexMap::new();
        for (name, value) in shapes.iter().flat_map(|it| &it.shape.parameters) {
            values.entry(name).or_default().insert(value);
        }
        values.retain(|_, values| values.len() > 1 && values.iter().all(|it| number(it).is_some()));
        let (&name, _) = values.iter().rev().max_by_key(|(_, values)| values.len())?;
        let one = Self::Parameters(vec![name]);
        let charts: HashSet<_> = shapes.iter().map(|shape| one.rest(shape)).collect();
        Some(if values.len() == 1 || 2 * charts.len() <= shapes.len() {
            one
        } else if shapes.iter().all(|shape| shape.flops.is_some()) {
            Self::Flops
        } else {
            Self::Parameters(values.into_keys().collect())
        })
    }

    pub fn name(&self) -> String {
        match self {
            Self::Parameters(names) => names.join(" × "),
            Self::Flops => "FLOPs".into(),
        }
    }

    /// The size of a case, unless it lacks a parameter.
    pub fn value(&self, case: &Input) -> Option<f64> {
        let value = |name: &&str| {
            let mut parameters = case.shape.parameters.iter();
            number(&parameters.find(|(own, _)| own == name)?.1)
        };
        match self {
            Self::Parameters(names) => names.iter().map(value).product::<Option<f64>>(),
            Self::Flops => case.flops.map(|flops| flops as f64),
        }
        .filter(|size| size.is_finite())
    }

    /// The parameters of a case that are no part of its size, as `n=8 k=4`.
    pub fn rest(&self, case: &Input) -> String {
        let Self::Parameters(names) = self else {
            return String::new();
        };
        let others = (case.shape.parameters.iter()).filter(|(name, _)| !names.contains(&&**name));
        Vec::from_iter(others.map(|(name, value)| format!("{name}={value}"))).join(" ")
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
