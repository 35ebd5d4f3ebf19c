//! Bounds the depth of the syntax tree from the tokens alone.
//!
//! The parser's stack grows with the nesting, and walking or dropping a tree recurses, so deep
//! source must be refused before it is parsed.

use std::iter;

use ruff_python_ast::token::{Token, TokenKind, Tokens};
use ruff_python_parser::{Mode, lexer};
use ruff_text_size::{Ranged, TextSize};

use crate::error::Fault;
use crate::source::{Lines, line_ends};
use crate::{ErrorKind, MAX_BRACKETS, MAX_INDENTS, MAX_OPERATORS};

const OPERATORS: &str = "operators in one expression";

/// Text up to this long is safe to parse whatever it holds, which saves lexing it twice.
const SHORT: usize = 6000;
/// How much of a text is searched for the line that is too deep. More would delay the refusal.
const SEARCHED: usize = 512 << 10;

/// The most levels that parsing `text` can build, if it is safe to parse.
pub(crate) fn before_parsing(text: &str) -> Result<usize, Fault> {
    let lex = |text| {
        let mut lexer = lexer::lex(text, Mode::Module);
        depth(iter::repeat_with(move || lexer.next_token()))
    };
    if text.len() <= SHORT {
        return Ok(text.len());
    }
    lex(text).map_err(|kind| {
        // The lexer gives no positions, so look for the shortest beginning that is too deep.
        let head = &text[..text.floor_char_boundary(SEARCHED)];
        let ends: Vec<_> = line_ends(head.as_bytes()).collect();
        let line = || ends.partition_point(|&end| lex(&head[..end]).is_ok()) + 1;
        (lex(head).is_err().then(line), kind)
    })
}

/// The most levels that the tree of these tokens has, if that is within the limits.
pub(crate) fn after_parsing(tokens: &Tokens, lines: &Lines) -> Result<usize, Fault> {
    let mut at = TextSize::default();
    let kinds = tokens
        .iter()
        .inspect(|token| at = token.start())
        .map(Token::kind);
    depth(kinds).map_err(|kind| (Some(lines.line(at)), kind))
}

/// A statement, or a part of one whose commas do not end the part around it.
#[derive(Default)]
struct Group {
    /// The token that ends it. A lambda's parameters end at a colon.
    closer: Option<TokenKind>,
    /// The operators since the last comma.
    operators: usize,
    /// The depth of the deepest group since the last comma.
    inner: usize,
    /// The depth of the deepest item before the last comma.
    earlier: usize,
    /// How many `yield`s it has. Each takes in all the items after it.
    yields: usize,
}

impl Group {
    fn depth(&self) -> usize {
        self.earlier.max(self.yields + self.operators + self.inner)
    }

    fn next_item(&mut self) {
        self.earlier = self.depth();
        (self.operators, self.inner) = (0, 0);
    }
}

fn depth(tokens: impl Iterator<Item = TokenKind>) -> Result<usize, ErrorKind> {
    use TokenKind as T;

    let (mut group, mut outer) = (Group::default(), Vec::new());
    let (mut indents, mut most_indents) = (0_usize, 0);
    for token in tokens {
        match token {
            T::Name | T::Int | T::Float | T::Complex | T::String | T::Comment => continue,
            T::FStringStart | T::FStringMiddle | T::FStringEnd | T::NonLogicalNewline => continue,
            T::TStringStart | T::TStringMiddle | T::TStringEnd => continue,
            T::EndOfFile => break,
            T::Indent => {
                indents += 1;
                most_indents = within(most_indents.max(indents), MAX_INDENTS, "levels of blocks")?;
            }
            T::Dedent => indents = indents.saturating_sub(1),
            T::Comma => group.next_item(),
            T::Semi | T::Newline => {
                group.next_item();
                group.yields = 0;
            }
            T::Yield => group.yields += 1,
            opener @ (T::Lpar | T::Lsqb | T::Lbrace | T::Lambda) => {
                // Calls, subscripts and lambdas chain as operators do.
                group.operators += usize::from(opener != T::Lbrace);
                let closer = Some(match opener {
                    T::Lpar => T::Rpar,
                    T::Lsqb => T::Rsqb,
                    T::Lbrace => T::Rbrace,
                    _ => T::Colon,
                });
                outer.push(std::mem::replace(
                    &mut group,
                    Group {
                        closer,
                        ..Group::default()
                    },
                ));
                within(outer.len(), MAX_BRACKETS, "levels of brackets")?;
            }
            token if group.closer == Some(token) => close(&mut group, &mut outer),
            _ => group.operators += 1,
        }
        within(group.depth(), MAX_OPERATORS, OPERATORS)?;
    }
    while !outer.is_empty() {
        close(&mut group, &mut outer);
    }
    Ok(within(group.depth(), MAX_OPERATORS, OPERATORS)? + most_indents)
}

fn close(group: &mut Group, outer: &mut Vec<Group>) {
    let depth = group.depth() + 1;
    *group = outer.pop().unwrap_or_default();
    group.inner = group.inner.max(depth);
}

fn within(count: usize, limit: usize, of: &'static str) -> Result<usize, ErrorKind> {
    if count <= limit {
        Ok(count)
    } else {
        Err(ErrorKind::TooDeep { limit, of })
    }
}
