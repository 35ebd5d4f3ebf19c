//! The `boo-commands` binary.

fn main() {}
