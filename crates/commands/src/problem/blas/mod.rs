//! Calls of rocBLAS and hipBLASLt.

mod element;
mod flags;
mod parse;

use std::num::Saturating;

pub use element::BlasType;
pub(crate) use flags::usual_name;

use super::Cost;
use super::cost::{Count, product};
use crate::Command;

/// A call of rocBLAS or hipBLASLt.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Blas {
    /// The function, such as `gemm_ex`. hipBLASLt's is `matmul`.
    pub function: String,
    /// The sizes of a GEMM or GEMV, or of each member of a grouped GEMM. Other functions have none.
    pub products: Vec<MatrixProduct>,
    /// How many times each product is computed.
    pub batch: u64,
    /// The types of the matrices A, B, C and D.
    pub types: [BlasType; 4],
    /// Whether beta is other than zero, so that C is read.
    pub reads_c: bool,
    /// The shortest command that states the problem, in one fixed spelling.
    ///
    /// It is a name: it leans on the client's defaults, and gives alpha and beta only as 0 or 1.
    pub name: Command,
    /// Whether a stride of 0 has the whole batch share A, or B.
    shared: [bool; 2],
}

/// The product of an `m` by `k` matrix A and a `k` by `n` matrix B. A GEMV has an `n` of 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatrixProduct {
    /// The rows of the result.
    pub m: u64,
    /// The columns of the result.
    pub n: u64,
    /// The length that is summed over.
    pub k: u64,
}

impl Blas {
    /// The work of a GEMM or GEMV. Its bytes are those of the matrices, without bias or scales.
    pub fn cost(&self) -> Option<Cost> {
        let [a, b, c, d] = self.types.each_ref().map(BlasType::bits);
        let [of_a, of_b] = self
            .shared
            .map(|shared| if shared { 1 } else { self.batch });
        let result = d + if self.reads_c { c } else { 0 };
        let operations = if self.types[0].is_complex() { 8 } else { 2 };
        let cost = |&MatrixProduct { m, n, k }| {
            let bits: Count = product([m, k, a, of_a])
                + product([k, n, b, of_b])
                + product([m, n, result, self.batch]);
            let bytes = if bits.0 == u64::MAX {
                bits
            } else {
                Saturating(bits.0.div_ceil(8))
            };
            Cost::new(product([operations, m, n, k, self.batch]), bytes)
        };
        (!self.products.is_empty()).then(|| self.products.iter().map(cost).sum())
    }
}
