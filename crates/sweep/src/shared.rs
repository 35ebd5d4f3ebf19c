//! What all workers of a sweep share.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use crate::case::Rule;
use crate::dispatch::Dispatcher;
use crate::ledger::{Ledger, lock};
use crate::progress::Forecast;
use crate::watch::Watch;
use crate::{Error, Event, Harness, Options};

pub(crate) struct Shared<'a> {
    pub harness: &'a dyn Harness,
    pub options: &'a Options,
    pub observe: &'a (dyn Fn(Event) + Sync),
    pub rule: Rule,
    pub seed: u64,
    pub ledger: Mutex<Ledger>,
    pub watch: Option<Mutex<Watch>>,
    pub forecast: Mutex<Forecast>,
    pub dispatcher: Dispatcher,
    /// Held for a case's first steps, so that a file's time tells which GPU's step wrote it.
    pub step_turn: Mutex<()>,
    pub has_warned_of_tracing: AtomicBool,
}

impl Shared<'_> {
    pub(crate) fn is_cancelled(&self) -> bool {
        let cancel = self.options.cancel.as_ref();
        cancel.is_some_and(|cancel| cancel.signal().is_some())
    }

    pub(crate) fn warn(&self, message: &str) {
        (self.observe)(Event::Warning(message));
    }

    /// Fails if the variants no longer use the code and inputs that they should.
    pub(crate) fn check_files(&self, is_last: bool) -> Result<(), Error> {
        (self.watch.as_ref()).map_or(Ok(()), |watch| lock(watch).check(is_last))
    }
}
