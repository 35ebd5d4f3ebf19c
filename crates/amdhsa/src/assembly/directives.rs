//! The assembler's directives, and what each means for a reader of kernels.

use super::conditions::{Conditional, Test};
use super::cursor::Cursor;
use super::state::Reader;
use super::symbols::Symbols;
use crate::Target;
use crate::cause::Result;

#[derive(Clone, Copy)]
pub enum Directive {
    /// Data, sections, debug information and the like.
    Inert,
    Conditional(Conditional),
    Set,
    SetOnce,
    Macro,
    ExitMacro,
    PurgeMacro,
    AlternateMacros(bool),
    MacrosOff(bool),
    Repeat,
    ForEachValue,
    ForEachCharacter,
    Include,
    Error,
    Warning,
    End,
    LocalCommon,
    Section,
    /// One such as `.rodata`, which is its section's name too.
    NamedSection,
    Weak,
    Target,
    Kernel,
    Metadata,
    Version2,
    Unknown,
}

impl Directive {
    /// The directive that a statement's first word is, if it starts with a dot.
    #[inline]
    pub fn named(word: &str) -> Option<Self> {
        if !word.starts_with('.') {
            return None;
        }
        // Whole kernels are written as `.long`.
        if word == ".long" {
            return Some(Self::Inert);
        }
        let directive = Self::in_any_case(word)
            .or_else(|| Self::in_lower_case(word))
            .or_else(|| {
                let has_capitals = word.bytes().any(|byte| byte.is_ascii_uppercase());
                has_capitals.then(|| Self::in_any_case(&word.to_ascii_lowercase()))?
            });
        Some(directive.unwrap_or(Self::Unknown))
    }

    fn in_any_case(word: &str) -> Option<Self> {
        let test = |test| Self::Conditional(Conditional::If(test));
        Some(match word {
            ".if" | ".ifne" => test(Test::Sign(i64::ne)),
            ".ifeq" => test(Test::Sign(i64::eq)),
            ".ifge" => test(Test::Sign(i64::ge)),
            ".ifgt" => test(Test::Sign(i64::gt)),
            ".ifle" => test(Test::Sign(i64::le)),
            ".iflt" => test(Test::Sign(i64::lt)),
            ".ifdef" => test(Test::Defined(true)),
            ".ifndef" | ".ifnotdef" => test(Test::Defined(false)),
            ".ifb" => test(Test::Blank(true)),
            ".ifnb" => test(Test::Blank(false)),
            ".ifc" => test(Test::SameText(true)),
            ".ifnc" => test(Test::SameText(false)),
            ".ifeqs" => test(Test::SameStrings(true)),
            ".ifnes" => test(Test::SameStrings(false)),
            ".elseif" => Self::Conditional(Conditional::ElseIf),
            ".else" => Self::Conditional(Conditional::Else),
            ".endif" => Self::Conditional(Conditional::End),
            ".set" | ".equ" => Self::Set,
            ".equiv" => Self::SetOnce,
            ".macro" => Self::Macro,
            ".exitm" | ".endm" | ".endmacro" | ".endr" => Self::ExitMacro,
            ".purgem" => Self::PurgeMacro,
            ".altmacro" => Self::AlternateMacros(true),
            ".noaltmacro" => Self::AlternateMacros(false),
            ".macros_off" => Self::MacrosOff(true),
            ".macros_on" => Self::MacrosOff(false),
            ".rept" | ".rep" => Self::Repeat,
            ".irp" => Self::ForEachValue,
            ".irpc" => Self::ForEachCharacter,
            ".include" => Self::Include,
            ".error" | ".err" | ".abort" => Self::Error,
            ".warning" => Self::Warning,
            ".lcomm" => Self::LocalCommon,
            ".end" => Self::End,
            _ if is_listed(word, INERT_IN_ANY_CASE) => Self::Inert,
            _ if INERT_FAMILIES.iter().any(|family| word.starts_with(family)) => Self::Inert,
            _ => return None,
        })
    }

    fn in_lower_case(word: &str) -> Option<Self> {
        Some(match word {
            ".section" | ".pushsection" => Self::Section,
            ".text" | ".data" | ".rodata" | ".bss" | ".tdata" | ".tbss" => Self::NamedSection,
            ".weak" => Self::Weak,
            ".amdgcn_target" => Self::Target,
            ".amdhsa_kernel" => Self::Kernel,
            ".amdgpu_metadata" => Self::Metadata,
            ".amdgpu_hsa_kernel" | ".amd_kernel_code_t" | ".amd_amdgpu_hsa_metadata" => {
                Self::Version2
            }
            _ if is_listed(word, INERT_IN_LOWER_CASE) => Self::Inert,
            _ => return None,
        })
    }
}

fn is_listed(word: &str, sorted: &[&str]) -> bool {
    sorted.binary_search(&&word[1..]).is_ok()
}

const INERT_FAMILIES: [&str; 5] = [".cfi_", ".cv_", ".dc.", ".dcb.", ".ds."];

#[rustfmt::skip]
const INERT_IN_ANY_CASE: &[&str] = &[
    "2byte", "4byte", "8byte", "addrsig", "addrsig_sym", "align", "align32", "ascii", "asciz",
    "balign", "balignl", "balignw", "base64", "byte", "cold", "comm", "common", "dc", "dcb",
    "double", "ds", "extern", "file", "fill", "float", "global", "globl", "incbin", "int",
    "line", "loc", "loc_label", "long", "lto_discard", "lto_set_conditional", "memtag",
    "no_dead_strip", "octa", "org", "p2align", "p2alignl", "p2alignw", "prefalign", "print",
    "pseudoprobe", "quad", "reloc", "short", "single", "skip", "sleb128", "space", "string",
    "uleb128", "value", "weak_reference", "zero",
];

#[rustfmt::skip]
const INERT_IN_LOWER_CASE: &[&str] = &[
    "amd_amdgpu_isa", "amdgpu_lds", "amdhsa_code_object_version", "cg_profile", "hidden",
    "hsa_code_object_isa", "hsa_code_object_version", "ident", "internal", "local", "popsection",
    "previous", "protected", "size", "subsection", "symver", "type", "version", "weakref",
];

impl Reader<'_> {
    pub(super) fn directive(
        &mut self,
        directive: Directive,
        word: &str,
        mut cursor: Cursor,
    ) -> Result<()> {
        match directive {
            Directive::Inert | Directive::Conditional(_) => {}
            Directive::Set | Directive::SetOnce => {
                let name = cursor.name("a symbol")?;
                if matches!(directive, Directive::SetOnce) && self.symbols.is_defined(name) {
                    return Err(format!("the symbol {name} is already defined"));
                }
                cursor.expect(b',')?;
                self.assign(name, cursor)?;
            }
            Directive::Macro => self.define_macro(cursor)?,
            Directive::ExitMacro => {
                let depth = self.sources.exit_expansion();
                self.conditions.close_down_to(
                    depth.ok_or_else(|| format!("{word} is in no macro or repetition"))?,
                );
            }
            Directive::PurgeMacro => self.macros.purge(cursor.name("a macro")?)?,
            Directive::AlternateMacros(on) => self.macros.alternate = on,
            Directive::MacrosOff(off) => self.macros.are_off = off,
            Directive::Repeat => self.repeat(cursor)?,
            Directive::ForEachValue => self.for_each(cursor, false)?,
            Directive::ForEachCharacter => self.for_each(cursor, true)?,
            Directive::Include => {
                let name = cursor
                    .string()
                    .ok_or_else(|| cursor.expected("a quoted file name"))?;
                cursor.end()?;
                self.sources.include(
                    &name.replace("\\\\", "\\"),
                    &self.options.include_folders,
                    self.texts,
                )?;
            }
            Directive::Error => return Err(format!("{word} {}", cursor.until(None))),
            Directive::Warning => self.warn(format!("{word}{}", cursor.until(None))),
            Directive::End => {
                self.sources.stop();
                self.conditions.close_down_to(0);
            }
            Directive::LocalCommon => {
                for name in [cursor.name("a symbol")?, ".bss"] {
                    self.symbols.define(name, Symbols::ADDRESS);
                }
            }
            Directive::NamedSection => self.symbols.define(word, Symbols::ADDRESS),
            Directive::Section => {
                if let Some(name) = { cursor }.first_word() {
                    self.symbols.define(name, Symbols::ADDRESS);
                }
                let mut operands = cursor
                    .until(None)
                    .rsplit(',')
                    .map(|operand| operand.trim().trim_matches('"'));
                if operands.any(|operand| operand == "comdat") {
                    self.mergeable.extend(operands.next().map(str::to_owned));
                }
            }
            Directive::Weak => self
                .mergeable
                .extend(cursor.first_word().map(str::to_owned)),
            Directive::Target => self.declare_target(cursor)?,
            Directive::Kernel => self.kernel(cursor)?,
            Directive::Metadata => self.metadata_block()?,
            Directive::Version2 => {
                return Err(format!(
                    "{word} is code object version 2, which is not read; a kernel needs .amdhsa_kernel"
                ));
            }
            Directive::Unknown => return Err(format!("unknown directive {word}")),
        }
        Ok(())
    }

    pub(super) fn warn(&mut self, message: String) {
        const MAX_WARNINGS: usize = 100;
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings
                .push(self.sources.place().error(message).to_string());
        }
    }

    fn declare_target(&mut self, mut cursor: Cursor) -> Result<()> {
        let text = cursor
            .string()
            .ok_or_else(|| cursor.expected("a quoted target"))?;
        let target = text.parse::<Target>().map_err(|error| error.to_string())?;
        if let Some(earlier) = self
            .declared_target
            .as_ref()
            .filter(|&earlier| *earlier != target)
        {
            return Err(format!("the target is {target} here, but {earlier} above"));
        }
        self.symbols.set_target(&target);
        self.declared_target = Some(target);
        Ok(())
    }
}

#[test]
fn lists_are_sorted() {
    assert!(INERT_IN_ANY_CASE.is_sorted() && INERT_IN_LOWER_CASE.is_sorted());
}
