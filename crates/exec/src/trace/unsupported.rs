//! Only Linux can trace.

use std::io;
use std::process::{Child, Command};

use super::Files;

pub(crate) enum Trace {}

impl Trace {
    pub(crate) fn spawn(process: &mut Command) -> io::Result<(Child, Option<Self>)> {
        Ok((process.spawn()?, None))
    }

    pub(crate) fn finish(self) -> Files {
        match self {}
    }

    pub(crate) fn withholds_privileges(_: &Files) -> bool {
        false
    }
}
