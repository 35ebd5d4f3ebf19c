//! The user's own word on which cases are rivals.

use std::sync::Arc;

use benchforge_results::{Describer, Results};
use regex::Regex;

use crate::path_name;

/// Describes anew the cases whose names match, and returns how many they are.
///
/// The groups `family`, `kernel` and `shape` give those parts. Around a `kernel`, the family is by
/// default the text before it, and the shape the text after it. With none of the three, the family
/// is the first group, or else the whole match.
pub fn group(results: &mut Results, pattern: &Regex) -> usize {
    let mut matched = 0;
    let mut describer = Describer::default();
    for (name, case) in &mut results.cases {
        let Some(found) = pattern.captures(name) else {
            continue;
        };
        matched += 1;
        let [family, kernel, shape] = ["family", "kernel", "shape"].map(|part| found.name(part));
        let mut description = case.description();
        let trim = |text| str::trim_matches(text, ['/', '_', '-', ' ', '<', '>']);
        if let Some(kernel) = kernel {
            description.family = trim(&name[..kernel.start()]).into();
            description.kernel = kernel.as_str().into();
            // The tool's own reading has the parameters' names, and lacks what says how it was timed.
            let (after, known) = (trim(&name[kernel.end()..]), &description.shape.label);
            if known.is_empty() || !after.starts_with(known) {
                description.shape = path_name::shape(after);
            }
        }
        let unnamed = || found.get(1).or(found.get(0));
        if let Some(family) = family.or_else(|| unnamed().filter(|_| kernel.or(shape).is_none())) {
            description.family = Arc::from(family.as_str());
        }
        if let Some(shape) = shape {
            description.shape = path_name::shape(shape.as_str());
        }
        case.described = Some(describer.share(description));
    }
    matched
}
