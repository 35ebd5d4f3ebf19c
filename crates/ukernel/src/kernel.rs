//! A name with its target read, and the fields that templates and JSON see of it.

use std::fmt;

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

    /// Writes the fields that templates and JSON see, as far as they are `wanted`.
    pub(crate) fn write_fields<S: SerializeStruct>(
        &self,
        out: &mut S,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<(), S::Error> {
        macro_rules! fields {
            ($($field:literal: $value:expr,)*) => {
                $(if wanted($field) { out.serialize_field($field, &$value)?; })*
            };
        }
        let Self { name, target } = self;
        let isa = target.isa;
        fields! {
            "name": name.text,
            "prefix": name.prefix,
            "short_name": name.short(),
            "routine": name.routine,
            "types": Vec::from_iter(name.types()),
            "operation": name.operation,
            "activation": name.activation,
            "requantization": name.requantization,
            "tile": name.tile,
            "mr_packed": self.mr_packed(),
            "target": name.target,
            "archs": target.archs,
            "isa": target.isa_name,
            "asm": target.asm,
            "core": target.core,
            "unroll": target.unroll,
            "variants": Vec::from_iter(self.variants()),
            "guard": target.guard(),
            "check": target.check(),
            "bench_check": isa.and_then(|isa| isa.bench_check.as_ref()),
            "arch_flags": isa.and_then(|isa| isa.arch_flags.as_ref()),
            "test_check": isa.and_then(|isa| isa.test_check.as_ref()),
            "rank": target.rank(),
        }
        Ok(())
    }
}

impl Serialize for Kernel<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_struct("Kernel", 23)?;
        self.write_fields(&mut out, |_| true)?;
        out.end()
    }
}

/// The name, and below it a line for each part that it has.
impl fmt::Display for Kernel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, target } = self;
        let counted =
            |count, in_vectors| format!("{count}{}", if in_vectors { " vectors" } else { "" });
        let tile = name.tile.as_ref().map(|tile| {
            let sizes: Vec<_> = tile
                .dimensions()
                .map(|(name, size)| {
                    format!("{name} {}", counted(size, tile.vector() == Some(name)))
                })
                .collect();
            match sizes.is_empty() {
                true => tile.text().to_owned(),
                false => format!("{} ({})", tile.text(), sizes.join(", ")),
            }
        });
        let unroll = target
            .unroll
            .map(|unroll| counted(unroll.count, unroll.vector));
        let parts = [
            ("prefix", name.prefix),
            ("data types", &name.types().collect::<Vec<_>>().join(", ")),
            ("operation", name.operation),
            ("activation", name.activation.unwrap_or_default()),
            ("requantization", name.requantization.unwrap_or_default()),
            ("tile", &tile.unwrap_or_default()),
            ("architectures", &target.archs.join(", ")),
            ("ISA", target.isa_name.unwrap_or("none")),
            ("assembly", if target.asm { "yes" } else { "" }),
            ("core", target.core.unwrap_or_default()),
            ("unroll", &unroll.unwrap_or_default()),
            ("variants", &self.variants().collect::<Vec<_>>().join(", ")),
            (
                "guard",
                &target.guard().unwrap_or_else(|| "none".to_owned()),
            ),
            ("run-time check", target.check().unwrap_or_default()),
        ];
        writeln!(f, "{}", name.text)?;
        let mut present = parts.iter().filter(|(_, value)| !value.is_empty());
        present.try_for_each(|(label, value)| writeln!(f, "  {label:<16}{value}"))
    }
}
