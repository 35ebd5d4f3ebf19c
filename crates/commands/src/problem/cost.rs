//! Element types, and what a problem costs in operations and memory traffic.

use std::iter::Sum;
use std::num::Saturating;

use crate::CommandError;

/// A count that stops at its largest value, which [`Cost::checked`] refuses.
pub(super) type Count = Saturating<u64>;

/// The product of some sizes.
pub(super) fn product(sizes: impl IntoIterator<Item = u64>) -> Count {
    sizes.into_iter().map(Saturating).product()
}

/// The work of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// Arithmetic operations. A multiply-add is two.
    pub flops: u64,
    /// The least memory traffic: each operand read once, each result written once.
    pub bytes: u64,
}

impl Cost {
    pub(super) fn new(flops: Count, bytes: Count) -> Self {
        Self {
            flops: flops.0,
            bytes: bytes.0,
        }
    }

    pub(super) fn checked(self) -> Result<Self, CommandError> {
        if self.flops.max(self.bytes) == u64::MAX {
            return Err(CommandError::invalid(
                "the problem is too large: its work overflows 64 bits",
            ));
        }
        Ok(self)
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self { flops: 0, bytes: 0 }, |total, cost| Self {
            flops: total.flops.saturating_add(cost.flops),
            bytes: total.bytes.saturating_add(cost.bytes),
        })
    }
}

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Element {
    /// IEEE single precision.
    F32,
    /// IEEE half precision.
    F16,
    /// bfloat16.
    Bf16,
    /// An 8-bit integer.
    I8,
}

impl Element {
    /// The size of one.
    pub fn bytes(self) -> u64 {
        match self {
            Self::F32 => 4,
            Self::F16 | Self::Bf16 => 2,
            Self::I8 => 1,
        }
    }

    /// What follows an op's name to choose this type.
    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::F32 => "",
            Self::F16 => "fp16",
            Self::Bf16 => "bfp16",
            Self::I8 => "int8",
        }
    }

    pub(super) fn from_suffix(suffix: &str) -> Result<Self, CommandError> {
        let suffix = if suffix == "fp32" { "" } else { suffix };
        let mut elements = [Self::F32, Self::F16, Self::Bf16, Self::I8].into_iter();
        let unknown = || CommandError::Unknown(format!("the op has no type {suffix}"));
        elements
            .find(|element| element.suffix() == suffix)
            .ok_or_else(unknown)
    }
}
