//! The `mlir-mbr` binary.

fn main() {}
