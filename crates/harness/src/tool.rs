//! What a tool's module tells the rest of this crate.

use std::path::Path;

use benchforge_exec::Runner;
use benchforge_results::{Error, Results, Variant};
use benchforge_sweep::Harness;

use crate::framework::{self, Settings};
use crate::path_name::{self, Take};
use crate::saved::{Format, Parsed, json};

type ReadTree = fn(&Path) -> Result<Option<Parsed>, Error>;
type Listed = Result<Box<dyn Harness>, framework::Error>;

/// How the programs of a benchmark framework are run. [`runnables`](crate::runnables) has them all.
#[derive(Clone, Copy, Debug)]
pub struct Runnable {
    /// One line on what its programs are, and what a case is in them.
    pub about: &'static str,
    /// Asks each variant for its cases, and gives the harness that measures them.
    pub list: fn(Vec<Variant>, &Settings, &mut Runner) -> Listed,
}

/// One outside tool. Start from [`Tool::PLAIN`], and fill in what differs.
pub(crate) struct Tool {
    /// Its name in journals and messages.
    pub name: &'static str,
    /// How to run it, if its programs list their own cases.
    pub run: Option<Runnable>,
    /// The JSON files that it saves.
    pub json: &'static [json::Format],
    /// The other text that it saves.
    pub text: Option<Format>,
    /// Reads the tree of folders that it saves, if the path is one.
    pub tree: Option<ReadTree>,
    /// Whether each case of a saved file is a whole command.
    pub lists_commands: bool,
    /// What to do about a file of its own that cannot be read, given how the file begins.
    pub hint: fn(&str) -> Option<&'static str>,
    /// Brings a run of format version 1 to today's form.
    pub upgrade: fn(&mut Results),
    /// Hands over a description for each name, perhaps given which `/`-separated part is the kernel.
    pub describe: fn(&[&str], Option<usize>, Take),
    /// The command that measures two builds in turns. Capitals stand for what is not known.
    pub in_turns: &'static str,
}

/// Stands in [`Tool::in_turns`] for the two commands, which results may know.
pub(crate) const COMMANDS: &str = "BASE_COMMAND NEW_COMMAND";

impl Tool {
    /// What is assumed of a tool that has no module.
    pub const PLAIN: Self = Self {
        name: "",
        run: None,
        json: &[],
        text: None,
        tree: None,
        lists_commands: false,
        hint: |_| None,
        upgrade: |_| {},
        describe: |names, part, take| path_name::describe(names, part, |_| false, |_| None, take),
        in_turns: "benchforge run BASE_COMMAND NEW_COMMAND",
    };
}
