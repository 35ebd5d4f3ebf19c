//! Mistakes that the assembler lets through.

use std::collections::hash_map::Entry;
use std::fmt;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::{Form, Inventory, Kernel, Target, Unit, demangle};

/// A kind of mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Rule {
    /// Two assembly files, or one code object, define a name twice for one target.
    Duplicate,
    /// Metadata and descriptor disagree on LDS.
    #[strum(serialize = "lds-mismatch")]
    Lds,
    /// Metadata and descriptor disagree on scratch.
    #[strum(serialize = "scratch-mismatch")]
    Scratch,
    /// Metadata and descriptor disagree on VGPRs, by enough to change occupancy.
    #[strum(serialize = "vgpr-mismatch")]
    Vgprs,
    /// A `.symbol` in the metadata names no descriptor.
    NoDescriptor,
    /// A Tensile custom kernel is not named after its file.
    CustomName,
}

impl Rule {
    /// The name that JSON uses.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// One mistake.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Where it is.
    pub file: String,
    /// The kernel's line, in assembly.
    pub line: Option<u32>,
    /// The kernel.
    pub name: String,
    /// Its target.
    pub target: Option<Target>,
    /// The kind of mistake.
    pub rule: Rule,
    /// The mistake, with its figures.
    pub message: String,
}

impl Finding {
    /// The file, and the line if there is one.
    pub fn place(&self) -> String {
        let line = self.line.map(|line| format!(":{line}"));
        format!("{}{}", self.file, line.unwrap_or_default())
    }
}

/// As a compiler prints a warning, with the name demangled.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (place, rule, name) = (self.place(), self.rule.as_str(), demangle(&self.name));
        let target = self.target.as_ref().map_or("no target", Target::as_str);
        write!(f, "{place}: {rule}: {name} ({target}): {}", self.message)
    }
}

/// Every mistake, in the order of the inventory.
pub fn lint(inventory: &Inventory) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut defined = FxHashMap::default();
    for (number, unit) in inventory.units.iter().enumerate() {
        let mut report = |name: &str, line, (rule, message)| {
            let (file, target) = (unit.path.display().to_string(), unit.target.clone());
            findings.push(Finding {
                file,
                line,
                name: name.to_owned(),
                target,
                rule,
                message,
            });
        };
        for kernel in &unit.kernels {
            // Each code object is loaded by itself, whereas sources end up in one.
            let is_shared = unit.form == Form::Assembly
                && kernel.triton.is_none()
                && !unit.mergeable.contains(&kernel.name);
            let scope = (!is_shared).then_some(number);
            let duplicate = match defined.entry((scope, &kernel.name, &kernel.target)) {
                Entry::Occupied(first) if unit.form != Form::SavedList => {
                    Some((Rule::Duplicate, format!("also defined in {}", first.get())))
                }
                entry => {
                    entry.or_insert(&kernel.file);
                    None
                }
            };
            let mistakes = duplicate.into_iter().chain(disagreements(kernel));
            for mistake in mistakes.chain(custom_name(unit, kernel)) {
                report(&kernel.name, kernel.line, mistake);
            }
        }
        for symbol in &unit.orphans {
            let message = format!("the metadata's .symbol {symbol} names no descriptor");
            report(
                symbol.strip_suffix(".kd").unwrap_or(symbol),
                None,
                (Rule::NoDescriptor, message),
            );
        }
    }
    findings
}

fn disagreements(kernel: &Kernel) -> Vec<(Rule, String)> {
    let Some(claims) = &kernel.metadata_differs else {
        return Vec::new();
    };
    let bytes = |rule, what, claim: Option<u32>, figure: Option<u32>| {
        Some((
            rule,
            format!(
                "the metadata says {} bytes of {what}, the descriptor {}",
                claim?, figure?
            ),
        ))
    };
    let vgprs = || {
        let message = format!(
            "the metadata says {} VGPRs (occupancy {}), the descriptor allocates {} (occupancy {})",
            claims.vgprs.or(kernel.vgprs)?,
            claims.occupancy?,
            kernel.vgprs_allocated?,
            kernel.occupancy?,
        );
        Some((Rule::Vgprs, message))
    };
    let dynamic = kernel.triton.as_ref().map_or(0, |config| config.shared);
    let fixed = kernel.lds_bytes.map(|bytes| bytes.saturating_sub(dynamic));
    let lds = bytes(Rule::Lds, "LDS", claims.lds_bytes, fixed);
    let scratch = bytes(
        Rule::Scratch,
        "scratch",
        claims.scratch_bytes,
        kernel.scratch_bytes,
    );
    [lds, scratch, vgprs()].into_iter().flatten().collect()
}

fn custom_name(unit: &Unit, kernel: &Kernel) -> Option<(Rule, String)> {
    let stem = unit.path.file_stem()?;
    let is_custom = unit.form == Form::Assembly && kernel.custom_config.is_some();
    (is_custom && *stem != *kernel.name).then(|| {
        (
            Rule::CustomName,
            format!(
                "Tensile will look for a kernel named {}, after the file",
                stem.display()
            ),
        )
    })
}
