//! The words after `__`, read with an ISA table, and the guard that follows from them.

use serde::Serialize;

use crate::isa::{Machines, Word};
use crate::name::words;
use crate::tile::split_at_number;
use crate::{Isa, IsaTable, NameError, spelling};

/// How far a kernel's loop is unrolled: `u16`, `u4v`, `c32`, `x2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unroll<'a> {
    /// The word as spelled.
    pub text: &'a str,
    /// Its number.
    pub count: u32,
    /// Whether it counts vectors, not elements.
    pub vector: bool,
}

impl<'a> Unroll<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        // After a WebAssembly ISA, `x86` names the host that the code is tuned for.
        match split_at_number(text) {
            ("u" | "c" | "x", digits, unit @ ("" | "v")) if text != "x86" => Some(Self {
                text,
                count: digits.parse().ok()?,
                vector: unit == "v",
            }),
            _ => None,
        }
    }
}

/// Where a kernel runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Target<'a> {
    /// The instruction set's name. Portable code has none.
    pub isa_name: Option<&'a str>,
    /// The instruction set's entry in the table.
    pub isa: Option<&'a Isa>,
    /// The architectures that it is built for; none means all.
    pub archs: &'a [String],
    /// Whether it is written in assembly.
    pub asm: bool,
    /// The core that it is tuned for, such as `cortex_a53`.
    pub core: Option<&'a str>,
    /// The last word that gives an unroll.
    pub unroll: Option<Unroll<'a>>,
    text: &'a str,
    arch_condition: &'a str,
    table: &'a IsaTable,
}

impl<'a> Target<'a> {
    pub(crate) fn parse(text: &'a str, table: &'a IsaTable) -> Result<Self, NameError> {
        let (mut arch_word, mut isa_word) = (None::<&Word>, None);
        let (mut scalar, mut asm, mut core, mut unroll) = (false, false, None, None);
        let mut machines: Machines = !0;
        let mut start = 0;
        for word in words(text) {
            match (table.words.get(word), word) {
                (Some(known), _) => {
                    machines &= known.machines;
                    if machines == 0 {
                        return Err(contradiction(text, word, known, table));
                    }
                    arch_word = known.is_arch.then_some(known).or(arch_word);
                    isa_word = known.isa.is_some().then_some((word, known)).or(isa_word);
                }
                (None, "scalar") => scalar = true,
                (None, "asm") => asm = true,
                (None, "cortex") => {
                    let length: usize = words(&text[start..]).take(2).map(|w| w.len() + 1).sum();
                    core = Some(&text[start..start + length - 1]);
                }
                (None, _) => unroll = Unroll::parse(word).or(unroll),
            }
            start += word.len() + 1;
        }
        let arch_word = arch_word.or(isa_word.map(|(_, known)| known));
        if arch_word.is_none() && !scalar {
            let hint = hint(text, table);
            return Err(NameError::UnknownTarget {
                target: text.to_owned(),
                hint,
            });
        }
        Ok(Self {
            isa_name: isa_word.map(|(name, _)| name),
            isa: isa_word.and_then(|(_, known)| known.isa.as_ref()),
            archs: arch_word.map_or(&[], Word::archs),
            asm,
            core,
            unroll,
            text,
            arch_condition: arch_word.map_or("", |known| &known.condition),
            table,
        })
    }

    /// The words that no other part accounts for, such as `ld64`, `acc4` and `prfm`.
    pub fn variants(&self) -> impl Iterator<Item = &'a str> + Clone {
        words(self.text).filter(|&word| {
            !matches!(word, "asm" | "scalar")
                && !self.table.words.contains_key(word)
                && self.unroll.is_none_or(|unroll| unroll.text != word)
                && self
                    .core
                    .is_none_or(|core| words(core).all(|part| part != word))
        })
    }

    /// The condition of the `#if` under which the kernel is built, unless it always is.
    pub fn guard(&self) -> Option<String> {
        let enable = self
            .isa
            .and_then(|isa| isa.enable.as_deref())
            .unwrap_or_default();
        let mut guard = both(enable, self.arch_condition);
        if self.asm {
            guard = both(&guard, self.table.assembly.as_deref().unwrap_or_default());
        }
        Some(guard).filter(|guard| !guard.is_empty())
    }

    /// The ISA's run-time check: the first that its table has of `check`, `bench_check` and
    /// `arch_flags`.
    pub fn check(&self) -> Option<&'a str> {
        let isa = self.isa?;
        [&isa.check, &isa.bench_check, &isa.arch_flags]
            .into_iter()
            .find_map(Option::as_deref)
    }

    /// Whether it names only an architecture, beside a word that looks like an ISA.
    #[cfg(feature = "generate")]
    pub(crate) fn has_doubtful_isa(&self) -> bool {
        self.isa.is_none()
            && !self.archs.is_empty()
            && self.variants().any(|word| hint(word, self.table).is_some())
    }

    /// The ISA's rank, or 0.
    pub fn rank(&self) -> i32 {
        self.isa.and_then(|isa| isa.rank).unwrap_or_default()
    }
}

/// Joins two conditions with `&&`. An empty one always holds.
fn both(left: &str, right: &str) -> String {
    if left.is_empty() || right.is_empty() {
        return [left, right].concat();
    }
    let operand = |text: &str| match text.contains(['|', '?']) {
        true => format!("({text})"),
        false => text.to_owned(),
    };
    [left, right].map(operand).join(" && ")
}

fn contradiction(target: &str, second: &str, known: &Word, table: &IsaTable) -> NameError {
    let mut machines = known.machines;
    let first = words(target).find(|word| {
        machines &= table.words.get(*word).map_or(!0, |other| other.machines);
        machines == 0
    });
    NameError::ContradictoryTarget {
        target: target.to_owned(),
        first: first.unwrap_or_default().to_owned(),
        second: second.to_owned(),
    }
}

fn hint(target: &str, table: &IsaTable) -> Option<String> {
    if let Some(word) = words(target).find(|w| IsaTable::xnnpack_2026().words.contains_key(*w)) {
        return Some(format!(
            "`{word}` is in the 2026 ISA table, but not in this one"
        ));
    }
    let known = || table.words.keys().map(String::as_str).chain(["scalar"]);
    let nearest = words(target)
        .filter_map(|word| spelling::nearest(word, known()))
        .min()?;
    Some(format!("did you mean `{}`?", nearest.1))
}
