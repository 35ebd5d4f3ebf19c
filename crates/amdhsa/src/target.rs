//! GPUs, and the target names that choose one.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::Error;

static PROCESSORS: LazyLock<Vec<Processor>> = LazyLock::new(|| {
    let rows = include_str!("processors.txt")
        .lines()
        .filter(|row| !row.starts_with('#'));
    rows.map(|row| Processor::from_row(row).expect("processors.txt is well formed"))
        .collect()
});

/// One GPU's resources: a row of `processors.txt`, which explains the fields.
#[derive(Debug, PartialEq, Eq)]
pub struct Processor {
    name: &'static str,
    pub(crate) id: u8,
    pub(crate) version: [u32; 3],
    pub(crate) max_waves: u32,
    vgpr_file: u32,
    vgpr_granule: u32,
    vgpr_unit: u32,
    pub(crate) lds_bytes: u32,
    pub(crate) lds_block: u32,
    xnack: bool,
    pub(crate) agprs: bool,
    pub(crate) unified: bool,
    flat_scratch: bool,
    pub(crate) wgp: bool,
    pub(crate) fixed_sgprs: Option<u32>,
}

impl Processor {
    /// Every known processor, oldest first.
    pub fn all() -> &'static [Self] {
        &PROCESSORS
    }

    /// The processor of this name, such as `gfx942`.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|processor| processor.name == name)
    }

    /// Its name, as compilers take it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    fn from_row(row: &'static str) -> Option<Self> {
        let mut cells = row.split_whitespace();
        let (name, id, version) = (cells.next()?, cells.next()?, cells.next()?);
        let has = |feature| row.split_whitespace().any(|cell| cell == feature);
        let mut number = || cells.next()?.parse().ok();
        let version: Option<Vec<_>> = version.split('.').map(|part| part.parse().ok()).collect();
        Some(Self {
            name,
            id: u8::from_str_radix(id.strip_prefix("0x")?, 16).ok()?,
            version: version?.try_into().ok()?,
            max_waves: number()?,
            vgpr_file: number()?,
            vgpr_granule: number()?,
            vgpr_unit: number()?,
            lds_bytes: number()?,
            lds_block: number()?,
            xnack: has("xnack"),
            agprs: has("agprs"),
            unified: has("unified"),
            flat_scratch: has("flat-scratch"),
            wgp: has("wgp"),
            fixed_sgprs: has("fixed-sgprs").then_some(96),
        })
    }

    pub(crate) fn generation(&self) -> u32 {
        self.version[0]
    }

    pub(crate) fn has_wave32(&self) -> bool {
        self.generation() >= 10
    }

    fn for_wave(&self, figure: u32, wave_size: u32) -> u32 {
        if self.has_wave32() && wave_size == 64 {
            figure / 2
        } else {
            figure
        }
    }

    pub(crate) fn vgpr_file(&self, wave_size: u32) -> u32 {
        self.for_wave(self.vgpr_file, wave_size)
    }

    pub(crate) fn vgpr_granule(&self, wave_size: u32) -> u32 {
        self.for_wave(self.vgpr_granule, wave_size)
    }

    pub(crate) fn vgpr_unit(&self, wave_size: u32) -> u32 {
        self.for_wave(self.vgpr_unit, wave_size)
    }

    /// The vector registers that a kernel with these counts takes.
    pub(crate) fn total_vgprs(&self, vgprs: u32, agprs: u32) -> u32 {
        if self.unified && agprs > 0 {
            vgprs.div_ceil(4).saturating_mul(4).saturating_add(agprs)
        } else {
            vgprs.max(agprs)
        }
    }

    /// The SGPRs that lie above a kernel's own. Each reserve includes those below it.
    pub(crate) fn reserved_sgprs(&self, vcc: bool, flat_scratch: bool, xnack: bool) -> u32 {
        match self.generation() {
            ..=7 if flat_scratch => 4,
            8 | 9 if flat_scratch || self.flat_scratch => 6,
            8 | 9 if xnack => 4,
            _ if vcc => 2,
            _ => 0,
        }
    }
}

/// A processor's name and its features, such as `gfx90a:xnack-`.
///
/// It is parsed from that form, from one with a triple in front, and from the old
/// `gfx908+sram-ecc`. The processor need not be a known one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Target(Arc<str>);

impl Target {
    /// The whole name, with the features in alphabetical order.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name without features.
    pub fn processor_name(&self) -> &str {
        self.0.split_once(':').map_or(&self.0, |(name, _)| name)
    }

    /// The processor, if it is a known one.
    pub fn processor(&self) -> Option<&'static Processor> {
        Processor::named(self.processor_name())
    }

    /// Whether this has the processor of `wanted`, and no feature set the other way.
    pub fn matches(&self, wanted: &Self) -> bool {
        let opposite = |a: &str, b: &str| a != b && a[..a.len() - 1] == b[..b.len() - 1];
        self.processor_name() == wanted.processor_name()
            && !self
                .features()
                .any(|own| wanted.features().any(|other| opposite(own, other)))
    }

    fn features(&self) -> impl Iterator<Item = &str> {
        self.0.split(':').skip(1)
    }

    pub(crate) fn may_use_xnack(&self) -> bool {
        self.processor().is_some_and(|processor| processor.xnack)
            && !self.features().any(|feature| feature == "xnack-")
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let id = match text.split_once("-amdhsa-") {
            // The triple's last part, the environment, is empty or absent in most files.
            Some((_, rest)) => rest
                .find("gfx")
                .map_or(rest.trim_start_matches('-'), |at| &rest[at..]),
            None => text,
        };
        let (name, features) = id.split_at(id.find([':', '+']).unwrap_or(id.len()));
        let mut features: Vec<_> = match features.strip_prefix('+') {
            Some(old) => old.split('+').map(|on| on.replace('-', "") + "+").collect(),
            None => features.split(':').skip(1).map(str::to_owned).collect(),
        };
        let is_word = |word: &str| {
            !word.is_empty()
                && word
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        };
        let is_feature = |feature: &String| feature.strip_suffix(['+', '-']).is_some_and(is_word);
        if !is_word(name) || !features.iter().all(is_feature) {
            return Err(Error::Target(text.to_owned()));
        }
        features.sort();
        features.insert(0, name.to_owned());
        Ok(Self(features.join(":").to_ascii_lowercase().into()))
    }
}

impl TryFrom<String> for Target {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(text: &str) -> Target {
        text.parse().unwrap()
    }

    #[test]
    fn every_spelling_has_one_form() {
        for (text, form) in [
            (
                "amdgcn-amd-amdhsa--gfx942:xnack-:sramecc+",
                "gfx942:sramecc+:xnack-",
            ),
            (
                "amdgcn-amd-amdhsa--gfx908+xnack+sram-ecc",
                "gfx908:sramecc+:xnack+",
            ),
            (
                "hipv4-amdgcn-amd-amdhsa-unknown-gfx10-3-generic",
                "gfx10-3-generic",
            ),
            ("hip-amdgcn-amd-amdhsa-gfx900", "gfx900"),
            ("GFX90A", "gfx90a"),
        ] {
            assert_eq!(target(text).as_str(), form);
        }
        for text in ["", "gfx90a:xnack", "gfx90a:", "gfx 90a", "gfx90a,gfx942"] {
            assert!(text.parse::<Target>().is_err(), "{text}");
        }
    }

    #[test]
    fn only_an_opposite_feature_prevents_a_match() {
        assert!(target("gfx90a:xnack-").matches(&target("gfx90a")));
        assert!(target("gfx90a").matches(&target("gfx90a:xnack-")));
        assert!(!target("gfx90a:xnack+").matches(&target("gfx90a:xnack-")));
        assert!(!target("gfx90a").matches(&target("gfx90c")));
    }

    #[test]
    fn names_and_ids_are_unique() {
        for processor in Processor::all() {
            let same =
                |other: &&Processor| other.id == processor.id || other.name == processor.name;
            assert_eq!(
                Processor::all().iter().filter(same).count(),
                1,
                "{}",
                processor.name
            );
        }
    }
}
