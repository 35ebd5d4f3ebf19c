//! Waiting for the first of several descriptors.

use std::io;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

/// Which of the descriptors are ready for their event within `timeout`.
pub(crate) fn ready_for<const N: usize>(
    fds: [Option<(BorrowedFd, PollFlags)>; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    let mut polled: Vec<_> = fds
        .iter()
        .flatten()
        .map(|(fd, event)| PollFd::new(fd, *event))
        .collect();
    match poll(
        &mut polled,
        timeout
            .and_then(|time| Timespec::try_from(time).ok())
            .as_ref(),
    ) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut events = polled.iter().map(|fd| !fd.revents().is_empty());
    Ok(fds.map(|fd| fd.is_some() && events.next() == Some(true)))
}
