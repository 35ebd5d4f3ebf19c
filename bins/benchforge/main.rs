//! The `benchforge` binary.

fn main() {}
