//! `--via` against real OpenSSH on loopback, with Android's shell and tools at the far end.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Suite;
use crate::workspace::{self, NSS_WRAPPER, installed, stdout, tool};

pub fn check(suite: &Suite) {
    suite.check("--via through OpenSSH, mksh and toybox", through_ssh);
}

/// An sshd that lets in only a key of its own folder, and ends when it is dropped.
struct Server {
    process: Child,
    via: String,
}

impl Server {
    fn start(folder: &Path) -> Result<Self> {
        for key in ["host", "user"] {
            let mut generate = tool("ssh-keygen")?;
            workspace::run(
                generate
                    .args(["-q", "-t", "ed25519", "-N", "", "-f", key])
                    .current_dir(folder),
            )?;
        }
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let at = folder.display();
        fs::write(
            folder.join("sshd_config"),
            format!(
                "ListenAddress {address}\nHostKey {at}/host\nAuthorizedKeysFile {at}/user.pub\n\
                 AuthenticationMethods publickey\nStrictModes no\nPidFile none\n"
            ),
        )?;
        let host_key = fs::read_to_string(folder.join("host.pub"))?;
        fs::write(folder.join("known"), format!("box {host_key}"))?;
        // We log in as a made-up user with our own ids. Root's sshd needs a user `sshd` too.
        let owner = fs::metadata(folder)?;
        let (user, group) = (owner.uid(), owner.gid());
        fs::write(
            folder.join("passwd"),
            format!("guest:*:{user}:{group}::{at}:/bin/sh\nsshd:*:65534:65534::/:/bin/false\n"),
        )?;
        // Only root's sshd needs this folder, and only root can make it.
        let _ = fs::create_dir("/run/sshd");
        let server = Self {
            process: tool(installed("servers/usr/sbin/sshd")?)?
                .args(["-D", "-e", "-f"])
                .arg(folder.join("sshd_config"))
                .env("LD_PRELOAD", NSS_WRAPPER)
                .env("NSS_WRAPPER_PASSWD", folder.join("passwd"))
                .env("NSS_WRAPPER_GROUP", "/etc/group")
                .stderr(Stdio::null())
                .spawn()?,
            via: format!(
                "ssh -F none -i {at}/user -o IdentitiesOnly=yes -o BatchMode=yes -o HostKeyAlias=box \
                 -o UserKnownHostsFile={at}/known -p {} guest@127.0.0.1 env PATH={at}/bin TMPDIR={at}/tmp",
                address.port()
            ),
        };
        let listens = |_| {
            std::thread::sleep(Duration::from_millis(20));
            TcpStream::connect(address).is_ok()
        };
        ensure!((0..500).any(listens), "sshd does not start");
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn through_ssh(suite: &Suite) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    for name in ["bin", "tmp", "old", "new"] {
        fs::create_dir(folder.join(name))?;
    }
    let find =
        |name| which::which(name).with_context(|| format!("{name} is missing; run .ci/install"));
    let toybox = find("toybox")?;
    for name in stdout(&mut Command::new(&toybox), 0)?.split_whitespace() {
        symlink(&toybox, folder.join("bin").join(name))?;
    }
    symlink(find("mksh")?, folder.join("bin/sh"))?;
    for side in ["old", "new"] {
        fs::copy(find("sleep")?, folder.join(side).join("bench"))?;
    }
    let server = Server::start(folder)?;
    let run = |arguments: &[&str], code| {
        let mut run = suite.binaries.command("benchforge");
        run.args(["run", "--via", &server.via]).args(arguments);
        stdout(run.current_dir(folder), code)
    };
    run(&["old/bench 0.02", "new/bench 0.06"], 3)?;
    let escape = "setsid sh -c 'echo $$ >$TMPDIR/../pid; exec sleep 600' & sleep 600";
    run(&["--timeout", "1", escape], 1)?;
    let stat = format!(
        "/proc/{}/stat",
        fs::read_to_string(folder.join("pid"))?.trim()
    );
    let is_gone = fs::read_to_string(stat).map_or(true, |stat| stat.contains(") Z "));
    ensure!(is_gone, "a process outlived the timeout");
    ensure!(
        fs::read_dir(folder.join("tmp"))?.count() == 0,
        "copies were left"
    );
    Ok("a slowdown is found, and a timeout leaves no process and no file".into())
}
