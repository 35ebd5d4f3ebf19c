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

impl Conditional {
    /// The conditional that a directive's name, in lower case, stands for.
    #[inline]
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            ".if" | ".ifne" => Self::If(Test::Sign(i64::ne)),
            ".ifeq" => Self::If(Test::Sign(i64::eq)),
            ".ifge" => Self::If(Test::Sign(i64::ge)),
            ".ifgt" => Self::If(Test::Sign(i64::gt)),
            ".ifle" => Self::If(Test::Sign(i64::le)),
            ".iflt" => Self::If(Test::Sign(i64::lt)),
            ".ifdef" => Self::If(Test::Defined(true)),
            ".ifndef" | ".ifnotdef" => Self::If(Test::Defined(false)),
            ".ifb" => Self::If(Test::Blank(true)),
            ".ifnb" => Self::If(Test::Blank(false)),
            ".ifc" => Self::If(Test::SameText(true)),
            ".ifnc" => Self::If(Test::SameText(false)),
            ".ifeqs" => Self::If(Test::SameStrings(true)),
            ".ifnes" => Self::If(Test::SameStrings(false)),
            ".elseif" => Self::ElseIf,
            ".else" => Self::Else,
            ".endif" => Self::End,
            _ => return None,
        })
    }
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
        if let Conditional::If(_) = conditional {
            let reading = self.reading();
            self.0.push(Open {
                line,
                reading,
                otherwise: reading,
                has_else: false,
            });
        }
        let test = match conditional {
            Conditional::If(test) => Some(test),
            Conditional::ElseIf => Some(Test::Sign(i64::ne)),
            Conditional::Else => None,
            Conditional::End => {
                self.0.pop().ok_or(".endif has no .if")?;
                return Ok(());
            }
        };
        let open = self.0.last_mut().filter(|open| !open.has_else);
        let open = open.ok_or("this branch follows no .if or .elseif")?;
        open.has_else = test.is_none();
        (open.reading, open.otherwise) = match (open.otherwise, test) {
            (Reading::On, Some(test)) => match test.passes(cursor, symbols)? {
                Some(true) => (Reading::On, Reading::Off),
                Some(false) => (Reading::Off, Reading::On),
                None => (Reading::Undecided, Reading::Undecided),
            },
            (left, _) => (left, left),
        };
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
