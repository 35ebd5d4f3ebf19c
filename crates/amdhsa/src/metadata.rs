//! What the runtime is told about kernels: YAML in assembly, and MessagePack in built code.
#![cfg_attr(not(any(feature = "built-code", feature = "yaml")), allow(dead_code))]

use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};

use crate::text::integer;

/// One metadata block or note.
#[derive(Deserialize)]
pub(crate) struct Document {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Metadata>,
    #[serde(rename = "amdhsa.target")]
    pub target: Option<String>,
    #[serde(rename = "custom.config")]
    custom_config: Option<Arc<serde_json::Value>>,
}

/// An entry of `amdhsa.kernels`, with what its document says of all kernels.
#[derive(Deserialize)]
pub(crate) struct Metadata {
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".vgpr_count")]
    pub vgprs: Option<Count>,
    #[serde(rename = ".agpr_count")]
    pub agprs: Option<Count>,
    #[serde(rename = ".sgpr_count")]
    pub sgprs: Option<Count>,
    #[serde(rename = ".group_segment_fixed_size")]
    pub lds_bytes: Option<Count>,
    #[serde(rename = ".private_segment_fixed_size")]
    pub scratch_bytes: Option<Count>,
    #[serde(rename = ".vgpr_spill_count")]
    pub vgpr_spills: Option<Count>,
    #[serde(rename = ".sgpr_spill_count")]
    pub sgpr_spills: Option<Count>,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_workgroup_size: Option<Count>,
    #[serde(rename = ".reqd_workgroup_size")]
    pub required_workgroup_size: Option<[Count; 3]>,
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub dynamic_stack: bool,
    /// Whether its block has `amdhsa.target`, which compilers write and people leave out.
    #[serde(skip)]
    pub compiled: bool,
    #[serde(skip)]
    pub custom_config: Option<Arc<serde_json::Value>>,
}

impl Document {
    pub fn into_kernels(mut self) -> Vec<Metadata> {
        for entry in &mut self.kernels {
            entry.compiled = self.target.is_some();
            entry.custom_config = self.custom_config.clone();
        }
        self.kernels
    }
}

/// An integer as LLVM reads one. In YAML, quotes make no difference, and a leading zero means octal.
#[derive(Clone, Copy)]
pub(crate) struct Count(pub u32);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_str(Count(0)),
            false => u32::deserialize(deserializer).map(Self),
        }
    }
}

impl Visitor<'_> for Count {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number (symbols are not replaced in metadata)")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        let count = integer(text).and_then(|number| number.try_into().ok());
        count
            .map(Self)
            .ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
