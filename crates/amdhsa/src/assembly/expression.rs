//! Integer expressions, with the assembler's own order of operations.

use super::cursor::Cursor;
use super::operation::{Operation, Unknown};
use super::symbols::{Symbols, Value};
use crate::cause::Result;
use crate::text::integer;

const MAX_NESTING: usize = 200;

pub fn parse(cursor: &mut Cursor, symbols: &mut Symbols) -> Result<Value> {
    Parser {
        cursor,
        symbols,
        depth: 0,
    }
    .binary(0)
}

/// An expression whose value is needed at once.
pub fn parse_number(cursor: &mut Cursor, symbols: &mut Symbols) -> Result<i64> {
    let value = parse(cursor, symbols)?;
    symbols.evaluate(value).map_err(needed_now)
}

pub fn needed_now(unknown: Unknown) -> String {
    format!("this value is needed here, but {unknown}")
}

/// `.5` and `.5e3` are numbers, but `.5x` is a symbol.
fn is_fraction(word: &str) -> bool {
    let rest = word[1..].trim_start_matches(|character: char| character.is_ascii_digit());
    rest.is_empty() || rest.starts_with(['e', 'E'])
}

fn escaped(letter: u8) -> u8 {
    match letter {
        b'b' => 8,
        b't' => b'\t',
        b'n' => b'\n',
        b'f' => 12,
        b'r' => b'\r',
        other => other,
    }
}

struct Parser<'a, 'b> {
    cursor: &'a mut Cursor<'b>,
    symbols: &'a mut Symbols,
    depth: usize,
}

impl Parser<'_, '_> {
    /// Operands joined by operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Result<Value> {
        let mut left = self.operand()?;
        loop {
            self.cursor.blanks();
            match Operation::infix(self.cursor.raw()) {
                Some((length, binding, operation)) if binding > floor => {
                    self.cursor.take(length);
                    let right = self.binary(binding)?;
                    left = self.symbols.apply(operation, &[left, right])?;
                }
                _ => return Ok(left),
            }
        }
    }

    fn operand(&mut self) -> Result<Value> {
        if self.depth == MAX_NESTING {
            return Err(format!(
                "the expression nests deeper than the limit of {MAX_NESTING}"
            ));
        }
        self.depth += 1;
        let before = *self.cursor;
        let value = match self.cursor.token() {
            "(" => self.enclosed(b')')?,
            "[" => self.enclosed(b']')?,
            "+" => self.operand()?,
            "-" => self.prefixed(|a, _| a.wrapping_neg())?,
            "~" => self.prefixed(|a, _| !a)?,
            "!" => self.prefixed(|a, _| (a == 0).into())?,
            token => match token.as_bytes() {
                [b'0'..=b'9', ..] => self.number(token)?,
                [b'.', b'0'..=b'9', ..] if is_fraction(token) => self.number(token)?,
                [b'\'', b'\\', letter, _] => Value::Known(escaped(*letter).into()),
                [b'\'', character, _] => Value::Known((*character).into()),
                _ => {
                    *self.cursor = before;
                    self.symbol_or_call()?
                }
            },
        };
        self.depth -= 1;
        Ok(value)
    }

    fn enclosed(&mut self, closing: u8) -> Result<Value> {
        let value = self.binary(0)?;
        self.cursor.expect(closing).map(|()| value)
    }

    fn prefixed(&mut self, compute: fn(i64, i64) -> i64) -> Result<Value> {
        let operand = self.operand()?;
        self.symbols.apply(Operation::Plain(compute), &[operand])
    }

    fn number(&mut self, word: &str) -> Result<Value> {
        if let Some(number) = integer(word.trim_end_matches(['u', 'U', 'l', 'L'])) {
            return Ok(Value::Known(number as i64));
        }
        if word
            .strip_suffix(['b', 'f'])
            .is_some_and(|label| label.parse::<u64>().is_ok())
        {
            return Ok(Symbols::ADDRESS);
        }
        let mut real = word.to_owned();
        if word.ends_with(['e', 'E']) && self.cursor.raw().starts_with(['+', '-']) {
            real.extend([self.cursor.token(), self.cursor.token()]);
        }
        match real.parse::<f64>() {
            // A real number stands for its bits.
            Ok(real) if word.contains(['.', 'e', 'E']) => Ok(Value::Known(real.to_bits() as i64)),
            _ => Err(format!("`{word}` is not a number of at most 64 bits")),
        }
    }

    fn symbol_or_call(&mut self) -> Result<Value> {
        let name = self.cursor.name("an expression")?;
        let function = Operation::function(name);
        if function.is_some() {
            self.cursor.blanks();
        }
        if !self.cursor.raw().starts_with('(') {
            let value = self.symbols.value(name)?;
            return Ok(self.symbols.settled(value));
        }
        self.cursor.take(1);
        let mut arguments = vec![self.binary(0)?];
        while self.cursor.eat(b',') {
            arguments.push(self.binary(0)?);
        }
        self.cursor.expect(b')')?;
        // Compilers keep adding functions, mostly for fields that bear on no figure of ours.
        let Some((operation, count)) = function else {
            return self.symbols.unknown(Unknown::Function(name.into()));
        };
        match count {
            Some(count) if count == arguments.len() => {
                return self.symbols.apply(operation, &arguments);
            }
            Some(count) => return Err(format!("{name} takes {count} arguments")),
            None => {}
        }
        // In pairs, so that a compiler's list of a thousand callees is no chain of a thousand.
        while arguments.len() > 1 {
            let pairs = arguments.chunks(2).map(|pair| {
                self.symbols
                    .apply(operation, &[pair[0], pair[pair.len() - 1]])
            });
            arguments = pairs.collect::<Result<_>>()?;
        }
        Ok(arguments[0])
    }
}
