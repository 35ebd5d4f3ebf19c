//! The operators and functions of expressions.

use std::rc::Rc;

use crate::Processor;

/// The longest chain of symbols that is followed.
pub const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy)]
pub enum Operation {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Or,
    OrNot,
    And,
    Xor,
    Add,
    Subtract,
    Compare(fn(&i64, &i64) -> bool),
    BothTrue,
    EitherTrue,
    IsZero,
    Min,
    Max,
    AlignTo,
    TotalVgprs,
    ExtraSgprs,
}

impl Operation {
    pub fn apply(self, [a, b, c]: [i64; 3], processor: Option<&Processor>) -> Result<i64, Unknown> {
        Ok(match self {
            Self::Divide | Self::Remainder | Self::AlignTo if b == 0 => {
                return Err(Unknown::DivisionByZero);
            }
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => (a as u64).wrapping_shr(b as u32) as i64,
            Self::Or => a | b,
            Self::OrNot => a | !b,
            Self::And => a & b,
            Self::Xor => a ^ b,
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Compare(holds) => -i64::from(holds(&a, &b)),
            Self::BothTrue => (a != 0 && b != 0).into(),
            Self::EitherTrue => (a != 0 || b != 0).into(),
            Self::IsZero => (a == 0).into(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::AlignTo => (a as u64).div_ceil(b as u64).wrapping_mul(b as u64) as i64,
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
        Some(match text.as_bytes() {
            [b'|', b'|', ..] => (2, 1, Self::EitherTrue),
            [b'&', b'&', ..] => (2, 2, Self::BothTrue),
            [b'<', b'<', ..] => (2, 6, Self::ShiftLeft),
            [b'>', b'>', ..] => (2, 6, Self::ShiftRight),
            [b'=', b'=', ..] => (2, 3, Self::Compare(i64::eq)),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (2, 3, Self::Compare(i64::ne)),
            [b'<', b'=', ..] => (2, 3, Self::Compare(i64::le)),
            [b'>', b'=', ..] => (2, 3, Self::Compare(i64::ge)),
            [b'<', ..] => (1, 3, Self::Compare(i64::lt)),
            [b'>', ..] => (1, 3, Self::Compare(i64::gt)),
            [b'+', ..] => (1, 4, Self::Add),
            [b'-', ..] => (1, 4, Self::Subtract),
            [b'|', ..] => (1, 5, Self::Or),
            [b'!', ..] => (1, 5, Self::OrNot),
            [b'&', ..] => (1, 5, Self::And),
            [b'^', ..] => (1, 5, Self::Xor),
            [b'*', ..] => (1, 6, Self::Multiply),
            [b'/', ..] => (1, 6, Self::Divide),
            [b'%', ..] => (1, 6, Self::Remainder),
            _ => return None,
        })
    }

    /// The function of this name, and its number of arguments unless it takes any.
    pub fn function(name: &str) -> Option<(Self, Option<usize>)> {
        Some(match name {
            "min" => (Self::Min, None),
            "max" => (Self::Max, None),
            "or" => (Self::Or, None),
            "alignto" => (Self::AlignTo, Some(2)),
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
