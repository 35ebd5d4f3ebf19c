//! What the runtime is told about kernels: YAML in assembly, and MessagePack in built code.
#![cfg_attr(not(any(feature = "built-code", feature = "yaml")), allow(dead_code))]

use std::sync::Arc;

use serde::Deserialize;

/// One metadata block or note. `N` reads a whole number of its format.
#[derive(Deserialize)]
pub(crate) struct Document<N> {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Entry<N>>,
    #[serde(rename = "amdhsa.target")]
    pub target: Option<String>,
    #[serde(rename = "custom.config")]
    custom_config: Option<Arc<serde_json::Value>>,
}

#[derive(Deserialize)]
struct Entry<N> {
    #[serde(rename = ".symbol")]
    symbol: String,
    #[serde(rename = ".vgpr_count")]
    vgprs: Option<N>,
    #[serde(rename = ".agpr_count")]
    agprs: Option<N>,
    #[serde(rename = ".sgpr_count")]
    sgprs: Option<N>,
    #[serde(rename = ".group_segment_fixed_size")]
    lds_bytes: Option<N>,
    #[serde(rename = ".private_segment_fixed_size")]
    scratch_bytes: Option<N>,
    #[serde(rename = ".vgpr_spill_count")]
    vgpr_spills: Option<N>,
    #[serde(rename = ".sgpr_spill_count")]
    sgpr_spills: Option<N>,
    #[serde(rename = ".max_flat_workgroup_size")]
    max_workgroup_size: Option<N>,
    #[serde(rename = ".reqd_workgroup_size")]
    required_workgroup_size: Option<[N; 3]>,
    #[serde(rename = ".uses_dynamic_stack", default)]
    dynamic_stack: bool,
}

/// An entry of `amdhsa.kernels`, with what its document says of all kernels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Metadata {
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    pub sgprs: Option<u32>,
    pub lds_bytes: Option<u32>,
    pub scratch_bytes: Option<u32>,
    pub vgpr_spills: Option<u32>,
    pub sgpr_spills: Option<u32>,
    pub max_workgroup_size: Option<u32>,
    pub required_workgroup_size: Option<u32>,
    pub dynamic_stack: bool,
    /// Whether its block has `amdhsa.target`, which compilers write and people leave out.
    pub compiled: bool,
    pub custom_config: Option<Arc<serde_json::Value>>,
}

impl<N: Into<u32>> Document<N> {
    /// Each kernel's `.symbol` and entry.
    pub fn into_kernels(self) -> impl Iterator<Item = (String, Metadata)> {
        let product = |sizes: [N; 3]| sizes.map(N::into).into_iter().fold(1, u32::saturating_mul);
        self.kernels.into_iter().map(move |entry| {
            let metadata = Metadata {
                vgprs: entry.vgprs.map(N::into),
                agprs: entry.agprs.map(N::into),
                sgprs: entry.sgprs.map(N::into),
                lds_bytes: entry.lds_bytes.map(N::into),
                scratch_bytes: entry.scratch_bytes.map(N::into),
                vgpr_spills: entry.vgpr_spills.map(N::into),
                sgpr_spills: entry.sgpr_spills.map(N::into),
                max_workgroup_size: entry.max_workgroup_size.map(N::into),
                required_workgroup_size: entry.required_workgroup_size.map(product),
                dynamic_stack: entry.dynamic_stack,
                compiled: self.target.is_some(),
                custom_config: self.custom_config.clone(),
            };
            (entry.symbol, metadata)
        })
    }
}
