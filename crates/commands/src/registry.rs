//! The op words that make a line a command.

use rustc_hash::FxHashMap;

use crate::Dialect;

/// The op families that both drivers have.
const SHARED_FAMILIES: [&str; 4] = ["conv", "gemm", "bnorm", "layernorm"];

#[rustfmt::skip]
const MIOPEN_FAMILIES: [&str; 32] = [
    "activ", "adam", "adamw", "addlayernorm", "ampadam", "ampadamw", "CAInfer", "cat", "CBAInfer",
    "ctc", "dropout", "getitem", "glu", "groupnorm", "kthvalue", "lrn", "multimarginloss", "pool",
    "prelu", "reduce", "reducecalculation", "reduceextreme", "rnn", "rnn_seq", "rope",
    "softmarginloss", "softmax", "sum", "t5layernorm", "tensorop", "transformersadamw",
    "transformersampadamw",
];

/// What follows a family's name to give the element type.
const TYPE_SUFFIXES: [&str; 8] = [
    "",
    "fp32",
    "fp16",
    "bfp16",
    "fp64",
    "int8",
    "fp16fp32",
    "bfp16fp32",
];

const ATEN_OPS: [&str; 6] = [
    "aten::addmm",
    "aten::argmax",
    "aten::argmin",
    "aten::bmm",
    "aten::mm",
    "aten::scaled_dot_product_attention",
];

/// What may follow an op word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arguments {
    /// Flags. That tells `sum -n 4` from a log's `sum of losses`.
    Flags,
    Any,
}

/// A set of op words. The default holds every op of MIOpenDriver and BOO.
#[derive(Clone, Debug)]
pub struct Registry(FxHashMap<Box<[u8]>, Arguments>);

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self::empty();
        for family in SHARED_FAMILIES.iter().chain(&MIOPEN_FAMILIES) {
            let ops = TYPE_SUFFIXES.map(|suffix| [*family, suffix].concat().into_bytes().into());
            registry.0.extend(ops.map(|op| (op, Arguments::Flags)));
        }
        // The name under which MIOpen logs `reduce`.
        registry.0.insert((*b"reducefp").into(), Arguments::Flags);
        ATEN_OPS.iter().for_each(|op| registry.add(op));
        registry
    }
}

impl Registry {
    /// A registry without any op.
    pub fn empty() -> Self {
        Self(FxHashMap::default())
    }

    /// Adds one op word, such as `convfp8`.
    pub fn add(&mut self, op: &str) {
        self.0.insert(op.as_bytes().into(), Arguments::Any);
    }

    pub(crate) fn arguments(&self, op: &[u8]) -> Option<Arguments> {
        self.0.get(op).copied()
    }
}

/// The type suffix of `op`, if it belongs to `family`.
pub(crate) fn type_suffix(op: &str, family: &str) -> Option<&'static str> {
    let suffix = op.strip_prefix(family)?;
    TYPE_SUFFIXES.into_iter().find(|known| *known == suffix)
}

/// The driver that has this op, if it is known that only one has.
pub(crate) fn only_driver(op: &str) -> Option<Dialect> {
    if op.starts_with("aten::") {
        return Some(Dialect::Boo);
    }
    let is_miopens = MIOPEN_FAMILIES
        .iter()
        .any(|family| type_suffix(op, family).is_some());
    is_miopens.then_some(Dialect::Miopen)
}
