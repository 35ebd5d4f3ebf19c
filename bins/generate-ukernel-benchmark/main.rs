//! The `generate-ukernel-benchmark` binary.

fn main() {}
