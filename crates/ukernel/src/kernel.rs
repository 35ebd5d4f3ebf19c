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

impl Serialize for Kernel<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { name, target } = self;
        let isa = target.isa;
        let mut out = serializer.serialize_struct("Kernel", 23)?;
        out.serialize_field("name", &name.text)?;
        out.serialize_field("prefix", &name.prefix)?;
        out.serialize_field("short_name", &name.short())?;
        out.serialize_field("routine", &name.routine)?;
        out.serialize_field("types", &List(name.types()))?;
        out.serialize_field("operation", &name.operation)?;
        out.serialize_field("activation", &name.activation)?;
        out.serialize_field("requantization", &name.requantization)?;
        out.serialize_field("tile", &name.tile)?;
        out.serialize_field("mr_packed", &self.mr_packed())?;
        out.serialize_field("target", &name.target)?;
        out.serialize_field("archs", &target.archs)?;
        out.serialize_field("isa", &target.isa_name)?;
        out.serialize_field("asm", &target.asm)?;
        out.serialize_field("core", &target.core)?;
        out.serialize_field("unroll", &target.unroll)?;
        out.serialize_field("variants", &List(self.variants()))?;
        out.serialize_field("guard", &target.guard())?;
        out.serialize_field("check", &target.check())?;
        out.serialize_field("bench_check", &isa.and_then(|isa| isa.bench_check.as_ref()))?;
        out.serialize_field("arch_flags", &isa.and_then(|isa| isa.arch_flags.as_ref()))?;
        out.serialize_field("test_check", &isa.and_then(|isa| isa.test_check.as_ref()))?;
        out.serialize_field("rank", &target.rank())?;
        out.end()
    }
}

struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}
