//! Matrix products.

use std::num::Saturating;

use super::cost::product;
use super::flags::{Role, Values};
use super::{Cost, Element, Setting};
use crate::{Command, CommandError, Dialect};

/// The product of an `m` by `k` matrix A and a `k` by `n` matrix B.
///
/// The names are the usual ones, which are MIOpenDriver's. BOO's `-m` is `k` and its `-k` is `m`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Gemm {
    /// The type of all three matrices.
    pub element: Element,
    /// The rows of the result.
    pub m: u64,
    /// The length that is summed over.
    pub k: u64,
    /// The columns of the result.
    pub n: u64,
    /// How many products are computed together.
    pub batch: u64,
    /// Whether A is stored transposed.
    pub transpose_a: bool,
    /// Whether B is stored transposed.
    pub transpose_b: bool,
    /// What is computed.
    pub pass: GemmPass,
    /// MIOpenDriver's own settings.
    pub settings: Vec<Setting>,
}

/// The result that a gemm command computes. Its value is BOO's `-F`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GemmPass {
    /// The product.
    Forward = 1,
    /// The gradient of A.
    GradientA = 2,
    /// The gradient of B.
    GradientB = 3,
}

/// Turns the values of `-m` and `-k` into `m` and `k`, or back.
fn swap_for(dialect: Dialect, m: u64, k: u64) -> (u64, u64) {
    if dialect == Dialect::Boo {
        (k, m)
    } else {
        (m, k)
    }
}

impl Gemm {
    pub(super) fn parse(suffix: &str, values: &Values) -> Result<Self, CommandError> {
        let (m, k) = swap_for(
            values.dialect,
            values.size("a_h", 1)?,
            values.size("a_w", 1)?,
        );
        let pass = match (values.dialect, values.size("forw", 0)?) {
            (_, 0 | 1) | (Dialect::Miopen, 3) => GemmPass::Forward,
            (Dialect::Boo, 2) => GemmPass::GradientA,
            (Dialect::Boo, 3) => GemmPass::GradientB,
            (driver, code) => {
                return Err(CommandError::Invalid(format!(
                    "{driver} has no gemm pass -F {code}"
                )));
            }
        };
        Ok(Self {
            element: Element::from_suffix(suffix)?,
            m,
            k,
            n: values.size("b_w", 1)?,
            batch: values.size("batch_count", 1)?,
            transpose_a: values.switch("transA")?,
            transpose_b: values.switch("transB")?,
            pass,
            settings: values.changed(Role::Setting),
        })
    }

    /// Each pass is one product of the same three shapes. With a beta, the result is read too.
    pub fn cost(&self) -> Cost {
        let Self { m, k, n, batch, .. } = *self;
        let result_passes =
            1 + u64::from(self.settings.iter().any(|setting| setting.name == "beta"));
        let elements = product([m, k]) + product([k, n]) + product([m, n, result_passes]);
        Cost::new(
            product([2, batch, m, k, n]),
            elements * Saturating(batch * self.element.bytes()),
        )
    }

    /// Why `driver` cannot run it.
    pub(super) fn refusal(&self, driver: Dialect) -> Option<&'static str> {
        if driver != Dialect::Boo {
            (self.pass != GemmPass::Forward).then_some("has no gradients of gemm")
        } else if !matches!(self.element, Element::F32 | Element::F16) {
            Some("has only gemm and gemmfp16")
        } else {
            (self.batch > 1).then_some("has no batched gemm")
        }
    }

    pub(super) fn write(&self, driver: Dialect) -> Command {
        let (m, k) = swap_for(driver, self.m, self.k);
        let mut words = Command::of_op(driver, "gemm", self.element.suffix());
        words.flag("-m", m).flag("-k", k).flag("-n", self.n);
        words.flag_unless("-u", u8::from(self.transpose_a), 0);
        words.flag_unless("-v", u8::from(self.transpose_b), 0);
        words
            .flag_unless("-b", self.batch, 1)
            .flag_unless("-F", self.pass as u8, 1);
        words
    }
}
