//! The assembler's directives, and what each means for a reader of kernels.

use std::borrow::Cow;

use super::cursor::Cursor;
use super::state::Reader;
use super::symbols::Symbols;
use crate::Target;
use crate::cause::Result;

/// A statement's first word, if it starts with a dot.
pub struct Directive<'a> {
    /// The word as it is written. The directives of ELF and of AMD GPUs count only in lower case.
    word: &'a str,
    /// The word in lower case, for the other directives.
    pub name: Cow<'a, str>,
}

impl<'a> Directive<'a> {
    #[inline]
    pub fn named(word: &'a str) -> Option<Self> {
        word.strip_prefix('.')?;
        let name = match word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => word.to_ascii_lowercase().into(),
            false => word.into(),
        };
        Some(Self { word, name })
    }

    /// Whether it may stand where it is not known to be assembled.
    pub fn is_harmless(&self) -> bool {
        matches!(&*self.name, ".error" | ".err" | ".abort" | ".warning")
            || SECTIONS.contains(&self.word)
            || self.is_inert()
    }

    /// Whether it is for data, alignment, debug information or the like.
    fn is_inert(&self) -> bool {
        is_listed(&self.name, INERT_IN_ANY_CASE)
            || is_listed(self.word, INERT_IN_LOWER_CASE)
            || INERT_FAMILIES.iter().any(|it| self.name.starts_with(it))
    }
}

fn is_listed(word: &str, sorted: &[&str]) -> bool {
    sorted.binary_search(&&word[1..]).is_ok()
}

/// Directives that are their section's name too.
const SECTIONS: [&str; 6] = [".text", ".data", ".rodata", ".bss", ".tdata", ".tbss"];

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
    pub(super) fn directive(&mut self, directive: &Directive, mut cursor: Cursor) -> Result<()> {
        let word = directive.word;
        match (&*directive.name, word) {
            // Whole kernels are written as `.long`.
            (".long", _) => {}
            (".set" | ".equ" | ".equiv", _) => {
                let name = cursor.name("a symbol")?;
                if directive.name == ".equiv" && self.symbols.is_defined(name) {
                    return Err(format!("the symbol {name} is already defined"));
                }
                cursor.expect(b',')?;
                self.assign(name, cursor)?;
            }
            (".macro", _) => self.define_macro(cursor)?,
            (".exitm" | ".endm" | ".endmacro" | ".endr", _) => {
                let depth = self.sources.exit_expansion();
                self.conditions.close_down_to(
                    depth.ok_or_else(|| format!("{word} is in no macro or repetition"))?,
                );
            }
            (".purgem", _) => self.macros.purge(cursor.name("a macro")?)?,
            (".altmacro", _) => self.macros.alternate = true,
            (".noaltmacro", _) => self.macros.alternate = false,
            (".macros_off", _) => self.macros.are_off = true,
            (".macros_on", _) => self.macros.are_off = false,
            (".rept" | ".rep", _) => self.repeat(cursor)?,
            (".irp", _) => self.for_each(cursor, false)?,
            (".irpc", _) => self.for_each(cursor, true)?,
            (".include", _) => {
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
            (".error" | ".err" | ".abort", _) => {
                return Err(format!("{word} {}", cursor.until(None)));
            }
            (".warning", _) => self.warn(format!("{word}{}", cursor.until(None))),
            (".end", _) => {
                self.sources.stop();
                self.conditions.close_down_to(0);
            }
            (".lcomm", _) => {
                for name in [cursor.name("a symbol")?, ".bss"] {
                    self.symbols.define(name, Symbols::ADDRESS);
                }
            }
            (_, ".section" | ".pushsection") => {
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
            (_, ".weak") => self
                .mergeable
                .extend(cursor.first_word().map(str::to_owned)),
            (_, ".amdgcn_target") => self.declare_target(cursor)?,
            (_, ".amdhsa_kernel") => self.kernel(cursor)?,
            (_, ".amdgpu_metadata") => self.metadata_block()?,
            (_, ".amdgpu_hsa_kernel" | ".amd_kernel_code_t" | ".amd_amdgpu_hsa_metadata") => {
                return Err(format!(
                    "{word} is code object version 2, which is not read; a kernel needs .amdhsa_kernel"
                ));
            }
            _ if SECTIONS.contains(&word) => self.symbols.define(word, Symbols::ADDRESS),
            _ if directive.is_inert() => {}
            _ => return Err(format!("unknown directive {word}")),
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
        self.symbols.processor = target.processor();
        self.declared_target = Some(target);
        Ok(())
    }
}

#[test]
fn lists_are_sorted() {
    assert!(INERT_IN_ANY_CASE.is_sorted() && INERT_IN_LOWER_CASE.is_sorted());
}
