//! Macros and repetitions: their bodies, and the text that they expand to.

use std::cell::Cell;
use std::rc::Rc;

use super::cursor::Cursor;
use super::expression;
use super::macros::Macro;
use super::macros::arguments::{self, Parameters};
use super::state::Reader;
use crate::cause::Result;

/// The directives that open a body, and those that close it.
type Brackets = (&'static [&'static str], &'static [&'static str]);
const MACRO: Brackets = (&[".macro"], &[".endm", ".endmacro"]);
const REPETITION: Brackets = (&[".rept", ".rep", ".irp", ".irpc"], &[".endr"]);

impl Reader<'_> {
    pub(super) fn define_macro(&mut self, mut cursor: Cursor) -> Result<()> {
        let name = cursor.name("the macro's name")?;
        if self.macros.defined.contains_key(name) {
            return Err(format!("the macro {name} is already defined"));
        }
        let defined = self.body(Parameters::parse(cursor)?, MACRO)?;
        self.macros.defined.insert(name.into(), Rc::new(defined));
        Ok(())
    }

    pub(super) fn call(&mut self, called: &Macro, cursor: Cursor) -> Result<()> {
        let arguments = called
            .parameters
            .bind(cursor, self.macros.alternate.then_some(&mut self.symbols))?;
        let text = self.substitute(called, &arguments, Some(self.macros.calls))?;
        self.macros.calls += 1;
        self.sources
            .expand(vec![text], &called.place, self.conditions.depth())
    }

    pub(super) fn repeat(&mut self, mut cursor: Cursor) -> Result<()> {
        let count = expression::parse_number(&mut cursor, &mut self.symbols)?;
        let count = u64::try_from(count).map_err(|_| "the count is negative")?;
        cursor.end()?;
        let repeated = self.body(Parameters::default(), REPETITION)?;
        let rounds = if repeated.body.contains('\\') {
            (0..count)
                .map(|_| self.substitute(&repeated, &[], None))
                .collect::<Result<_>>()?
        } else {
            let bytes = repeated.body.len() as u64;
            self.sources.spend(
                count.saturating_mul(repeated.lines),
                count.saturating_mul(bytes),
            )?;
            vec![repeated.body; count as usize]
        };
        self.sources
            .expand(rounds, &repeated.place, self.conditions.depth())
    }

    /// `.irp`, or `.irpc` if `by_character`.
    pub(super) fn for_each(&mut self, mut cursor: Cursor, by_character: bool) -> Result<()> {
        let parameters = Parameters::single(cursor.name("a parameter")?);
        cursor.expect(b',')?;
        let values = arguments::list(cursor, self.macros.alternate.then_some(&mut self.symbols))?;
        let repeated = self.body(parameters, REPETITION)?;
        let mut round = |value| self.substitute(&repeated, &[value], Some(self.macros.calls));
        let rounds: Result<_> = if by_character {
            values
                .concat()
                .chars()
                .map(|character| round(character.into()))
                .collect()
        } else {
            values.into_iter().map(round).collect()
        };
        self.sources
            .expand(rounds?, &repeated.place, self.conditions.depth())
    }

    /// Takes the lines up to the directive that closes the one just read.
    fn body(&mut self, parameters: Parameters, (openers, closers): Brackets) -> Result<Macro> {
        let (text, start, opening) = (
            self.sources.text(),
            self.sources.offset(),
            self.sources.place(),
        );
        let (mut depth, mut lines) = (1, 0);
        let mut end = start;
        while depth > 0 {
            end = self.sources.offset();
            let Some(statement) = self.sources.next_statement(&text)? else {
                self.sources.point_at(&opening);
                return Err(format!("this has no {}", closers[0]));
            };
            let word = Cursor::new(&statement).word().unwrap_or_default();
            depth += i64::from(openers.contains(&word)) - i64::from(closers.contains(&word));
            lines += 1;
        }
        self.sources.point_at(&opening);
        let body = Rc::new(text[start..end].to_owned());
        Ok(Macro {
            parameters,
            body,
            place: opening.below(1),
            lines,
            expansions: Cell::new(0),
        })
    }

    /// The body with `arguments` in place of the parameters, and `call` in place of `\@`.
    fn substitute(
        &mut self,
        expanded: &Macro,
        arguments: &[String],
        call: Option<u64>,
    ) -> Result<Rc<String>> {
        let alternate = self.macros.alternate;
        let expansion = expanded.expansions.replace(expanded.expansions.get() + 1);
        // Each name in the body is sought among the parameters.
        let searched = expanded.body.len() * (1 + arguments.len() / 16);
        let passed: usize = arguments
            .iter()
            .map(|argument| argument.len() + size_of::<String>())
            .sum();
        self.sources
            .spend(expanded.lines, (searched + passed) as u64)?;
        let in_name =
            |character: char| character.is_ascii_alphanumeric() || "_$.".contains(character);
        let next_mark = |rest: &str| match alternate {
            true => rest.find(|character| character == '\\' || in_name(character)),
            false => memchr::memchr(b'\\', rest.as_bytes()),
        };
        let mut text = String::with_capacity(expanded.body.len());
        let mut rest = expanded.body.as_str();
        while let Some(mark) = next_mark(rest) {
            text.push_str(&rest[..mark]);
            rest = &rest[mark..];
            let (counter, length) = match rest.as_bytes() {
                [b'\\', b'@', ..] if call.is_some() => (call, 2),
                [b'\\', b'+', ..] => (Some(expansion), 2),
                [b'\\', b'(', b')', ..] => (None, 3),
                _ => (None, 0),
            };
            if length > 0 {
                text.extend(counter.map(|counter| counter.to_string()));
                rest = &rest[length..];
                continue;
            }
            let start = usize::from(rest.starts_with('\\'));
            let end = rest[start..]
                .find(|character| !in_name(character))
                .map_or(rest.len(), |length| start + length);
            let argument = expanded
                .parameters
                .position(&rest[start..end])
                .map(|index| &arguments[index]);
            if let Some(argument) = argument {
                self.sources.spend(0, argument.len() as u64)?;
            }
            text.push_str(argument.map_or(&rest[..end], String::as_str));
            rest = &rest[end..];
            if alternate && (start > 0 || argument.is_some()) {
                rest = rest.strip_prefix('&').unwrap_or(rest);
            }
        }
        text.push_str(rest);
        Ok(Rc::new(text))
    }
}
