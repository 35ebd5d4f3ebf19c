//! The highest registers that instructions name.

use super::cursor::Cursor;
use super::expression;
use super::operation::Operation;
use super::symbols::{REGISTER_COUNTS, Symbols, Value};
use crate::cause::Result;

/// Raises `.amdgcn.next_free_vgpr` and `.amdgcn.next_free_sgpr` above an instruction's operands.
pub fn count(mut cursor: Cursor, symbols: &mut Symbols) -> Result<()> {
    // A modifier's value or a term of an expression may be a symbol with a register's name.
    let (mut after_term, mut in_expression) = (false, false);
    while !cursor.at_end() {
        let token = cursor.token();
        match token {
            "," | "]" => in_expression = false,
            // Two instructions that are issued together.
            ":" if cursor.eat(b':') => in_expression = false,
            ":" => in_expression = true,
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<" | ">" | "=" | "!" => {
                in_expression |= after_term;
            }
            _ => {}
        }
        after_term = token.ends_with(|last: char| last.is_alphanumeric() || "_)'".contains(last));
        let (count, index) = match token.split_at_checked(1) {
            _ if in_expression => continue,
            Some(("v", index)) => (REGISTER_COUNTS[0], index),
            Some(("s", index)) => (REGISTER_COUNTS[1], index),
            _ => continue,
        };
        let last = if index.is_empty() && cursor.eat(b'[') {
            let first = expression::parse(&mut cursor, symbols)?;
            if cursor.eat(b':') {
                expression::parse(&mut cursor, symbols)?
            } else {
                first
            }
        } else {
            let whole = index
                .strip_suffix(".l")
                .or(index.strip_suffix(".h"))
                .unwrap_or(index);
            let Ok(index) = whole.parse::<u16>() else {
                continue;
            };
            Value::Known(index.into())
        };
        let operands = [
            symbols.value(count)?,
            symbols.apply(
                Operation::Plain(i64::wrapping_add),
                &[last, Value::Known(1)],
            )?,
        ];
        let raised = symbols.apply(Operation::Plain(i64::max), &operands)?;
        symbols.define(count, raised);
        after_term = false;
    }
    Ok(())
}
