//! Running commands on another machine, through a shell that shares no files with us.

mod clock;
mod elf;
mod link;
mod luggage;
mod mirror;
mod shell;

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use luggage::is_far_path;
pub use shell::FarMachine;

use crate::cancel::SIGNAL_LAG;
use crate::{Cancel, Command, Error, Outcome, Status};
use link::Link;
use mirror::{Fault, Mirror};
use shell::{Facts, Shell};

/// Another machine, reached through a command such as `ssh box` or `adb shell`.
///
/// It connects when it is first used. Its clones share their connections and their far copies.
#[derive(Clone, Debug)]
pub struct Remote(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    via: Vec<String>,
    extra: Vec<PathBuf>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// There is a connection for each job that has run at the same time as others.
    idle: Vec<Shell>,
    /// It lies in the first connection's folder.
    mirror: Option<Mirror>,
    machine: Option<FarMachine>,
    /// Why a connection failed, after which nothing more is tried.
    failure: Option<String>,
}

impl Remote {
    /// `via` is a program with its arguments, which runs one further argument in a far shell and
    /// passes on its input. Every command gets the `extra` files and folders, beside those that it
    /// names. Their paths start from its working folder.
    pub fn new(via: Vec<String>, extra: Vec<PathBuf>) -> Self {
        Self(Arc::new(Shared {
            via,
            extra,
            state: Mutex::default(),
        }))
    }

    /// What is at the far end.
    pub fn machine(&self, cancel: Option<&Cancel>) -> Result<FarMachine, Error> {
        let mut state = self.state();
        let shell = self.shell(&mut state, cancel)?;
        let machine = shell.facts.machine.clone();
        state.idle.push(shell);
        Ok(machine)
    }

    /// Whether a connection has failed, so that an error says nothing about a command.
    pub fn has_failed(&self) -> bool {
        self.state().failure.is_some()
    }

    /// Ends what still runs there, removes the copies and hangs up, as dropping the last clone does.
    /// The next command starts afresh, on the same machine.
    pub fn close(&self) {
        let mut state = self.state();
        state.idle.clear();
        state.mirror = None;
    }

    pub(crate) fn run(&self, command: &Command, cancel: Option<&Cancel>) -> Result<Outcome, Error> {
        match self.try_to_run(command, cancel) {
            // The signal that stops us may have reached the connection first.
            Err(Error::Connection { .. })
                if cancel.is_some_and(|it| it.wait(SIGNAL_LAG).is_some()) =>
            {
                Ok(Outcome {
                    status: Status::Cancelled,
                    ..Outcome::default()
                })
            }
            other => other,
        }
    }

    fn try_to_run(&self, command: &Command, cancel: Option<&Cancel>) -> Result<Outcome, Error> {
        let mut state = self.state();
        let mut shell = self.shell(&mut state, cancel)?;
        let mirror = state.mirror.as_mut().expect("a shell was opened");
        let (far, luggage) = match mirror.prepare(&mut shell, command, &self.0.extra) {
            Ok(prepared) => prepared,
            Err(Fault::Link(cause)) => return Err(self.fail(&mut state, shell.link, &cause)),
            Err(Fault::Files(error)) => {
                state.idle.push(shell);
                return Err(error);
            }
        };
        let library_folders =
            Vec::from_iter(luggage.library_folders.iter().map(|it| mirror.far(it)));
        drop(state);
        let ran = shell.run(&far, &library_folders, command.scratch.as_deref());
        let mut state = self.state();
        let outcome = match ran {
            Ok(outcome) => outcome,
            Err(cause) => return Err(self.fail(&mut state, shell.link, &cause)),
        };
        let cause = format!("{} has no such program", shell.facts.machine.host);
        state.idle.push(shell);
        // The loss of another connection may have taken the copies from under this job.
        self.check(&state)?;
        let mut outcome = outcome.ok_or_else(|| Error::Start {
            program: command.argv.first().cloned().unwrap_or_default(),
            cause: io::Error::new(io::ErrorKind::NotFound, cause),
        })?;
        outcome.files = command.trace.then(|| luggage.files.clone());
        Ok(outcome)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An idle shell, or a new one.
    fn shell(&self, state: &mut State, cancel: Option<&Cancel>) -> Result<Shell, Error> {
        self.check(state)?;
        if let Some(mut shell) = state.idle.pop() {
            shell.link.cancel = cancel.cloned();
            return Ok(shell);
        }
        let mut link = Link::open(&self.0.via, cancel)?;
        let facts = Facts::ask(&mut link).and_then(|facts| {
            let first = &state.machine.get_or_insert(facts.machine.clone()).identity;
            match &facts.machine.identity {
                now if now == first => Ok(facts),
                now => Err(io::Error::other(format!(
                    "it led to {first}, but now to {now}"
                ))),
            }
        });
        match facts {
            Ok(facts) => {
                (state.mirror).get_or_insert_with(|| Mirror::new(facts.folder.join("files")));
                Ok(Shell { link, facts })
            }
            Err(cause) => Err(self.fail(state, link, &cause)),
        }
    }

    fn fail(&self, state: &mut State, link: Link, cause: &io::Error) -> Error {
        self.error(state.failure.get_or_insert(link.explain(cause)))
    }

    fn check(&self, state: &State) -> Result<(), Error> {
        (state.failure.as_ref()).map_or(Ok(()), |cause| Err(self.error(cause)))
    }

    fn error(&self, cause: &str) -> Error {
        Error::Connection {
            via: Command::new(&self.0.via).to_string(),
            cause: cause.into(),
        }
    }
}
