#![doc = include_str!("../README.md")]

#[cfg(feature = "case-file")]
pub mod case_file;
mod command;
mod error;
mod problem;
mod read;
mod registry;

pub use command::{Command, Dialect, is_flag};
pub use error::{CommandError, MAX_LINE_BYTES, ReadError};
pub use problem::{
    Axis, BatchNorm, BatchNormPass, Blas, BlasType, Conv, ConvPasses, Cost, Element, Gemm,
    GemmPass, LayerNorm, LayerNormPass, MatrixProduct, Problem, Rewritten, Setting,
};
pub use read::{Line, Memo, Reader, Skip, Source};
pub use registry::Registry;
