#![doc = include_str!("../README.md")]

pub mod case_file;
mod command;
mod error;
mod problem;
mod read;
mod registry;

pub use command::{Command, Dialect};
pub use error::{CommandError, ReadError};
pub use problem::{
    Axis, BatchNorm, BatchNormPass, Conv, ConvPasses, Cost, Element, Gemm, GemmPass, LayerNorm,
    LayerNormPass, Problem, Rewritten, Setting,
};
pub use read::{Line, MAX_LINE_BYTES, Memo, Reader, Skip, Source};
pub use registry::Registry;
