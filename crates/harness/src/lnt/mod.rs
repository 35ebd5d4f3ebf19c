//! LLVM's LNT.

pub(crate) mod saved;
