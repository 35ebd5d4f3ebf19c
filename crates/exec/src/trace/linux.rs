//! Starting a program under the filter, and noting the paths of its calls.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::seccomp::{Call, Listener};
use super::{Access, Files};

/// How long the filter may outlive the program before we take it that a daemon has it.
const RELEASE: Duration = Duration::from_millis(20);
const NO_FILES: [&str; 3] = ["/dev", "/proc", "/sys"];
const SET_ID_BITS: u32 = 0o6000;

/// Two children that start at once would each hold the other's listener; see [`Listener::keep_from`].
static STARTING: Mutex<()> = Mutex::new(());

/// The tracing of one program.
pub(crate) struct Trace {
    /// Closing it says that the program has ended.
    running: PipeWriter,
    server: JoinHandle<Files>,
}

impl Trace {
    /// Starts the program, with a trace unless the system offers none.
    pub(crate) fn spawn(process: &mut Command) -> io::Result<(Child, Option<Self>)> {
        let (ended, running) = io::pipe()?;
        let (sender, receiver) = mpsc::channel();
        let server = thread::Builder::new().spawn(move || {
            let serve = |listener| serve(listener, &ended);
            receiver.recv().map(serve).unwrap_or_default()
        })?;
        // A filter stays on the thread that installs it, and passes to what that thread starts.
        let start = move || {
            let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
            let is_traced = Listener::install().is_ok_and(|listener| {
                listener.keep_from(process);
                sender.send(listener).is_ok()
            });
            (is_traced, process.spawn())
        };
        let (is_traced, child) = thread::scope(|scope| {
            let started = scope.spawn(start).join();
            started.expect("starting a program does not panic")
        });
        Ok((child?, is_traced.then_some(Self { running, server })))
    }

    /// What the program opened. It must have been reaped.
    pub(crate) fn finish(self) -> Files {
        drop(self.running);
        self.server.join().expect("noting paths does not panic")
    }

    /// Whether a program such as `sudo` was started, which gains no rights under a user's filter.
    pub(crate) fn withholds_privileges(files: &Files) -> bool {
        let is_privileged = |path: &PathBuf| {
            fs::metadata(path).is_ok_and(|file| file.mode() & SET_ID_BITS != 0)
                || rustix::fs::getxattr(path, "security.capability", &mut [0; 0]).is_ok()
        };
        !rustix::process::geteuid().is_root()
            && (files.iter())
                .any(|(path, access)| *access == Access::Execute && is_privileged(path))
    }
}

fn serve(listener: Listener, ended: &PipeReader) -> Files {
    let mut notes = Notes::default();
    loop {
        let mut polled = [listener.as_fd(), ended.as_fd()];
        let mut polled = polled.each_mut().map(|fd| PollFd::new(fd, PollFlags::IN));
        // An interrupted wait reports nothing, and is simply repeated.
        let _ = poll(&mut polled, None);
        let [calls, end] = polled.map(|fd| fd.revents());
        if calls.contains(PollFlags::HUP) {
            return notes.files;
        } else if !end.is_empty() {
            break;
        } else if calls.contains(PollFlags::IN) {
            listener.let_through(|call| drop(notes.take_in(call)));
        }
    }
    let release = Timespec::try_from(RELEASE).ok();
    let mut unused = [PollFd::new(&listener, PollFlags::empty())];
    if poll(&mut unused, release.as_ref()) != Ok(1) {
        listener.leave_to_a_keeper();
    }
    notes.files
}

/// The files so far, and the last caller, who mostly makes the next call too.
#[derive(Default)]
struct Notes {
    files: Files,
    caller: Option<Caller>,
}

struct Caller {
    thread: u32,
    memory: File,
    is_program_noted: bool,
}

impl Notes {
    /// Fails only for a caller that has died or hides its memory.
    fn take_in(&mut self, call: &Call) -> io::Result<()> {
        let own = |name: &str| format!("/proc/{}/{name}", call.thread);
        let mut caller = match self.caller.take() {
            Some(last) if last.thread == call.thread => last,
            _ => Caller {
                thread: call.thread,
                memory: File::open(own("mem"))?,
                is_program_noted: false,
            },
        };
        let mut text = [0; libc::PATH_MAX as usize];
        let length = caller.memory.read_at(&mut text, call.path)?;
        let name = CStr::from_bytes_until_nul(&text[..length]).map_err(io::Error::other)?;
        let name = Path::new(OsStr::from_bytes(name.to_bytes()));
        let path = match call.folder {
            _ if name.is_absolute() => name.to_owned(),
            libc::AT_FDCWD => fs::read_link(own("cwd"))?.join(name),
            folder => fs::read_link(own(&format!("fd/{folder}")))?.join(name),
        };
        let access = call.access(&caller.memory)?;
        if is_file(&path) {
            self.add(&path, access);
            if access == Access::Read && !std::mem::replace(&mut caller.is_program_noted, true) {
                // Linux opens a script's interpreter itself.
                self.add(&fs::read_link(own("exe"))?, Access::Execute);
            }
        }
        // A new program has new memory.
        self.caller = (access != Access::Execute).then_some(caller);
        Ok(())
    }

    fn add(&mut self, path: &Path, access: Access) {
        let known = self.files.entry(path.components().collect());
        let known = known.or_insert(access);
        *known = access.max(*known);
    }
}

fn is_file(path: &Path) -> bool {
    !NO_FILES.iter().any(|root| path.starts_with(root)) || path.starts_with("/dev/shm")
}
