//! A real Slurm of two nodes, each with two fake GPUs, that listens on loopback only.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::workspace::{NSS_WRAPPER, installed, path_with, run, stdout, tool};

const PATIENCE: Duration = Duration::from_secs(180);
const NODES: [&str; 2] = ["n1", "n2"];

pub struct Cluster {
    daemons: Vec<Child>,
    folder: TempDir,
    /// The `usr` folder of Debian's packages, which are unpacked and not installed.
    programs: PathBuf,
    search_path: OsString,
}

impl Cluster {
    pub fn start() -> Result<Self> {
        let programs = installed("servers/usr")?;
        // The loader only warns of a missing library, and Slurm would then bind beyond loopback.
        ensure!(
            Path::new(NSS_WRAPPER).exists(),
            "{NSS_WRAPPER} is missing; run .ci/install"
        );
        let folder = tempfile::tempdir()?;
        // munged insists that everyone can reach its socket.
        fs::set_permissions(&folder, Permissions::from_mode(0o755))?;
        let mut cluster = Self {
            daemons: Vec::new(),
            folder,
            search_path: path_with([&programs.join("bin")])?,
            programs,
        };
        let ports = cluster.configure()?;

        let key = cluster.path("munge.key");
        run(cluster
            .program("sbin/mungekey")?
            .arg("--create")
            .arg("--keyfile")
            .arg(&key))?;
        let files = [
            ("--socket", "munge.sock"),
            ("--key-file", "munge.key"),
            ("--pid-file", "munged.pid"),
            ("--seed-file", "munged.seed"),
        ];
        let files = files.map(|(flag, name)| format!("{flag}={}", cluster.path(name).display()));
        cluster.daemon(
            cluster
                .program("sbin/munged")?
                .arg("--foreground")
                .args(files),
        )?;
        wait_until("munged listens", || Ok(cluster.path("munge.sock").exists()))?;
        cluster.daemon(cluster.program("sbin/slurmctld")?.args(["-D", "-c"]))?;
        for node in NODES {
            let mut slurmd = cluster.program("sbin/slurmd")?;
            slurmd.args(["-D", "-N", node, "-d"]);
            cluster.daemon(slurmd.arg(cluster.programs.join("sbin/slurmstepd")))?;
        }
        wait_until("both nodes are idle", || {
            let idle = cluster
                .client("sinfo")?
                .args(["-h", "-t", "idle", "-o", "%D"])
                .output()?;
            Ok(idle.stdout.trim_ascii() == b"2")
        })
        .with_context(|| fs::read_to_string(cluster.path("daemons.log")).unwrap_or_default())?;

        let sockets = stdout(tool("ss")?.arg("-Hltn"), 0)?;
        for port in ports {
            let mut ours = sockets
                .split_whitespace()
                .filter(|at| at.ends_with(&format!(":{port}")));
            ensure!(
                ours.all(|at| at.starts_with("127.")),
                "port {port} is open beyond loopback"
            );
        }
        Ok(cluster)
    }

    /// Writes the configuration, and returns the ports that it uses.
    fn configure(&self) -> Result<Vec<u16>> {
        let listeners = (0..=NODES.len()).map(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
        let listeners = listeners.collect::<Result<Vec<_>, _>>()?;
        let ports = listeners
            .iter()
            .map(|listener| Ok(listener.local_addr()?.port()));
        let ports = ports.collect::<Result<Vec<_>>>()?;
        let user = stdout(tool("id")?.arg("-un"), 0)?;
        let (user, folder, controller) = (user.trim(), self.folder.path().display(), ports[0]);
        let plugins = self.libraries();
        let mut settings = format!(
            "ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.sock,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
PluginDir={plugins:?}
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
GresTypes=gpu
"
        );
        for (node, port) in NODES.iter().zip(&ports[1..]) {
            fs::create_dir(self.path(node))?;
            settings += &format!(
                "NodeName={node} NodeHostname=localhost NodeAddr=127.0.0.1 Port={port} \
                 CPUs=4 Gres=gpu:2\n"
            );
        }
        settings += "PartitionName=gpu Nodes=ALL Default=YES State=UP\n";
        fs::write(self.path("slurm.conf"), settings)?;
        fs::write(
            self.path("gres.conf"),
            format!("Name=gpu File={folder}/gpu[0-1]\n"),
        )?;
        // No job gets a cgroup, but the plugin for version 2 would ask systemd for one at its start.
        fs::write(self.path("cgroup.conf"), "CgroupPlugin=cgroup/v1\n")?;
        fs::create_dir(self.path("state"))?;
        // Slurm names a GPU to a job only if its file is a device.
        symlink("/dev/null", self.path("gpu0"))?;
        symlink("/dev/zero", self.path("gpu1"))?;
        Ok(ports)
    }

    fn daemon(&mut self, command: &mut Command) -> Result<()> {
        let log = File::options()
            .append(true)
            .create(true)
            .open(self.path("daemons.log"))?;
        // Slurm binds to the address of the host's name, which need not be loopback.
        let daemon = command
            .env("LD_PRELOAD", NSS_WRAPPER)
            .env("NSS_WRAPPER_HOSTNAME", "localhost")
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn()?;
        self.daemons.push(daemon);
        Ok(())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Makes a command, and Slurm's clients under it, talk to this cluster.
    pub fn aim<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("SLURM_CONF", self.path("slurm.conf"))
            .env("PATH", &self.search_path)
            .env("LD_LIBRARY_PATH", self.libraries())
    }

    fn libraries(&self) -> PathBuf {
        self.programs.join("lib/x86_64-linux-gnu/slurm-wlm")
    }

    /// The folder of Slurm's clients.
    pub fn clients(&self) -> PathBuf {
        self.programs.join("bin")
    }

    /// One of Slurm's clients, talking to this cluster.
    pub fn client(&self, name: &str) -> Result<Command> {
        self.program(&format!("bin/{name}"))
    }

    fn program(&self, relative: &str) -> Result<Command> {
        let mut command = tool(self.programs.join(relative))?;
        self.aim(&mut command);
        Ok(command)
    }

    pub fn wait_until_idle(&self) -> Result<()> {
        wait_until("the queue is empty", || {
            Ok(stdout(self.client("squeue")?.arg("-h"), 0)?.is_empty())
        })
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // The tasks of a failed check would outlive the daemons.
        if let Ok(mut scancel) = self.client("scancel")
            && scancel.arg("--partition=gpu").output().is_ok()
        {
            let _ = self.wait_until_idle();
        }
        for daemon in self.daemons.iter_mut().rev() {
            let _ = Command::new("kill").arg(daemon.id().to_string()).status();
            let _ = daemon.wait();
        }
    }
}

pub fn wait_until(what: &str, mut is_so: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !is_so()? {
        ensure!(start.elapsed() < PATIENCE, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}
