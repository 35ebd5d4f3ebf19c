//! `.if` and its kin.

use super::cursor::Cursor;
use super::expression;
use super::operation::Unknown;
use super::symbols::Symbols;
use crate::cause::Result;

#[derive(Clone, Copy)]
pub enum Conditional {
    If(Test),
    ElseIf,
    Else,
    End,
}

/// What a conditional asks. A flag is the answer that takes the branch.
#[derive(Clone, Copy)]
pub enum Test {
    /// The value, compared with zero.
    Sign(fn(&i64, &i64) -> bool),
    Defined(bool),
    Blank(bool),
    SameText(bool),
    SameStrings(bool),
}

/// Whether statements are assembled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    On,
    Off,
    /// It depends on addresses, as a check of the code's size does. That is no obstacle as long
    /// as nothing in the branch bears on a kernel.
    Undecided,
}

struct Open {
    line: u32,
    reading: Reading,
    /// What the branches after this one are left with, unless they have a test of their own.
    otherwise: Reading,
    has_else: bool,
}

#[derive(Default)]
pub struct Conditions(Vec<Open>);

impl Conditions {
    #[inline]
    pub fn reading(&self) -> Reading {
        self.0.last().map_or(Reading::On, |open| open.reading)
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn close_down_to(&mut self, depth: usize) {
        self.0.truncate(depth);
    }

    pub fn check_closed(&self) -> Result<()> {
        self.0.last().map_or(Ok(()), |open| {
            Err(format!("the .if of line {} has no .endif", open.line))
        })
    }

    pub fn apply(
        &mut self,
        conditional: Conditional,
        cursor: Cursor,
        symbols: &mut Symbols,
        line: u32,
    ) -> Result<()> {
        let (test, open) = match conditional {
            Conditional::End => {
                return self
                    .0
                    .pop()
                    .map(drop)
                    .ok_or_else(|| ".endif has no .if".to_owned());
            }
            Conditional::If(test) => {
                let reading = self.reading();
                (
                    Some(test),
                    Open {
                        line,
                        reading,
                        otherwise: reading,
                        has_else: false,
                    },
                )
            }
            Conditional::ElseIf | Conditional::Else => {
                let open = self.0.pop().filter(|open| !open.has_else);
                let open = open.ok_or("this branch follows no .if or .elseif")?;
                let has_else = matches!(conditional, Conditional::Else);
                (
                    (!has_else).then_some(Test::Sign(i64::ne)),
                    Open { has_else, ..open },
                )
            }
        };
        let (reading, otherwise) = match (open.otherwise, test) {
            (Reading::On, Some(test)) => match test.passes(cursor, symbols)? {
                Some(true) => (Reading::On, Reading::Off),
                Some(false) => (Reading::Off, Reading::On),
                None => (Reading::Undecided, Reading::Undecided),
            },
            (left, _) => (left, left),
        };
        self.0.push(Open {
            reading,
            otherwise,
            ..open
        });
        Ok(())
    }
}

impl Test {
    fn passes(self, mut cursor: Cursor, symbols: &mut Symbols) -> Result<Option<bool>> {
        let passes = match self {
            Self::Sign(holds) => {
                let value = expression::parse(&mut cursor, symbols)?;
                match symbols.evaluate(value) {
                    Ok(number) => holds(&number, &0),
                    Err(Unknown::Address) => return Ok(None),
                    Err(unknown) => return Err(expression::needed_now(unknown)),
                }
            }
            Self::Defined(wanted) => symbols.is_defined(cursor.name("a symbol")?) == wanted,
            Self::Blank(wanted) => cursor.until(None).is_empty() == wanted,
            Self::SameText(wanted) => {
                let first = cursor.until(Some(b',')).trim();
                cursor.expect(b',')?;
                (first == cursor.until(None).trim()) == wanted
            }
            Self::SameStrings(wanted) => {
                let first = cursor.string().ok_or_else(|| cursor.expected("a string"))?;
                cursor.expect(b',')?;
                (first == cursor.string().ok_or_else(|| cursor.expected("a string"))?) == wanted
            }
        };
        cursor.end().map(|()| Some(passes))
    }
}
