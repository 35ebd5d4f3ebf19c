//! Assembly, read as LLVM's assembler reads it, except that instructions are passed over.

mod block;
mod conditions;
mod cursor;
mod descriptor;
mod directives;
mod expansion;
mod expression;
mod macros;
mod metadata;
mod operands;
mod operation;
mod sources;
mod state;
mod statement;
mod symbols;

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::conditions::{Conditional, Reading};
use self::cursor::Cursor;
use self::directives::Directive;
use self::state::Reader;
use self::symbols::Symbols;
use crate::cause::Result;
use crate::origin::Origin;
use crate::outcome::Outcome;
use crate::text::{Texts, integer};
use crate::{Error, Form, Inventory, Options, Target, Unit};

pub(crate) fn read(path: &Path, text: String, options: &Options, texts: &Texts) -> Outcome {
    if let Err(error) = refuse_preprocessor(path, &text) {
        return Outcome::new(path, Err(error));
    }
    let text = Rc::new(text);
    let run = |target: Option<Target>| {
        let mut reader = Reader::new(path, &text, options, texts, target.clone(), false);
        let mut outcome = reader.run();
        // Few files ask which registers their instructions name, so only those pay for the answer.
        if reader.symbols.register_counts_were_read {
            reader = Reader::new(path, &text, options, texts, target, true);
            outcome = reader.run();
        }
        (reader, outcome)
    };
    let (mut reader, mut outcome) = run(options.target.clone());
    if reader.declared_target.is_none() {
        let named = match outcome {
            Ok(()) => reader
                .metadata
                .iter()
                .find_map(|(_, yaml)| metadata::target(yaml)),
            // The want of a target may be what stopped it short of its metadata.
            Err(_) => metadata::target(&text),
        };
        if named.is_some() && named != options.target {
            (reader, outcome) = run(named);
        }
    }
    let included = reader.sources.included.keys().cloned().collect();
    let result = match outcome {
        _ if reader.blocks.is_empty() && text.contains('\0') => Err(Error::invalid(
            path,
            "it is not a code object, offload bundle, ELF file or package, nor text in UTF-8 or marked UTF-16",
        )),
        Err(cause) => Err(reader.sources.place().error(cause)),
        Ok(()) => reader.finish(path),
    };
    Outcome {
        included,
        ..Outcome::new(path, result)
    }
}

/// A compiler sends `.S` files through the C preprocessor. Its lines would be comments to us.
fn refuse_preprocessor(path: &Path, text: &str) -> std::result::Result<(), Error> {
    let is_directive = |line: &str| {
        ["#if", "#define", "#include"]
            .iter()
            .any(|start| line.trim_start().starts_with(start))
    };
    if path.extension().is_some_and(|ending| ending == "S")
        && let Some(index) = text.lines().position(is_directive)
    {
        let cause =
            "this needs the C preprocessor, so read what `clang -E` makes of the file".to_owned();
        return Err(Error::text(path, index + 1, cause));
    }
    Ok(())
}

/// An integer as the assembler's `--defsym` takes it: decimal, `0x`, `0b`, or octal after a `0`.
pub fn parse_integer(text: &str) -> Option<i64> {
    match text.strip_prefix('-') {
        Some(digits) => 0_i64.checked_sub_unsigned(integer(digits)?),
        None => Some(integer(text)? as i64),
    }
}

impl Reader<'_> {
    fn run(&mut self) -> Result<()> {
        loop {
            let text = self.sources.text();
            match self.sources.next_statement(&text)? {
                Some(statement) => self.statement(Cursor::new(&statement))?,
                None if self.sources.leave() => {}
                None => return self.conditions.check_closed(),
            }
        }
    }

    fn statement(&mut self, mut cursor: Cursor) -> Result<()> {
        let reading = self.conditions.reading();
        loop {
            let Some(word) = cursor.first_word() else {
                let is_harmless = reading == Reading::Off || cursor.at_end() || cursor.eat(b'#');
                return if is_harmless {
                    Ok(())
                } else {
                    Err(cursor.expected("a directive, label or instruction"))
                };
            };
            if cursor.eat(b':') {
                if reading == Reading::Off {
                    return Ok(());
                }
                self.symbols.define(word, Symbols::ADDRESS);
                continue;
            }
            let directive = Directive::named(word);
            if let Some(conditional) = directive
                .as_ref()
                .and_then(|it| Conditional::named(&it.name))
            {
                let line = self.sources.line_in_file();
                return self
                    .conditions
                    .apply(conditional, cursor, &mut self.symbols, line);
            }
            if reading == Reading::Off {
                return Ok(());
            }
            let is_assignment = cursor.eat_lone_equals();
            let called = self.macros.get(word);
            if reading == Reading::Undecided {
                let is_inert = directive.map_or(!self.reads_operands, |it| it.is_harmless());
                if is_inert && !is_assignment && called.is_none() {
                    return Ok(());
                }
                return Err(
                    "whether this line is assembled depends on addresses, which are not worked out"
                        .to_owned(),
                );
            }
            return match (called, directive) {
                _ if is_assignment => self.assign(word, cursor),
                (Some(called), _) => self.call(&called, cursor),
                (None, Some(directive)) => self.directive(&directive, cursor),
                (None, None) if self.reads_operands => operands::count(cursor, &mut self.symbols),
                (None, None) => Ok(()),
            };
        }
    }

    fn assign(&mut self, name: &str, mut cursor: Cursor) -> Result<()> {
        let value = expression::parse(&mut cursor, &mut self.symbols)?;
        self.symbols.define(name, value);
        cursor.end()
    }

    fn finish(mut self, path: &Path) -> std::result::Result<Inventory, Error> {
        let target = self.declared_target.or(self.assumed_target);
        let origin = Origin::new(path, target.clone(), &self.options.launch);
        let mut unit = Unit {
            mergeable: self.mergeable,
            ..Unit::new(path, Form::Assembly, target)
        };
        let mut described = FxHashMap::default();
        for (place, yaml) in &self.metadata {
            for entry in metadata::parse(place, yaml)? {
                match entry
                    .symbol
                    .strip_suffix(".kd")
                    .and_then(|name| self.names.get(name))
                {
                    Some(name) => drop(described.entry(name).or_insert(entry)),
                    None => unit.orphans.push(entry.symbol),
                }
            }
        }
        for block in self.blocks {
            let descriptor = block.evaluate(&mut self.symbols, &origin, unit.target.as_ref())?;
            let entry = described.get(&block.name);
            let mut kernel = origin.kernel(
                block.name,
                descriptor,
                entry,
                Err("assembly is not encoded"),
            );
            kernel.line = Some(block.place.line_in_file);
            unit.kernels.push(kernel);
        }
        Ok(Inventory {
            units: vec![unit],
            warnings: self.warnings,
            ..Inventory::default()
        })
    }
}
