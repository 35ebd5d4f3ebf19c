//! The `rocsparse-bench-execute` binary.

fn main() {}
