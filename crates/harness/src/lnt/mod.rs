//! LLVM's LNT: reading its reports, and posting one to its server.

mod saved;
mod server;

pub use server::{Error, Server};

use crate::tool::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "lnt",
    json: &[saved::FORMAT, saved::FIRST_FORMAT],
    in_turns: "mlir-mbr --machine M --revision R --baseline BASE_PYTHON PATH",
    ..Tool::PLAIN
};
