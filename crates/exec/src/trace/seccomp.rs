//! The system calls behind tracing, as `seccomp_unotify(2)` describes them.

#![allow(unsafe_code, reason = "no crate offers these calls without libseccomp")]

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use libc::{c_long, sock_filter};

use super::Access;

/// From this version on, a listener learns when its filter has no user left, and can be handed on.
const FIRST_LINUX: [u32; 2] = [5, 9];
/// `SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP`.
const SYNC_WAKE_UP: libc::c_ulong = 1;
/// `AUDIT_ARCH_*`. The calls of a 32-bit program have other numbers, and are not seen.
const ARCHITECTURE: Option<u32> = cfg_select! {
    target_arch = "x86_64" => Some(0xc000_003e),
    target_arch = "aarch64" => Some(0xc000_00b7),
    target_arch = "riscv64" => Some(0xc000_00f3),
    _ => None,
};

/// Where a call says what it will do to its file.
#[derive(Clone, Copy)]
enum Intent {
    Always(Access),
    /// In the `O_*` flags of this argument.
    Flags(usize),
    /// In the flags at the address in this argument.
    FlagsAt(usize),
}

/// Each call's number, the places of its folder and its path among the arguments, and its intent.
const CALLS: &[(c_long, Option<usize>, usize, Intent)] = &[
    (libc::SYS_openat, Some(0), 1, Intent::Flags(2)),
    (libc::SYS_openat2, Some(0), 1, Intent::FlagsAt(2)),
    (libc::SYS_execve, None, 0, STARTS),
    (libc::SYS_execveat, Some(0), 1, STARTS),
    (libc::SYS_renameat2, Some(2), 3, WRITES),
    #[cfg(not(target_arch = "riscv64"))]
    (libc::SYS_renameat, Some(2), 3, WRITES),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, None, 1, WRITES),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, None, 0, Intent::Flags(1)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, None, 0, WRITES),
];
const STARTS: Intent = Intent::Always(Access::Execute);
const WRITES: Intent = Intent::Always(Access::Write);

/// A call that waits for us.
pub(super) struct Call {
    pub thread: u32,
    /// The descriptor from which a relative path starts.
    pub folder: i32,
    /// The address of the path in the caller's memory.
    pub path: u64,
    intent: Intent,
    arguments: [u64; 6],
}

impl Call {
    pub(super) fn access(&self, memory: &File) -> io::Result<Access> {
        let flags = match self.intent {
            Intent::Always(access) => return Ok(access),
            Intent::Flags(place) => self.arguments[place],
            Intent::FlagsAt(place) => {
                let mut flags = [0; 8];
                memory.read_exact_at(&mut flags, self.arguments[place])?;
                u64::from_ne_bytes(flags)
            }
        };
        Ok(match flags as i32 & (libc::O_WRONLY | libc::O_RDWR) {
            0 => Access::Read,
            _ => Access::Write,
        })
    }
}

/// Our end of a filter.
pub(super) struct Listener(OwnedFd);

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Listener {
    /// Puts the filter on the calling thread, for good.
    pub(super) fn install() -> io::Result<Self> {
        let architecture = ARCHITECTURE.filter(|_| linux_version() >= FIRST_LINUX);
        let mut program = filter(architecture.ok_or(io::ErrorKind::Unsupported)?);
        let program = libc::sock_fprog {
            len: program.len() as u16,
            filter: program.as_mut_ptr(),
        };
        // Without the second flag, some kernels slow a filtered program with a Spectre defence.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        let install = || {
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            // SAFETY: the program outlives the call, which copies it.
            unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) }
        };
        let mut fd = install();
        if fd < 0 {
            // Only an administrator may do without this.
            rustix::thread::set_no_new_privs(true)?;
            fd = install();
        }
        if fd < 0 {
            return Err(io::Error::last_os_error());
        }
        // The caller and we then take turns on one core, and neither waits for another to wake up.
        // SAFETY: the request takes a number. Before Linux 6.6 it fails, and calls are just slower.
        unsafe { libc::ioctl(fd as i32, libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        // SAFETY: the call returned a new descriptor, which nothing else owns.
        Ok(Self(unsafe { OwnedFd::from_raw_fd(fd as i32) }))
    }

    /// Has the child close its copy before it starts the program, which is itself a traced call.
    ///
    /// If we were killed just then, that call would else wait for ever, with all our locks.
    pub(super) fn keep_from(&self, process: &mut Command) {
        let fd = self.0.as_raw_fd();
        // SAFETY: `close` may be called after `fork`, and the child has no other use for it.
        unsafe {
            process.pre_exec(move || {
                libc::close(fd);
                Ok(())
            })
        };
    }

    /// Shows `visit` the call that is waiting, and lets it go on. This allocates nothing.
    pub(super) fn let_through(&self, visit: impl FnOnce(&Call)) {
        let fd = self.0.as_raw_fd();
        // SAFETY: it holds only integers, and Linux wants them zeroed.
        let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the request writes one such structure. It fails if the caller has died.
        if unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut notice) } != 0 {
            return;
        }
        let arguments = notice.data.args;
        let known = CALLS.iter().find(|call| call.0 == notice.data.nr.into());
        if let Some(&(_, folder, path, intent)) = known {
            visit(&Call {
                thread: notice.pid,
                folder: folder.map_or(libc::AT_FDCWD, |place| arguments[place] as i32),
                path: arguments[path],
                intent,
                arguments,
            });
        }
        let mut reply = libc::seccomp_notif_resp {
            id: notice.id,
            val: 0,
            error: 0,
            flags: libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        };
        // SAFETY: the request reads one such structure. It too fails only if the caller has died.
        unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut reply) };
    }

    /// Starts a process that lets calls through until the filter's last user ends.
    ///
    /// Without it, a daemon that the program left, such as adb's server, could open no file again.
    pub(super) fn leave_to_a_keeper(self) {
        let fd = self.0.as_raw_fd();
        // SAFETY: after `fork`, only system calls are made, and no path returns to our caller.
        unsafe {
            let parent = libc::fork();
            if parent != 0 {
                if parent > 0 {
                    libc::waitpid(parent, std::ptr::null_mut(), 0);
                }
                return;
            }
            if libc::setsid() >= 0 && libc::fork() == 0 {
                // It must hold none of our locks or pipes, and keep none of our signal handlers.
                libc::syscall(libc::SYS_close_range, 0, fd - 1, 0);
                libc::syscall(libc::SYS_close_range, fd + 1, u32::MAX, 0);
                libc::chdir(c"/".as_ptr());
                for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                let mut polled = libc::pollfd {
                    fd,
                    events: libc::POLLIN,
                    revents: 0,
                };
                while libc::poll(&raw mut polled, 1, -1) < 0 || polled.revents == libc::POLLIN {
                    self.let_through(|_| {});
                }
            }
            libc::_exit(0);
        }
    }
}

/// Classic BPF: notify for [`CALLS`] of this architecture, and allow all else.
fn filter(architecture: u32) -> Vec<sock_filter> {
    let step = |code: u32, k, jt: usize, jf: usize| sock_filter {
        code: code as u16,
        jt: jt as u8,
        jf: jf as u8,
        k,
    };
    let load = |at: usize| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, at as u32, 0, 0);
    let skip = |k, equal, other| step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, k, equal, other);
    let answer = |action| step(libc::BPF_RET | libc::BPF_K, action, 0, 0);
    let mut program = vec![
        load(std::mem::offset_of!(libc::seccomp_data, arch)),
        skip(architecture, 0, CALLS.len() + 1),
        load(std::mem::offset_of!(libc::seccomp_data, nr)),
    ];
    let numbers = CALLS.iter().map(|call| call.0 as u32).enumerate();
    program.extend(numbers.map(|(index, number)| skip(number, CALLS.len() - index, 0)));
    program.extend([libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF].map(answer));
    program
}

fn linux_version() -> [u32; 2] {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let mut numbers = release.split(|letter: char| !letter.is_ascii_digit());
    [(); 2].map(|()| numbers.next().and_then(|it| it.parse().ok()).unwrap_or(0))
}
