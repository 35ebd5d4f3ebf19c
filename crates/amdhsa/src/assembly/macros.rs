//! The macros that are defined.

pub mod arguments;

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::arguments::Parameters;
use super::sources::Place;
use crate::cause::Result;

#[derive(Default)]
pub struct Macros {
    pub defined: FxHashMap<Box<str>, Rc<Macro>>,
    /// Calls of any macro so far, which `\@` stands for.
    pub calls: u64,
    /// Whether `.altmacro` is in force.
    pub alternate: bool,
    /// Whether `.macros_off` is.
    pub are_off: bool,
}

impl Macros {
    #[inline]
    pub fn get(&self, name: &str) -> Option<Rc<Macro>> {
        self.defined.get(name).filter(|_| !self.are_off).cloned()
    }

    pub fn purge(&mut self, name: &str) -> Result<()> {
        self.defined
            .remove(name)
            .map(drop)
            .ok_or_else(|| format!("there is no macro {name}"))
    }
}

pub struct Macro {
    pub parameters: Parameters,
    pub body: Rc<String>,
    pub place: Place,
    /// What one expansion counts against the limit.
    pub lines: u64,
    /// Its expansions so far, which `\+` stands for.
    pub expansions: Cell<u64>,
}
