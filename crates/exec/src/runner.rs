//! Starting a program and waiting for its end, its timeout or a cancellation.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};

use crate::cancel::SIGNAL_LAG;
use crate::capture::{CHUNK, Capture};
use crate::cores::Pinned;
use crate::group::Group;
use crate::poll::ready_for;
use crate::scheduling::{Lag, Scheduling};
use crate::trace::Trace;
use crate::{Cancel, Command, Error, Input, Outcome, Output, Remote, Status};

/// How long a program has between TERM and KILL.
const GRACE: Duration = Duration::from_secs(2);
const GRACE_STEP: Duration = Duration::from_millis(5);
/// The bytes in a unit of `ru_maxrss`.
const MEMORY_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

/// Runs programs one after another. Use one a thread.
#[derive(Debug, Default)]
pub struct Runner {
    cancel: Option<Cancel>,
    remote: Option<Remote>,
    group: Option<Group>,
    buffer: Vec<u8>,
    held_much_output: bool,
    /// Set once tracing has made a program fail.
    must_not_trace: bool,
}

impl Runner {
    /// A runner that only a timeout can stop.
    pub fn new() -> Self {
        Self::default()
    }

    /// A runner that also stops when `cancel` is triggered.
    pub fn with_cancel(cancel: Cancel) -> Self {
        Self {
            cancel: Some(cancel),
            ..Self::default()
        }
    }

    /// The same runner, but for another machine if one is given. Output there is always captured.
    pub fn via(self, remote: Option<Remote>) -> Self {
        Self { remote, ..self }
    }

    /// Runs `command` to its end.
    pub fn run(&mut self, command: &Command) -> Result<Outcome, Error> {
        if let Some(remote) = &self.remote {
            return remote.run(command, self.cancel.as_ref());
        }
        let outcome = self.run_once(command)?;
        // A signal can interrupt a traced call where it could not interrupt a plain one.
        let was_hindered = |files| {
            Trace::withholds_privileges(files)
                || outcome.stderr.text().contains("Interrupted system call")
        };
        if !outcome.status.is_success() && outcome.files.as_ref().is_some_and(was_hindered) {
            self.must_not_trace = true;
            return self.run_once(command);
        }
        Ok(outcome)
    }

    fn run_once(&mut self, command: &Command) -> Result<Outcome, Error> {
        if self
            .cancel
            .as_ref()
            .is_some_and(|cancel| cancel.signal().is_some())
        {
            return Ok(Outcome {
                status: Status::Cancelled,
                ..Outcome::default()
            });
        }
        if std::mem::take(&mut self.held_much_output) {
            // Resets our own peak memory, from which Linux starts a child's.
            let _ = std::fs::write("/proc/self/clear_refs", "5");
        }
        self.buffer.resize(CHUNK, 0);
        // If anything below fails, dropping the group ends the program.
        let group = self
            .group
            .take()
            .filter(Group::is_guarded)
            .map_or_else(Group::start, Ok)?;

        let mut streams = [Capture::default(), Capture::default()];
        // This holds the pipes' writing ends to the last, so that their closing never wakes us.
        let mut process = prepare(command, &group, &mut streams)?;
        let pinned = (!command.cores.is_empty()).then(|| Pinned::to(&command.cores));
        let pinned = (pinned.transpose()).map_err(|cause| cannot_start(&process, cause))?;
        let lag = Lag::start();
        let start = Instant::now();
        let started = match command.trace && !self.must_not_trace {
            true => Trace::spawn(&mut process),
            false => process.spawn().map(|child| (child, None)),
        };
        drop(pinned);
        let (child, trace) = match started {
            Ok(started) => started,
            // After `fork`, but not in `posix_spawn`, glibc gives a script without `#!` to `sh`.
            Err(cause) if Errno::from_io_error(&cause) == Some(Errno::NOEXEC) && !command.fork => {
                self.group = Some(group);
                return self.run_once(&Command {
                    fork: true,
                    ..command.clone()
                });
            }
            Err(cause) => return Err(cannot_start(&process, cause)),
        };
        let pid = Pid::from_child(&child);
        group.set_job(Some(pid));
        let mut running = Running {
            exit: exit_notice(pid)?,
            streams,
            buffer: &mut self.buffer,
            lag,
        };

        let deadline = command
            .timeout
            .and_then(|timeout| start.checked_add(timeout));
        let ended_by_us = match running.wait(deadline, self.cancel.as_ref())? {
            Wake::Exit => None,
            Wake::Deadline => command.timeout.map(Status::TimedOut),
            Wake::Cancel => Some(Status::Cancelled),
        };
        let wall_time = start.elapsed();
        let scheduling = Scheduling::of(pid, &running.lag);
        if ended_by_us.is_some() {
            running.end(&group, pid)?;
        }
        group.set_job(None);
        let (status, usage) = reap(pid)?;
        for stream in &mut running.streams {
            stream.drain(running.buffer)?;
        }
        let [stdout, stderr] = running.streams.map(|stream| stream.captured);
        self.held_much_output = stdout.bytes.len() + stderr.bytes.len() > CHUNK;
        self.group = ended_by_us.is_none().then_some(group);
        Ok(Outcome {
            status: ended_by_us.unwrap_or_else(|| self.own_status(status.into())),
            stdout,
            stderr,
            wall_time,
            cpu_time: duration(usage.ru_utime) + duration(usage.ru_stime),
            peak_memory: usage.ru_maxrss as u64 * MEMORY_UNIT,
            preemptions: usage.ru_nivcsw as u64,
            scheduling,
            files: trace.map(Trace::finish),
            far_clock_limit: None,
        })
    }

    /// A program that was stopped together with us has not failed.
    fn own_status(&self, status: Status) -> Status {
        let stopped = [Signal::HUP, Signal::INT, Signal::TERM]
            .map(Signal::as_raw)
            .iter()
            .any(|&signal| {
                status == Status::Signaled(signal) || status == Status::Exited(128 + signal)
            });
        match &self.cancel {
            Some(cancel) if stopped && cancel.wait(SIGNAL_LAG).is_some() => Status::Cancelled,
            _ => status,
        }
    }
}

/// Waits for a child, and learns what it alone used.
#[allow(unsafe_code, reason = "the standard library does not offer wait4")]
fn reap(pid: Pid) -> io::Result<(ExitStatus, libc::rusage)> {
    // SAFETY: the structure holds only integers.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed() });
    // SAFETY: both pointers are to values of the types that the call writes.
    while unsafe { libc::wait4(pid.as_raw_pid(), &raw mut status, 0, &raw mut usage) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok((ExitStatus::from_raw(status), usage))
}

fn duration(time: libc::timeval) -> Duration {
    Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000)
}

fn prepare(
    command: &Command,
    group: &Group,
    [stdout, stderr]: &mut [Capture; 2],
) -> io::Result<std::process::Command> {
    let mut process = std::process::Command::new(command.argv.first().cloned().unwrap_or_default());
    process
        .args(command.argv.iter().skip(1))
        .process_group(group.id().as_raw_pid())
        .stdin(input(&command.stdin)?)
        .stdout(output(command.stdout, stdout)?)
        .stderr(output(command.stderr, stderr)?);
    for (name, value) in &command.env {
        match value {
            Some(value) => process.env(name, value),
            None => process.env_remove(name),
        };
    }
    if let Some(folder) = &command.folder {
        process.current_dir(folder);
    }
    if command.fork {
        // SAFETY: the closure does nothing. Having one makes the standard library use `fork`.
        #[allow(unsafe_code)]
        unsafe {
            process.pre_exec(|| Ok(()))
        };
    }
    Ok(process)
}

/// The system says "no such file" also of a script whose interpreter is missing.
fn cannot_start(process: &std::process::Command, mut cause: io::Error) -> Error {
    let program = process.get_program();
    let folder = process.get_current_dir().unwrap_or(".".as_ref());
    let mut head = [0; 256];
    if cause.kind() == io::ErrorKind::NotFound
        && program.as_encoded_bytes().contains(&b'/')
        && let Ok(length) = File::open(folder.join(program)).and_then(|mut it| it.read(&mut head))
        && let Some(line @ [b'#', b'!', ..]) = head[..length].split(|&byte| byte == b'\n').next()
    {
        let fault = match line {
            [.., b'\r'] => "has a Windows line ending",
            _ => "names no program that exists",
        };
        let message = format!("its first line, `{}`, {fault}", line.escape_ascii());
        cause = io::Error::new(cause.kind(), message);
    }
    Error::Start {
        program: program.into(),
        cause,
    }
}

fn input(input: &Input) -> io::Result<Stdio> {
    Ok(match input {
        Input::Inherit if !io::stdin().is_terminal() => Stdio::inherit(),
        Input::Inherit | Input::Empty => Stdio::null(),
        Input::Bytes(bytes) => {
            let mut file = crate::unnamed_file()?;
            file.write_all(bytes)?;
            file.rewind()?;
            file.into()
        }
    })
}

fn output(output: Output, capture: &mut Capture) -> io::Result<Stdio> {
    Ok(match output {
        Output::Capture => capture.open()?.into(),
        Output::Inherit => Stdio::inherit(),
    })
}

/// A descriptor that becomes ready when the process ends, and leaves it to be reaped.
fn exit_notice(pid: Pid) -> io::Result<OwnedFd> {
    #[cfg(target_os = "linux")]
    if let Ok(pidfd) = rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty()) {
        return Ok(pidfd);
    }
    // Clusters still run kernels from before 5.3, and some sandboxes lack the call.
    let (reader, writer) = io::pipe()?;
    std::thread::Builder::new().spawn(move || {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), options));
        drop(writer);
    })?;
    Ok(reader.into())
}

#[derive(PartialEq)]
enum Wake {
    Exit,
    Deadline,
    Cancel,
}

struct Running<'a> {
    exit: OwnedFd,
    streams: [Capture; 2],
    buffer: &'a mut [u8],
    lag: Lag,
}

impl Running<'_> {
    /// Collects output until something else happens.
    fn wait(&mut self, deadline: Option<Instant>, cancel: Option<&Cancel>) -> io::Result<Wake> {
        loop {
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            self.lag.before_waiting();
            let [stdout, stderr] = self.streams.each_ref().map(Capture::fd);
            let [exited, cancelled, readable @ ..] = ready_for(
                [
                    Some(self.exit.as_fd()),
                    cancel.map(Cancel::fd),
                    stdout,
                    stderr,
                ]
                .map(|fd| Some((fd?, PollFlags::IN))),
                left,
            )?;
            if exited {
                return Ok(Wake::Exit);
            } else if cancelled {
                return Ok(Wake::Cancel);
            } else if left == Some(Duration::ZERO) {
                return Ok(Wake::Deadline);
            }
            for (stream, _) in self
                .streams
                .iter_mut()
                .zip(readable)
                .filter(|(_, ready)| *ready)
            {
                stream.read(self.buffer)?;
            }
        }
    }

    /// Ends the program and all that it started, politely first.
    fn end(&mut self, group: &Group, pid: Pid) -> io::Result<()> {
        let targets = group.with_descendants(pid);
        targets.signal(Signal::TERM);
        targets.signal(Signal::CONT);
        let deadline = Instant::now() + GRACE;
        if self.wait(Some(deadline), None)? == Wake::Exit {
            while !targets.are_gone() && Instant::now() < deadline {
                std::thread::sleep(GRACE_STEP);
            }
        }
        targets.signal(Signal::KILL);
        Ok(())
    }
}
