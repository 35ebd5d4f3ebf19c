//! The operators and functions of expressions.

use std::rc::Rc;

use crate::Processor;

/// The longest chain of symbols that is followed.
pub const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy)]
pub enum Operation {
    Plain(fn(i64, i64) -> i64),
    /// One whose second operand must not be zero.
    Dividing(fn(i64, i64) -> i64),
    Compare(fn(&i64, &i64) -> bool),
    TotalVgprs,
    ExtraSgprs,
}

impl Operation {
    pub fn apply(self, [a, b, c]: [i64; 3], processor: Option<&Processor>) -> Result<i64, Unknown> {
        Ok(match self {
            Self::Dividing(_) if b == 0 => return Err(Unknown::DivisionByZero),
            Self::Plain(compute) | Self::Dividing(compute) => compute(a, b),
            Self::Compare(holds) => -i64::from(holds(&a, &b)),
            Self::TotalVgprs => processor
                .ok_or(Unknown::Target)?
                .total_vgprs(b as u32, a as u32)
                .into(),
            Self::ExtraSgprs => processor
                .ok_or(Unknown::Target)?
                .reserved_sgprs(a != 0, b != 0, c != 0)
                .into(),
        })
    }

    /// The operator that starts `text`: its length, how tightly it binds, and what it does.
    pub fn infix(text: &str) -> Option<(usize, u8, Self)> {
        let shift_right = |a, b| (a as u64).wrapping_shr(b as u32) as i64;
        Some(match text.as_bytes() {
            [b'|', b'|', ..] => (2, 1, Self::Plain(|a, b| (a != 0 || b != 0).into())),
            [b'&', b'&', ..] => (2, 2, Self::Plain(|a, b| (a != 0 && b != 0).into())),
            [b'<', b'<', ..] => (2, 6, Self::Plain(|a, b| a.wrapping_shl(b as u32))),
            [b'>', b'>', ..] => (2, 6, Self::Plain(shift_right)),
            [b'=', b'=', ..] => (2, 3, Self::Compare(i64::eq)),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (2, 3, Self::Compare(i64::ne)),
            [b'<', b'=', ..] => (2, 3, Self::Compare(i64::le)),
            [b'>', b'=', ..] => (2, 3, Self::Compare(i64::ge)),
            [b'<', ..] => (1, 3, Self::Compare(i64::lt)),
            [b'>', ..] => (1, 3, Self::Compare(i64::gt)),
            [b'+', ..] => (1, 4, Self::Plain(i64::wrapping_add)),
            [b'-', ..] => (1, 4, Self::Plain(i64::wrapping_sub)),
            [b'|', ..] => (1, 5, Self::Plain(|a, b| a | b)),
            [b'!', ..] => (1, 5, Self::Plain(|a, b| a | !b)),
            [b'&', ..] => (1, 5, Self::Plain(|a, b| a & b)),
            [b'^', ..] => (1, 5, Self::Plain(|a, b| a ^ b)),
            [b'*', ..] => (1, 6, Self::Plain(i64::wrapping_mul)),
            [b'/', ..] => (1, 6, Self::Dividing(i64::wrapping_div)),
            [b'%', ..] => (1, 6, Self::Dividing(i64::wrapping_rem)),
            _ => return None,
        })
    }

    /// The function of this name, and its number of arguments unless it takes any.
    pub fn function(name: &str) -> Option<(Self, Option<usize>)> {
        let align_to = |a, b| (a as u64).div_ceil(b as u64).wrapping_mul(b as u64) as i64;
        Some(match name {
            "min" => (Self::Plain(i64::min), None),
            "max" => (Self::Plain(i64::max), None),
            "or" => (Self::Plain(|a, b| a | b), None),
            "alignto" => (Self::Dividing(align_to), Some(2)),
            "totalnumvgprs" => (Self::TotalVgprs, Some(2)),
            "extrasgprs" => (Self::ExtraSgprs, Some(3)),
            _ => return None,
        })
    }
}

/// Why a value cannot be worked out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unknown {
    #[error("the symbol {0} is not defined")]
    Undefined(Rc<str>),
    #[error("the function {0} is not known")]
    Function(Rc<str>),
    #[error("it depends on addresses, which are not worked out")]
    Address,
    #[error("it depends on the target, and no known one is given")]
    Target,
    #[error("it divides by zero")]
    DivisionByZero,
    #[error("its symbols form a loop, or a chain longer than the limit of {MAX_DEPTH}")]
    Circular,
}
