//! ISA tables: which words of a target mean something, and their macros.

use std::path::Path;
use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::error::Category;

use crate::source::Source;
use crate::{Error, Problem, ProblemKind, spelling};

const XNNPACK_2024: &str = include_str!("../data/isa-2024.json");
const XNNPACK_2026: &str = include_str!("../data/isa-2026.json");

/// One instruction set of an [`IsaTable`].
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Isa {
    /// The architectures that may have it.
    pub archs: Vec<String>,
    /// The preprocessor condition under which it is built.
    pub enable: Option<String>,
    /// Its run-time check, in whatever form a template of one's own wants.
    pub check: Option<String>,
    /// The function with which the reduce template checks for it.
    pub bench_check: Option<String>,
    /// The flags with which the GEMM template checks for it.
    pub arch_flags: Option<String>,
    /// The macro with which a unit test checks for it.
    pub test_check: Option<String>,
    /// Its place among ISAs; a higher one is expected to be faster.
    pub rank: Option<i32>,
}

/// A set of architecture macros, one bit each. `amd64` and `x86-64` have the same bit.
pub(crate) type Machines = u128;

/// What one word of a target means.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    name: String,
    /// A word such as `wasmsimd` is both an architecture and an ISA.
    pub is_arch: bool,
    pub isa: Option<Isa>,
    /// The macros of its architectures, joined.
    pub condition: String,
    pub machines: Machines,
}

impl Word {
    /// The ISA's architectures, or else the word itself.
    pub fn archs(&self) -> &[String] {
        let itself = std::slice::from_ref(&self.name);
        self.isa.as_ref().map_or(itself, |isa| &isa.archs)
    }
}

/// The architectures and instruction sets of one kernel library.
#[derive(Clone, Debug)]
pub struct IsaTable {
    pub(crate) words: IndexMap<String, Word, FxBuildHasher>,
    pub(crate) assembly: Option<String>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with `arch_macros` and `isas`"
)]
struct TableFile<'a> {
    #[serde(borrow)]
    arch_macros: Members<'a, String>,
    #[serde(borrow)]
    isas: Members<'a, Isa>,
    #[serde(default = "xnnpack_assembly")]
    assembly: Option<String>,
    // Notes on where a table comes from.
    #[serde(rename = "revision")]
    _revision: Option<IgnoredAny>,
    #[serde(rename = "rank_order")]
    _rank_order: Option<IgnoredAny>,
    #[serde(rename = "added_to_upstream")]
    _added_to_upstream: Option<IgnoredAny>,
}

fn xnnpack_assembly() -> Option<String> {
    Some("XNN_ENABLE_ASSEMBLY".to_owned())
}

/// A JSON object whose keys are slices of the file, which gives their lines, and are not repeated.
struct Members<'a, T>(IndexMap<&'a str, T, FxBuildHasher>);

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Members<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(IndexMap::default()))
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for Members<'a, T> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<&str>()? {
            if self.0.contains_key(key) {
                return Err(serde::de::Error::custom(format_args!(
                    "repeated key `{key}`"
                )));
            }
            self.0.insert(key, map.next_value()?);
        }
        Ok(self)
    }
}

impl IsaTable {
    /// XNNPACK's table of 2024, whose run-time checks are functions.
    pub fn xnnpack_2024() -> &'static Self {
        static TABLE: LazyLock<IsaTable> = LazyLock::new(|| IsaTable::embedded(XNNPACK_2024));
        &TABLE
    }

    /// XNNPACK's table of 2026, whose run-time checks are flags. It knows every word of 2024.
    pub fn xnnpack_2026() -> &'static Self {
        static TABLE: LazyLock<IsaTable> = LazyLock::new(|| IsaTable::embedded(XNNPACK_2026));
        &TABLE
    }

    fn embedded(json: &str) -> Self {
        Self::parse(&Source::new(Path::new("built-in"), json.to_owned()))
            .expect("built-in tables are valid")
    }

    /// The JSON of the built-in table `2024` or `2026`, as a start for one's own.
    pub fn built_in_json(name: &str) -> Option<&'static str> {
        match name {
            "2024" => Some(XNNPACK_2024),
            "2026" => Some(XNNPACK_2026),
            _ => None,
        }
    }

    /// The built-in table `2024` or `2026`, or else the table in this JSON file.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = name_or_path.as_ref();
        if let Some(json) = path.to_str().and_then(Self::built_in_json) {
            return Ok(Self::embedded(json));
        }
        Self::parse(&Source::read_or_built_in(path, "tables are 2024 and 2026")?)
    }

    fn parse(source: &Source) -> Result<Self, Error> {
        let file: TableFile = serde_json::from_str(&source.text).map_err(|error| {
            let cause = match error.classify() {
                Category::Data => error.to_string(),
                _ => format!("not JSON: {error}"),
            };
            source.quoting(Some(error.line()), ProblemKind::Syntax, cause)
        })?;
        let (arch_macros, isas) = (file.arch_macros.0, file.isas.0);
        let macros: IndexSet<&str, FxBuildHasher> =
            arch_macros.values().map(String::as_str).collect();
        if macros.len() > Machines::BITS as usize {
            let message = format_args!("more than {} architecture macros", Machines::BITS);
            return Err(Problem::new(&source.path, ProblemKind::Limit, message).into());
        }

        let mut problems = Vec::new();
        let mut refuse = |key: &str, message: String| {
            let offset = key.as_ptr().addr() - source.text.as_ptr().addr();
            problems.push(source.problem(source.line(offset), ProblemKind::Value, message));
        };
        for (name, _) in arch_macros
            .iter()
            .filter(|(_, text)| text.trim().is_empty())
        {
            refuse(name, format!("the architecture `{name}` has no macro"));
        }
        let only_archs: Vec<_> = (arch_macros.keys())
            .filter(|name| !isas.contains_key(*name))
            .map(|name| (*name, None))
            .collect();
        let mut words =
            IndexMap::with_capacity_and_hasher(isas.len() + only_archs.len(), FxBuildHasher);
        let isas = isas.into_iter().map(|(name, isa)| (name, Some(isa)));
        for (name, isa) in isas.chain(only_archs) {
            let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
            if isa.is_some() && !name.bytes().all(is_plain) {
                refuse(
                    name,
                    format!("the ISA `{name}` is not one word of lower-case letters and digits"),
                );
            }
            let mut word = Word {
                name: name.to_owned(),
                is_arch: arch_macros.contains_key(name),
                isa,
                condition: String::new(),
                machines: 0,
            };
            let (mut condition, mut machines) = (String::new(), 0);
            for arch in word.archs() {
                let Some(text) = arch_macros.get(arch.as_str()) else {
                    let known: Vec<_> = arch_macros.keys().copied().collect();
                    refuse(name, spelling::unknown("architecture", arch, &known));
                    continue;
                };
                let bit = 1 << macros.get_index_of(text.as_str()).expect("each is listed");
                if machines & bit == 0 {
                    condition.extend([if machines == 0 { "" } else { " || " }, text]);
                    machines |= bit;
                }
            }
            word.condition = condition;
            // An ISA that lists no architecture exists on all.
            word.machines = if machines == 0 { !0 } else { machines };
            words.insert(name.to_owned(), word);
        }
        Error::unless_empty(problems)?;
        Ok(Self {
            words,
            assembly: file.assembly,
        })
    }

    /// Every instruction set, with its name.
    pub fn isas(&self) -> impl Iterator<Item = (&str, &Isa)> {
        self.words
            .iter()
            .filter_map(|(name, word)| Some((name.as_str(), word.isa.as_ref()?)))
    }
}
