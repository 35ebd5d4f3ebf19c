//! Collecting a program's output within a limit.

use std::borrow::Cow;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};

/// One read takes at most this, the default capacity of a pipe.
pub(crate) const CHUNK: usize = 1 << 16;

/// One output stream of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Captured {
    /// What it printed.
    pub bytes: Vec<u8>,
    /// Whether it printed more than [`LIMIT`](Self::LIMIT), so that the middle is missing.
    pub truncated: bool,
}

impl Captured {
    /// The most bytes that are kept of a stream: 64 MiB.
    pub const LIMIT: usize = 64 << 20;

    /// The output as text, with U+FFFD for bytes that are not UTF-8.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    fn push(&mut self, chunk: &[u8]) {
        let length = self.bytes.len() + chunk.len();
        if length > Self::LIMIT {
            self.bytes.drain(Self::LIMIT / 4..Self::LIMIT / 4 * 3);
            self.truncated = true;
        } else if length > CHUNK {
            // The allocator returns a block this large to the system when it is freed. Smaller
            // ones would stay resident, and count in the peak memory of later programs.
            self.bytes.reserve_exact(Self::LIMIT - self.bytes.len());
        }
        self.bytes.extend_from_slice(chunk);
    }
}

impl io::Write for Captured {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        let chunk = &chunk[..chunk.len().min(CHUNK)];
        self.push(chunk);
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl From<&str> for Captured {
    fn from(text: &str) -> Self {
        Self {
            bytes: text.into(),
            truncated: false,
        }
    }
}

/// The reading end of a stream while its program runs.
#[derive(Default)]
pub(crate) struct Capture {
    pipe: Option<PipeReader>,
    pub(crate) captured: Captured,
}

impl Capture {
    /// Opens the pipe, and returns the program's end of it.
    pub(crate) fn open(&mut self) -> io::Result<PipeWriter> {
        let (reader, writer) = io::pipe()?;
        self.pipe = Some(reader);
        Ok(writer)
    }

    pub(crate) fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
    }

    /// Reads once from a pipe that is known to be ready.
    pub(crate) fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(pipe) = &mut self.pipe else {
            return Ok(0);
        };
        let count = pipe.read(buffer)?;
        self.captured.push(&buffer[..count]);
        Ok(count)
    }

    /// Takes what the pipe holds now, and does not wait for a background process to write more.
    pub(crate) fn drain(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        let mut left = self.fd().map_or(Ok(0), rustix::io::ioctl_fionread)?;
        while left > 0 {
            left = left.saturating_sub(self.read(buffer)? as u64);
        }
        Ok(())
    }
}
