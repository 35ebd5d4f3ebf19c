//! `--slurm` on a real cluster, with tasks that are stopped midway.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

use super::cluster::{Cluster, wait_until};
use super::support::{lines, read_json};
use crate::conformance::Suite;
use crate::stand_in::{EXECUTE, SWEEP, Site};
use crate::workspace::{self, root, stdout};

const MATRICES: usize = 12;
/// Three tasks of a GPU each need both nodes. Slurm's clients meet an odd folder name too.
const ON_SLURM: &str = "case.json -o out --slurm 3 --sbatch=--gres=gpu:1";
const ODD_NAME: &str = "it's \"a\" $(x) 5%a ";

/// Holds the second shard at its third matrix for as long as the file `hold` exists.
const GATE: &str = r#"#!/bin/sh
case "$*" in *m008*) while [ -e hold ]; do : > held; sleep 0.1; done;; esac
echo "$SLURMD_NODENAME $ROCR_VISIBLE_DEVICES" >> places
exec real/rocsparse-bench "$@"
"#;

pub fn check(suite: &Suite) {
    // It starts for the first check that is run, so that any of them can be run alone.
    let started = LazyCell::new(Cluster::start);
    let cluster = || (*started).as_ref().map_err(|error| anyhow!("{error:#}"));
    suite.check("slurm starts", |_| {
        cluster().map(|_| "two nodes on loopback".into())
    });
    let stops: [(_, &[_]); 3] = [
        ("cancelled", &["scancel"]),
        ("killed", &["scancel", "--full", "--signal=KILL"]),
        ("requeued", &["scontrol", "requeue"]),
    ];
    for (how, client) in stops {
        suite.check(&format!("slurm task {how} midway"), |suite| {
            Run::new(suite, cluster()?, ODD_NAME)?.stop_a_task(client)
        });
    }
    suite.check("slurm task out of time", |suite| {
        Run::new(suite, cluster()?, ODD_NAME)?.time_out()
    });
    suite.check("slurm interrupted", |suite| {
        Run::new(suite, cluster()?, "back\\slash")?.interrupt()
    });
    suite.check("slurm without waiting", |suite| {
        Run::new(suite, cluster()?, ODD_NAME)?.no_wait()
    });
    suite.check("slurm from the other binaries", |suite| {
        other_binaries(suite, cluster()?)
    });
    suite.check("slurm tasks cancelled while they wait", |suite| {
        Run::new(suite, cluster()?, ODD_NAME)?.cancel_waiting()
    });
    suite.check("slurm as the manual has it", |suite| {
        manual(suite, cluster()?)
    });
}

/// A sweep that has been run locally, and is about to be run on the cluster.
struct Run<'a> {
    suite: &'a Suite<'a>,
    cluster: &'a Cluster,
    site: Site,
    local: (String, Value),
}

impl<'a> Run<'a> {
    fn new(suite: &'a Suite, cluster: &'a Cluster, name: &str) -> Result<Self> {
        let site = Site::named(name, &[SWEEP])?;
        site.add_matrices([0.0; MATRICES])?;
        fs::create_dir(site.path("real"))?;
        fs::rename(
            site.path("rocsparse-bench"),
            site.path("real/rocsparse-bench"),
        )?;
        site.set_program(GATE)?;
        let table = stdout(
            &mut site.command(suite.binaries.path(EXECUTE), "case.json --gpus 0,1"),
            0,
        )?;
        let local = (table, take_merged(&site)?);
        fs::write(site.path("places"), "")?;
        fs::write(site.path("hold"), "")?;
        Ok(Self {
            suite,
            cluster,
            site,
            local,
        })
    }

    fn command(&self, flags: &str) -> Command {
        let mut command = self.site.command(
            self.suite.binaries.path(EXECUTE),
            &format!("{ON_SLURM} {flags}"),
        );
        // A mask of the submitting machine would hide a task's one GPU.
        self.cluster
            .aim(&mut command)
            .env("STAND_IN_LOG", "log")
            .env("HIP_VISIBLE_DEVICES", "3");
        command
    }

    /// Starts the submitting process, and returns once the second task is all that is left.
    fn start(&self, flags: &str) -> Result<Child> {
        let [table, messages] = ["stdout", "stderr"].map(|name| File::create(self.site.path(name)));
        let mut child = self
            .command(flags)
            .stdout(table?)
            .stderr(messages?)
            .spawn()?;
        wait_until("only the held task runs", || {
            ensure!(
                child.try_wait()?.is_none(),
                "it ended early: {}",
                self.messages()
            );
            let queue = stdout(self.cluster.client("squeue")?.args(["-hr", "-o%K"]), 0)?;
            Ok(self.site.path("held").exists() && queue == "2\n" && !self.messages().is_empty())
        })?;
        Ok(child)
    }

    fn stop_a_task(&self, client: &[&str]) -> Result<String> {
        let child = self.start("")?;
        let task = format!("{}_2", lines(self.site.path("out/slurm/array")).concat());
        stdout(
            self.cluster
                .client(client[0])?
                .args(&client[1..])
                .arg(&task),
            0,
        )?;
        let state = || {
            stdout(
                self.cluster
                    .client("squeue")?
                    .args(["-h", "-tall", "-o%T", "-j", &task]),
                0,
            )
        };
        wait_until("the task is gone", || {
            Ok(!matches!(state()?.trim(), "RUNNING" | "COMPLETING"))
        })?;
        fs::remove_file(self.site.path("hold"))?;
        if state()?.trim() == "PENDING" {
            // Slurm holds a requeued task back for two minutes.
            stdout(
                self.cluster.client("scontrol")?.args([
                    "update",
                    &format!("JobId={task}"),
                    "StartTime=now",
                ]),
                0,
            )?;
        }
        self.finish(child)
    }

    /// Slurm's shortest limit is a minute, and it looks at limits twice a minute.
    fn time_out(&self) -> Result<String> {
        let child = self.start("--sbatch=--time=1")?;
        wait_until("the task is out of time", || {
            Ok(self.messages().contains("(TIMEOUT)"))
        })?;
        fs::remove_file(self.site.path("hold"))?;
        self.finish(child)
    }

    fn interrupt(&self) -> Result<String> {
        let mut child = self.start("")?;
        workspace::run(Command::new("kill").args(["-INT", &child.id().to_string()]))?;
        ensure!(
            child.wait()?.code() == Some(130),
            "no exit 130: {}",
            self.messages()
        );
        ensure!(
            stdout(self.cluster.client("squeue")?.arg("-h"), 0)?.is_empty(),
            "a task is left"
        );
        fs::remove_file(self.site.path("held"))?;
        let child = self.start("--resume")?;
        ensure!(
            self.messages().contains("of 1 task"),
            "finished shards were submitted again"
        );
        fs::remove_file(self.site.path("hold"))?;
        self.finish(child)
    }

    fn no_wait(&self) -> Result<String> {
        ensure!(
            stdout(&mut self.command("--no-wait"), 0)?.is_empty(),
            "--no-wait printed results"
        );
        let child = self.start("--resume")?;
        ensure!(
            self.messages().contains("still in the queue"),
            "{}",
            self.messages()
        );
        stdout(&mut self.command("--resume"), 1).context("a second watcher must be refused")?;
        fs::remove_file(self.site.path("hold"))?;
        self.finish(child)
    }

    fn cancel_waiting(&self) -> Result<String> {
        let mut command = self.command("--sbatch=--hold");
        let mut child = command
            .stderr(File::create(self.site.path("stderr"))?)
            .stdout(Stdio::null())
            .spawn()?;
        wait_until("the reason is given", || {
            Ok(self.messages().contains("holds tasks back: JobHeldUser"))
        })?;
        let array = lines(self.site.path("out/slurm/array")).concat();
        let tasks = [2, 3].map(|index| format!("{array}_{index}"));
        stdout(self.cluster.client("scancel")?.args(tasks), 0)?;
        stdout(
            self.cluster.client("scontrol")?.args(["release", &array]),
            0,
        )?;
        wait_until("the run ends", || Ok(child.try_wait()?.is_some()))?;
        let messages = self.messages();
        ensure!(
            child.wait()?.code() == Some(1)
                && messages.contains("task 3 ended early (CANCELLED); see"),
            "{messages}"
        );
        Ok("none is submitted again".into())
    }

    fn finish(&self, mut child: Child) -> Result<String> {
        wait_until("the run ends", || Ok(child.try_wait()?.is_some()))?;
        ensure!(
            child.wait()?.success(),
            "the run failed: {}",
            self.messages()
        );
        let ending = (
            fs::read_to_string(self.site.path("stdout"))?,
            take_merged(&self.site)?,
        );
        ensure!(
            ending == self.local,
            "the ending differs from a local run's: {ending:?}"
        );
        let samples = lines(self.site.path("log")).len();
        ensure!(
            samples == MATRICES,
            "{samples} samples ran for {MATRICES} matrices"
        );
        let log = lines(self.site.path("out/slurm/task-2.log"));
        ensure!(!log.is_empty(), "the task has no log");
        let places: HashSet<_> = lines(self.site.path("places")).into_iter().collect();
        let nodes: HashSet<_> = places.iter().map(|place| place.split(' ').next()).collect();
        Ok(format!(
            "ends as a local run; each matrix ran once, on {} GPUs of {} nodes",
            places.len(),
            nodes.len()
        ))
    }

    fn messages(&self) -> String {
        lines(self.site.path("stderr")).join("\n")
    }
}

fn take_merged(site: &Site) -> Result<Value> {
    let mut merged = read_json(site.path("a.json"))?;
    fs::remove_file(site.path("a.json"))?;
    merged["date"].take();
    Ok(merged)
}

fn other_binaries(suite: &Suite, cluster: &Cluster) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let examples = root().join("docs/examples");
    let runs: [(_, &[_], _); 3] = [
        (
            "boo-commands",
            &["run", "-", "--driver", "drivers/stand_in.py miopen 1"],
            "convfp16",
        ),
        (
            "mlir-mbr",
            &["--machine=m", "--revision=1", "--result-stdout", "mbr"],
            "benchmark_sorted",
        ),
        (
            "benchforge",
            &[
                "run",
                "--rounds=2",
                "--metric=n:lower=it's (.+)",
                "echo \"it's 731\"",
            ],
            "731",
        ),
    ];
    for (name, args, expected) in runs {
        let mut command = suite.binaries.command(name);
        command
            .args(args)
            .args(["--slurm=2", "--out"])
            .arg(scratch.path().join(name))
            .current_dir(&examples);
        command.stdin(File::open(examples.join("drivers/shapes.txt"))?);
        let printed = stdout(cluster.aim(&mut command), 0)?;
        ensure!(printed.contains(expected), "{name} printed {printed}");
    }
    Ok("boo-commands on stdin, mlir-mbr and benchforge run".into())
}

/// Runs the `sh` blocks of the page on clusters, one after another and as they are written.
fn manual(suite: &Suite, cluster: &Cluster) -> Result<String> {
    let site = Site::new(&[""; 0])?;
    let examples = root().join("docs/examples");
    site.add_matrices([0.0; 3])?;
    symlink(".", site.path("build"))?;
    fs::copy(
        examples.join("rocsparse/csrmv.json"),
        site.path("csrmv.json"),
    )?;
    fs::copy(examples.join("drivers/train.log"), site.path("train.log"))?;
    site.add_program(
        "MIOpenDriver",
        "#!/bin/sh\nexec \"$STAND_IN\" miopen 1 \"$@\"\n",
    )?;
    let path = workspace::path_with([suite.binaries.folder(), &site.path(""), &cluster.clients()])?;

    let page = fs::read_to_string(root().join("docs/clusters.md"))?;
    let blocks = page.split("```sh\n").skip(1);
    let mut count = 0;
    for line in blocks.flat_map(|block| block.lines().take_while(|&line| line != "```")) {
        let mut shell = site.command("sh", "-c");
        (cluster.aim(&mut shell))
            .arg(line)
            .env("PATH", &path)
            .env("STAND_IN", examples.join("drivers/stand_in.py"));
        let printed = stdout(&mut shell, 0)?;
        ensure!(
            printed.is_empty() == line.contains("--no-wait"),
            "`{line}` printed {printed:?}"
        );
        count += 1;
    }
    ensure!(count > 0, "the page has no commands");
    Ok(format!("{count} commands"))
}
