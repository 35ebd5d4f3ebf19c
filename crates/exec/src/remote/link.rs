//! One connection to the far shell: lines of script go there, and lines and files come back.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;

use crate::Cancel;
use crate::poll::ready_for;

/// What the far login shell is given. `read` takes no byte beyond its line, so a file can follow.
const LOOP: &str = r#"sh -c '[ -t 0 ] && echo benchforge: terminal && exit; while IFS= read -r line; do eval "$line"; done'"#;
/// Ctrl-C must leave the connection open, so that we can wait for the far side to tidy up. It stays
/// in our process group, where it may ask for a password.
const SHIELD: &str = r#"trap '' INT; exec "$@""#;
/// How the far end's lines begin. A login script may print others.
const MARK: &str = "benchforge: ";
/// A connection that owes us an answer for this long is lost.
const SILENCE: Duration = Duration::from_secs(60);
/// How long the far side has to end its job and remove its files.
const FAREWELL: Duration = Duration::from_secs(10);

/// After any error a link is of no more use. A cancellation is such an error too.
#[derive(Debug)]
pub(super) struct Link {
    process: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    complaints: File,
    pub cancel: Option<Cancel>,
}

impl Link {
    pub(super) fn open(via: &[String], cancel: Option<&Cancel>) -> io::Result<Self> {
        let complaints = crate::unnamed_file()?;
        let mut process = Command::new("/bin/sh")
            .args(["-c", SHIELD, "sh"])
            .args(via)
            .arg(LOOP)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(complaints.try_clone()?)
            .spawn()?;
        let input = process.stdin.take().expect("it is piped");
        rustix::io::ioctl_fionbio(&input, true)?;
        Ok(Self {
            input: Some(input),
            output: BufReader::new(process.stdout.take().expect("it is piped")),
            process,
            complaints,
            cancel: cancel.cloned(),
        })
    }

    /// Teaches the far shell our functions.
    pub(super) fn greet(&mut self) -> io::Result<()> {
        let script = quote(include_str!("far.sh"));
        let newline = br"nl=$(printf '\n.'); nl=${nl%.}; eval ";
        self.tell(&[newline, &*script].concat())
    }

    /// Has the far shell run one line.
    pub(super) fn tell(&mut self, line: &[u8]) -> io::Result<()> {
        self.write_all(&[line, b"\n"].concat())
    }

    /// The far end's next line, without its mark.
    pub(super) fn hear(&mut self) -> io::Result<String> {
        loop {
            let mut line = Vec::new();
            if self.read_until(b'\n', &mut line)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            match String::from_utf8_lossy(&line).split_once(MARK) {
                Some((_, said)) if said.trim_end() == "terminal" => {
                    return Err(io::Error::other(
                        "it opens a terminal, which would garble files",
                    ));
                }
                Some((_, said)) => return Ok(said.trim_end_matches('\n').into()),
                None => {}
            }
        }
    }

    /// Runs one line to its end, and returns what it said.
    pub(super) fn ask(&mut self, line: &[u8]) -> io::Result<Vec<String>> {
        self.tell(&[line, b"; say done"].concat())?;
        self.hear_until_done()
    }

    pub(super) fn hear_until_done(&mut self) -> io::Result<Vec<String>> {
        let lines = std::iter::repeat_with(|| self.hear());
        lines
            .take_while(|line| !matches!(line.as_deref(), Ok("done")))
            .collect()
    }

    /// Whether something can be read within `time`.
    pub(super) fn has_news(&self, time: Duration) -> io::Result<bool> {
        Ok(!self.output.buffer().is_empty()
            || self.wait(self.output.get_ref().as_fd(), PollFlags::IN, time)?)
    }

    fn wait(&self, fd: BorrowedFd, event: PollFlags, time: Duration) -> io::Result<bool> {
        let cancel = self.cancel.as_ref().map(|it| (it.fd(), PollFlags::IN));
        let start = Instant::now();
        loop {
            let left = time.saturating_sub(start.elapsed());
            match ready_for([cancel, Some((fd, event))], Some(left))? {
                [true, _] => return Err(io::Error::other("cancelled")),
                [_, true] => return Ok(true),
                _ if left.is_zero() => return Ok(false),
                _ => {}
            }
        }
    }

    /// Ends the connection, and returns the best account of `error`.
    pub(super) fn explain(mut self, error: &io::Error) -> String {
        use io::ErrorKind::{BrokenPipe, UnexpectedEof};
        self.close();
        if !matches!(error.kind(), BrokenPipe | UnexpectedEof) {
            return error.to_string();
        }
        let mut said = Vec::new();
        let _ = (self.complaints.rewind()).and_then(|()| self.complaints.read_to_end(&mut said));
        let said = String::from_utf8_lossy(&said);
        let last = said.lines().map(str::trim).rfind(|line| !line.is_empty());
        match (last, self.process.wait()) {
            (Some(line), _) => format!("{line:.300}"),
            (None, Ok(status)) if !status.success() => {
                format!("it {}", crate::Status::from(status))
            }
            _ => "it ended early; it must pass on its input".into(),
        }
    }

    /// The end of its input makes the far side tidy up, also when we are killed.
    fn close(&mut self) {
        self.cancel = None;
        if self.input.take().is_none() {
            return;
        }
        let start = Instant::now();
        while start.elapsed() < FAREWELL && matches!(self.process.try_wait(), Ok(None)) {
            let step = Duration::from_millis(2);
            if self.has_news(step).unwrap_or(false) {
                match self.output.fill_buf().map_or(0, <[u8]>::len) {
                    0 => std::thread::sleep(step),
                    count => self.output.consume(count),
                }
            }
        }
        // Both fail only if it is gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.close();
    }
}

fn silent() -> io::Error {
    io::Error::other(format!("it has not answered for {} s", SILENCE.as_secs()))
}

impl BufRead for Link {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        match self.has_news(SILENCE)? {
            true => self.output.fill_buf(),
            false => Err(silent()),
        }
    }

    fn consume(&mut self, count: usize) {
        self.output.consume(count);
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.output.read(buffer)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut input = self.input.as_ref().ok_or(io::ErrorKind::BrokenPipe)?;
        match self.wait(input.as_fd(), PollFlags::OUT, SILENCE)? {
            true => input.write(bytes),
            false => Err(silent()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A word for a line of [`Link::tell`], in which a line break is the variable `nl`.
pub(super) fn quote(word: impl AsRef<std::ffi::OsStr>) -> Vec<u8> {
    let mut quoted = vec![b'\''];
    for &byte in word.as_ref().as_bytes() {
        match byte {
            b'\'' => quoted.extend(br"'\''"),
            b'\n' => quoted.extend(br#"'"$nl"'"#),
            _ => quoted.push(byte),
        }
    }
    quoted.push(b'\'');
    quoted
}

/// A command for [`Link::tell`].
pub(super) fn call(function: &str, words: &[&dyn AsRef<std::ffi::OsStr>]) -> Vec<u8> {
    let words = words.iter().map(|word| quote(word.as_ref()));
    Vec::from_iter([function.into()].into_iter().chain(words)).join(&b' ')
}
