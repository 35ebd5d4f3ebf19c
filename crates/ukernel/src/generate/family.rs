//! The families of kernels that have a built-in template, and what each asks of its entries.

use super::entry::Entry;
use super::yaml::describe;
use crate::name::words;
use crate::{Isa, IsaTable, Name, ProblemKind};

/// Kernels that share a built-in template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// `rsum`, `rdsum`, `rmax`, `rmin` and `rminmax`, in XNNPACK's format of 2024.
    Reduce,
    /// `gemm`, `gemminc`, `igemm` and `ppmm`, in XNNPACK's format of 2026.
    Gemm,
}

impl Family {
    /// Every family.
    pub const ALL: &[Self] = &[Self::Reduce, Self::Gemm];

    /// The family of a kernel, if it has one.
    pub fn of(name: &Name) -> Option<Self> {
        match name.operation {
            "rsum" | "rdsum" | "rmax" | "rmin" | "rminmax" => Some(Self::Reduce),
            "gemm" | "gemm_goi" | "gemminc" | "igemm" | "ppmm" => Some(Self::Gemm),
            _ => None,
        }
    }

    /// The family called `reduce` or `gemm`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|family| family.name() == name)
    }

    /// `reduce` or `gemm`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reduce => "reduce",
            Self::Gemm => "gemm",
        }
    }

    /// The text of its template, as a start for one's own.
    pub fn template(self) -> &'static str {
        match self {
            Self::Reduce => include_str!("../../data/reduce.cc.tera"),
            Self::Gemm => include_str!("../../data/gemm.cc.tera"),
        }
    }

    /// The table that goes with its template.
    pub fn isa_table(self) -> &'static IsaTable {
        match self {
            Self::Reduce => IsaTable::xnnpack_2024(),
            Self::Gemm => IsaTable::xnnpack_2026(),
        }
    }

    /// What its template reads. Making every field would add two fifths to XNNPACK's GEMM specs.
    #[rustfmt::skip]
    pub(super) fn reads(self) -> &'static [&'static str] {
        match self {
            Self::Reduce => &["name", "routine", "operation", "target", "guard", "bench_check"],
            Self::Gemm => &[
                "ranked", "name", "short_name", "types", "operation", "tile", "mr_packed", "target",
                "guard", "arch_flags", "vector_type",
            ],
        }
    }

    /// What its template calls a kernel's benchmark. No two may be the same.
    pub(super) fn label(self, name: &Name) -> String {
        match self {
            Self::Reduce => [name.routine, name.target].join("/"),
            Self::Gemm => name.short().to_owned(),
        }
    }

    /// Reports what its template cannot make right C++ of, with the key that is at fault.
    pub(super) fn check(self, entry: &Entry, mut refuse: impl FnMut(&str, ProblemKind, String)) {
        let name = &entry.kernel.name;
        if name.types().next().is_none() {
            let message = format!("`{}` has no data type, such as `f32`", name.text);
            refuse("name", ProblemKind::Name, message);
        }
        if self == Self::Gemm {
            check_gemm(entry, refuse);
        }
    }

    /// Why the benchmark of this entry may compile and then crash.
    pub(super) fn hazard(self, entry: &Entry, table: &IsaTable) -> Option<&'static str> {
        let check = |isa: &Isa| match self {
            Self::Reduce => isa.bench_check.is_some(),
            Self::Gemm => isa.arch_flags.is_some(),
        };
        let Entry { kernel, .. } = entry;
        if kernel.target.has_doubtful_isa() {
            return Some("no run-time check, as what looks like an ISA is not in the table");
        }
        if kernel.target.check().is_some()
            && !kernel.target.isa.is_some_and(check)
            && !table.isas().any(|(_, isa)| check(isa))
        {
            return Some(match self {
                Self::Reduce => "no run-time check, as the ISA table has no `bench_check`",
                Self::Gemm => "no run-time check, as the ISA table has no `arch_flags`",
            });
        }
        let scaled = matches!(
            kernel.name.routine,
            "f32_rsum" | "f32_rdsum" | "f16_rsum" | "f16_f32acc_rsum" | "f16_f32acc_rdsum"
        );
        (self == Self::Reduce && scaled && kernel.name.prefix == "xnn" && !entry.has("init"))
            .then_some("no `init`, which XNNPACK's harness of floating-point sums always calls")
    }
}

fn check_gemm(entry: &Entry, mut refuse: impl FnMut(&str, ProblemKind, String)) {
    if entry.has("pack-lh-fn") != entry.has("pack-lh-size-fn") {
        let message = "give both `pack-lh-fn` and `pack-lh-size-fn`, or neither";
        refuse("name", ProblemKind::Key, message.to_owned());
    }

    let kernel = &entry.kernel;
    let tile = kernel.name.tile.as_ref();
    let sizes = ["mr", "nr", "kr", "sr"].map(|dimension| tile?.get(dimension));
    let vector = tile.and_then(|tile| tile.vector());
    let mut bad_name = |reason: &str| {
        refuse(
            "name",
            ProblemKind::Name,
            format!("`{}` {reason}", kernel.name.text),
        );
    };
    let ([Some(1..), Some(1..), Some(kr @ 1..), Some(sr @ 1..)], None | Some("nr")) =
        (sizes, vector)
    else {
        return bad_name("needs a tile of the form <mr>x<nr>[v][c<kr>][s<sr>], none of them 0");
    };
    if kernel.mr_packed().is_none() {
        bad_name("has an `mstep` of 0");
    }
    if vector.is_some()
        && !kernel
            .target
            .isa_name
            .is_some_and(|isa| isa.starts_with("rvv"))
    {
        bad_name("counts its tile in vectors, which only RISC-V vector kernels may");
    } else if vector.is_some() && vector_type(entry).is_none() {
        bad_name(
            "counts its tile in vectors, so the type in its `init` must be f32, f16, qs8 or qu8",
        );
    }

    let least = i64::from(kr).saturating_mul(sr.into());
    let Some(block) = entry.get("k-block") else {
        let message = "a GEMM kernel needs a `k-block`";
        return refuse("name", ProblemKind::Key, message.to_owned());
    };
    if block.as_i64().or_else(|| block.as_str()?.parse().ok()) < Some(least) {
        let block = describe(block);
        let message = format!("`k-block` must be at least kr * sr = {least}, not {block}");
        refuse("k-block", ProblemKind::Value, message);
    }
}

/// The C type of the elements of a tile that is counted in vectors.
///
/// It is the one that `init` names, as in `xnn_init_f32_minmax_params`, or else the kernel's first.
pub(super) fn vector_type(entry: &Entry) -> Option<&'static str> {
    let name = &entry.kernel.name;
    name.tile.as_ref()?.vector()?;
    let c_type = |word| match word {
        "f32" => Some("float"),
        "f16" => Some("xnn_float16"),
        "qs8" => Some("int8_t"),
        "qu8" => Some("uint8_t"),
        _ => None,
    };
    match entry.get("init").and_then(|value| value.as_str()) {
        Some(init) => words(init).find_map(c_type),
        None => name.types().next().and_then(c_type),
    }
}
