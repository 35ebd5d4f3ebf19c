//! A name with its target read, and the fields that templates and JSON see of it.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::{IsaTable, Name, NameError, Target};

/// Everything that a kernel's name says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kernel<'a> {
    /// What it computes.
    pub name: Name<'a>,
    /// Where it runs.
    pub target: Target<'a>,
}

impl<'a> Kernel<'a> {
    /// Reads a name, with the architectures and instruction sets of `table`.
    pub fn parse(name: &'a str, table: &'a IsaTable) -> Result<Self, NameError> {
        let name = Name::parse(name)?;
        Ok(Self {
            target: Target::parse(name.target, table)?,
            name,
        })
    }

    /// The target's variant words, less the one that is a transpose's tile.
    pub fn variants(&self) -> impl Iterator<Item = &'a str> + Clone {
        let tile = self.name.tile.as_ref().map(|tile| tile.text());
        self.target
            .variants()
            .filter(move |word| Some(*word) != tile)
    }

    /// The rows that a GEMM packs together: `mr`, divided by the N of a target's `mstepN`.
    pub fn mr_packed(&self) -> Option<u32> {
        let step = self
            .variants()
            .find_map(|word| word.strip_prefix("mstep")?.parse().ok());
        self.name
            .tile
            .as_ref()?
            .get("mr")?
            .checked_div(step.unwrap_or(1))
    }
}

/// Defines the names of the fields and the function that writes them, from one list.
macro_rules! fields {
    ($kernel:ident => $($field:literal: $value:expr,)*) => {
        pub(crate) const FIELDS: &[&str] = &[$($field),*];

        /// Writes those fields whose index in [`FIELDS`] is `wanted`.
        pub(crate) fn write_fields<S: SerializeStruct>(
            $kernel: &Kernel,
            out: &mut S,
            wanted: impl Fn(usize) -> bool,
        ) -> Result<(), S::Error> {
            let mut wanted = (0..).map(wanted);
            $(if wanted.next() == Some(true) {
                out.serialize_field($field, &$value)?;
            })*
            Ok(())
        }
    };
}

fields! { kernel =>
    "name": kernel.name.text,
    "prefix": kernel.name.prefix,
    "short_name": kernel.name.short(),
    "routine": kernel.name.routine,
    "types": List(kernel.name.types()),
    "operation": kernel.name.operation,
    "activation": kernel.name.activation,
    "requantization": kernel.name.requantization,
    "tile": kernel.name.tile,
    "mr_packed": kernel.mr_packed(),
    "target": kernel.name.target,
    "archs": kernel.target.archs,
    "isa": kernel.target.isa_name,
    "asm": kernel.target.asm,
    "core": kernel.target.core,
    "unroll": kernel.target.unroll,
    "variants": List(kernel.variants()),
    "guard": kernel.target.guard(),
    "check": kernel.target.check(),
    "bench_check": kernel.target.isa.and_then(|isa| isa.bench_check.as_ref()),
    "arch_flags": kernel.target.isa.and_then(|isa| isa.arch_flags.as_ref()),
    "test_check": kernel.target.isa.and_then(|isa| isa.test_check.as_ref()),
    "rank": kernel.target.rank(),
}

impl Serialize for Kernel<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_struct("Kernel", FIELDS.len())?;
        write_fields(self, &mut out, |_| true)?;
        out.end()
    }
}

struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}
