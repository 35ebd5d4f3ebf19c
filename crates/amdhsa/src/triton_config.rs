//! How Triton compiled a kernel.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What tells one configuration of a Triton kernel from another. The numbers are Triton's options.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TritonConfig {
    /// The waves of a workgroup.
    pub num_warps: u32,
    /// The stages of its software pipeline.
    pub num_stages: Option<u32>,
    /// The occupancy that the compiler was asked for.
    pub waves_per_eu: Option<u32>,
    /// The size of the matrix instructions.
    pub matrix_instr_nonkdim: Option<u32>,
    /// How many operands of matrix instructions one load brings.
    pub kpack: Option<u32>,
    /// The blocks that it loads and stores, such as `64x32xf16`. They stand in for its
    /// `constexpr` values, which Triton does not record.
    #[serde(default)]
    pub tiles: Vec<String>,
    /// The dynamic LDS with which it is launched, in bytes.
    pub shared: u32,
}

impl TritonConfig {
    /// Each option's name and value, unless that says nothing.
    pub(crate) fn options(&self) -> [(&'static str, Option<u32>); 5] {
        let unless = |value: Option<u32>, default| value.filter(|&value| value != default);
        [
            ("num_warps", Some(self.num_warps)),
            ("num_stages", self.num_stages),
            ("waves_per_eu", unless(self.waves_per_eu, 0)),
            ("matrix_instr_nonkdim", unless(self.matrix_instr_nonkdim, 0)),
            ("kpack", unless(self.kpack, 1)),
        ]
    }
}

/// Such as `num_warps=4 num_stages=2 tiles=64x32xf16,64x64xf32`.
impl fmt::Display for TritonConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = self
            .options()
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name}={}", value?)));
        let tiles = (!self.tiles.is_empty()).then(|| format!("tiles={}", self.tiles.join(",")));
        f.write_str(&Vec::from_iter(options.chain(tiles)).join(" "))
    }
}
