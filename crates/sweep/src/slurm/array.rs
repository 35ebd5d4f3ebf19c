//! One job array, as `sbatch`, `squeue` and `scancel` see it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::time::Duration;

use benchforge_exec::{Command, Runner};

use super::error::Error;

/// Slurm's clients retry a busy controller by themselves; this only bounds a hang.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(300);

/// Defaults of the user's that would hide our tasks from `squeue` or `scancel`, keep `sbatch`
/// from returning, or mask GPUs of this machine on another.
const UNWANTED: &[&str] = &[
    "SBATCH_WAIT",
    "SQUEUE_ACCOUNT",
    "SQUEUE_FORMAT2",
    "SQUEUE_LICENSES",
    "SQUEUE_NAMES",
    "SQUEUE_PARTITION",
    "SQUEUE_QOS",
    "SQUEUE_USERS",
    "SCANCEL_ACCOUNT",
    "SCANCEL_BATCH",
    "SCANCEL_INTERACTIVE",
    "SCANCEL_NAME",
    "SCANCEL_PARTITION",
    "SCANCEL_QOS",
    "SCANCEL_STATE",
    "SCANCEL_USER",
    "SCANCEL_WCKEY",
    "CUDA_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "HIP_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
    "ZE_AFFINITY_MASK",
];

/// The reasons to wait that pass by themselves.
const ROUTINE: [&str; 5] = ["None", "Priority", "Resources", "BeginTime", "Cleaning"];

/// A job array that Slurm has accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    /// Its job id.
    pub id: u64,
    cluster: Option<String>,
}

/// The state of a task, under Slurm's name for it, such as `RUNNING`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct State(pub String);

impl State {
    /// Whether the task is over. One that is being requeued is not.
    pub fn has_ended(&self) -> bool {
        const ENDS: [&str; 9] = [
            "BOOT_FAIL",
            "CANCELLED",
            "COMPLETED",
            "DEADLINE",
            "FAILED",
            "NODE_FAIL",
            "OUT_OF_MEMORY",
            "PREEMPTED",
            "TIMEOUT",
        ];
        ENDS.contains(&self.0.as_str())
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.0 == "CANCELLED"
    }

    /// What a task came to that has left the queue. One that is cancelled before it starts goes
    /// without a trace, while the others stay for some minutes.
    pub(super) fn when_gone(self) -> Option<Self> {
        match &*self.0 {
            "PENDING" => Some(Self("CANCELLED".into())),
            _ => self.has_ended().then_some(self),
        }
    }
}

/// What `squeue` says of an array.
#[derive(Default)]
pub(super) struct Queue {
    /// The tasks that Slurm still knows, by index.
    pub tasks: BTreeMap<usize, State>,
    /// Why tasks wait, other than for their turn. Some, such as `PartitionTimeLimit`, never pass.
    pub obstacles: BTreeSet<String>,
}

impl Queue {
    pub(super) fn has_ended(&self) -> bool {
        self.tasks.values().all(State::has_ended)
    }
}

impl Array {
    /// Runs `sbatch` and returns the array, with any warning that `sbatch` gave.
    pub(super) fn submit(options: Vec<OsString>, script: &Path) -> Result<(Self, String), Error> {
        let mut command = Command::new(["sbatch", "--parsable"]);
        command.argv.extend(options);
        command.arg(script);
        let (stdout, stderr) = client(command)?;
        // A site's wrapper may print a banner first.
        match stdout.lines().rev().find_map(Self::parse) {
            Some(array) => Ok((array, stderr)),
            None => Err(Error::Client {
                program: "sbatch".into(),
                cause: format!("it gave no job id: {stdout}{stderr}"),
            }),
        }
    }

    /// Reads `ID` or `ID;CLUSTER`, which `sbatch --parsable` prints and `Display` writes.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let mut fields = line.trim().split(';');
        Some(Self {
            id: fields.next()?.parse().ok()?,
            cluster: fields.next().map(String::from),
        })
    }

    pub(super) fn queue(&self) -> Result<Queue, Error> {
        let mut queue = Queue::default();
        for line in self.list("%K %T %r")?.lines() {
            let mut fields = line.trim().splitn(3, ' ');
            // With several clusters, a line names the cluster.
            let (Some(Ok(index)), Some(state)) = (fields.next().map(str::parse), fields.next())
            else {
                continue;
            };
            let reason = fields.next().filter(|_| state == "PENDING");
            let obstacle = reason.filter(|reason| !ROUTINE.contains(reason));
            queue.obstacles.extend(obstacle.map(String::from));
            queue.tasks.insert(index, State(state.into()));
        }
        Ok(queue)
    }

    /// Whether a task is still to end. Ids are reused, so the job must also run our `script`.
    pub(super) fn is_running(&self, script: &Path) -> Result<bool, Error> {
        Ok(!self.queue()?.has_ended() && self.list("%o")?.contains(&*script.to_string_lossy()))
    }

    fn list(&self, format: &str) -> Result<String, Error> {
        let mut command = self.command("squeue");
        command.arg(format!("--jobs={}", self.id));
        command.arg(format!("--format={format}"));
        command
            .argv
            .extend(["--noheader", "--array", "--states=all"].map(OsString::from));
        match client(command) {
            Err(Error::Client { cause, .. }) if cause.contains("Invalid job id") => {
                Ok(String::new())
            }
            answer => Ok(answer?.0),
        }
    }

    pub(super) fn cancel(&self) -> Result<(), Error> {
        let mut command = self.command("scancel");
        command.arg(self.id.to_string());
        client(command).map(drop)
    }

    fn command(&self, program: &str) -> Command {
        let cluster = self
            .cluster
            .iter()
            .map(|cluster| format!("--clusters={cluster}"));
        Command::new([program.to_owned()].into_iter().chain(cluster))
    }
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.id)?;
        self.cluster
            .iter()
            .try_for_each(|cluster| write!(f, ";{cluster}"))
    }
}

/// Runs one of Slurm's clients where Ctrl-C cannot reach it, so that no job id is lost.
fn client(mut command: Command) -> Result<(String, String), Error> {
    command.timeout = Some(CLIENT_TIMEOUT);
    command
        .env
        .extend(UNWANTED.iter().map(|name| (name.into(), None)));
    tracing::debug!("{command}");
    let outcome = Runner::new().run(&command)?;
    let stderr = outcome.stderr.text().trim().to_owned();
    if outcome.status.is_success() {
        return Ok((outcome.stdout.text().into(), stderr));
    }
    Err(Error::Client {
        program: command.argv[0].to_string_lossy().into(),
        cause: if stderr.is_empty() {
            outcome.status.to_string()
        } else {
            stderr
        },
    })
}
