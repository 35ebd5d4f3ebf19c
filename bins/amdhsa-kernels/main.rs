//! The `amdhsa-kernels` binary.

fn main() {}
