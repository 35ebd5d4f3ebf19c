//! Which untimed steps are due around the jobs of a batch.

use std::path::Path;

use benchforge_exec::Command;

use crate::harness::{Harness, Job, Step};

/// The steps that one batch has run, and those that it still owes.
///
/// Variants take turns, so a setup or cleanup that is the same for several is run once for all.
#[derive(Default)]
pub(crate) struct Steps {
    set_up: Vec<Command>,
    cleanups: Vec<Cleanup>,
}

/// A cleanup, and the cases and variants that fail if it does.
pub(crate) struct Cleanup {
    pub command: Command,
    pub owners: Vec<(Vec<usize>, usize)>,
}

impl Steps {
    /// The command of a step that is to run before this job, if there is one.
    /// `place` adds what the engine adds to the job's own command.
    pub(crate) fn due(
        &mut self,
        step: Step,
        harness: &dyn Harness,
        job: &Job,
        place: impl Fn(Command) -> Command,
    ) -> Option<Command> {
        if step == Step::Prepare
            && let Some(cleanup) = harness.step(Step::Cleanup, job)
        {
            // The setup has succeeded, so there is something to clean up.
            self.owe(place(cleanup), job);
        }
        let command = place(harness.step(step, job)?);
        (step != Step::Setup || !self.set_up.contains(&command)).then_some(command)
    }

    /// Whether a setup has run in this folder.
    pub(crate) fn has_set_up_in(&self, folder: Option<&Path>) -> bool {
        self.set_up.iter().any(|it| it.folder.as_deref() == folder)
    }

    /// Notes a step that has succeeded.
    pub(crate) fn done(&mut self, step: Step, command: Command) {
        self.set_up.extend((step == Step::Setup).then_some(command));
    }

    /// Ends the batch, and returns its cleanups.
    pub(crate) fn end(&mut self) -> Vec<Cleanup> {
        std::mem::take(self).cleanups
    }

    fn owe(&mut self, command: Command, job: &Job) {
        let owner = (job.cases.to_vec(), job.variant);
        match self.cleanups.iter_mut().find(|it| it.command == command) {
            Some(known) if known.owners.contains(&owner) => {}
            Some(known) => known.owners.push(owner),
            None => self.cleanups.push(Cleanup {
                command,
                owners: vec![owner],
            }),
        }
    }
}
