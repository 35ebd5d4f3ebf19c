//! A request to stop, shared between threads.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// A scheduler that stops a whole job may signal the program this much before it signals us.
pub(crate) const SIGNAL_LAG: Duration = Duration::from_millis(250);

/// Stops every [`Runner`](crate::Runner) that holds a clone of it.
#[derive(Clone, Debug)]
pub struct Cancel(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    signal: OnceLock<u8>,
    reader: PipeReader,
    writer: PipeWriter,
}

impl Cancel {
    /// A request that has not been made yet.
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self(Arc::new(Shared {
            signal: OnceLock::new(),
            reader,
            writer,
        })))
    }

    /// Ends running programs and prevents new ones. `signal` is the reason; the first is kept.
    pub fn trigger(&self, signal: u8) {
        if self.0.signal.set(signal).is_ok() {
            // Nobody reads the byte, so the pipe stays ready for every waiter.
            (&self.0.writer)
                .write_all(&[signal])
                .expect("an empty pipe takes one byte");
        }
    }

    /// The signal that was given to [`trigger`](Self::trigger), once it has been called.
    pub fn signal(&self) -> Option<u8> {
        self.0.signal.get().copied()
    }

    /// Sleeps for `time` or until triggered, and returns [`signal`](Self::signal).
    pub fn wait(&self, time: Duration) -> Option<u8> {
        let deadline = std::time::Instant::now() + time;
        while self.signal().is_none()
            && let Some(left) = deadline.checked_duration_since(std::time::Instant::now())
        {
            let waiting = &mut [PollFd::new(&self.0.reader, PollFlags::IN)];
            // An interrupted poll is repeated by the loop.
            let _ = poll(waiting, Timespec::try_from(left).ok().as_ref());
        }
        self.signal()
    }

    pub(crate) fn fd(&self) -> BorrowedFd<'_> {
        self.0.reader.as_fd()
    }
}
