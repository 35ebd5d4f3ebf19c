//! `benchforge check` and `benchforge bisect`, on real repositories whose benchmarks print their costs.

mod bisect;
mod check;
mod config;
#[path = "../support/mod.rs"]
mod support;

use std::process::{Child, Stdio};

use support::{PYTHON, Ran, Scratch, wait_until};

/// It notes each build and each run outside the checkout. `hold-build` makes a build wait.
const CONFIG: &str = r#"
build = """
echo "$(git log -1 --format=%s)$(git diff --quiet HEAD || echo +)" >> "$LOGS/builds"
while [ -e "$LOGS/hold-build" ]; do sleep 0.02; done
if [ -e broken ]; then echo "no such kernel"; exit 1; fi
cp cost product
"""
command = "sh bench.sh"
metric = 'cycles:lower=(\d+)'
"#;

/// It waits at the run whose number is in `hold-run`.
const BENCHMARK: &str = r#"
echo >> "$LOGS/runs"
while [ "$(cat "$LOGS/hold-run" 2>/dev/null)" = "$(wc -l < "$LOGS/runs")" ]; do sleep 0.02; done
cat product
"#;

const PRELUDE: &str = r#"
export LOGS=$PWD GIT_CONFIG_GLOBAL=/dev/null EMAIL=example@example.com
export GIT_AUTHOR_NAME=example GIT_COMMITTER_NAME=example
save() { git add -A && git commit -q --allow-empty -m "$1"; }
cd repo
"#;

impl Scratch {
    /// The repository `repo`, whose one commit `c0` costs 100 cycles.
    fn repository() -> Self {
        let scratch = Self::of(&[
            ("repo/benchforge.toml", CONFIG),
            ("repo/bench.sh", BENCHMARK),
            ("repo/cost", "100\n"),
        ]);
        scratch
            .run("git init -q -b main && save c0 && git tag c0")
            .exits(0);
        scratch
    }

    /// Adds the commits `c1` to `c{last}`, each after a script that has its number as `$n`.
    fn history(self, last: usize, script: &str) -> Self {
        let all = format!("for n in $(seq {last}); do {script}; save c$n; git tag c$n; done");
        self.run(&all).exits(0);
        self
    }

    /// Runs a line of shell in the repository.
    fn run(&self, line: &str) -> Ran {
        self.shell(&format!("{PRELUDE}{line}"))
    }

    /// Starts a command there, and waits until the file `log` has this many lines.
    fn start(&self, command: &str, log: &str, lines: usize) -> Child {
        let mut shell = self.program("sh");
        shell.args(["-c", &format!("{PRELUDE}exec {command}")]);
        let child = shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        wait_until(|| self.lines(log).len() >= lines);
        child.unwrap()
    }

    fn lines(&self, name: &str) -> Vec<String> {
        self.read(name).lines().map(Into::into).collect()
    }

    fn hash(&self, revision: &str) -> String {
        let ran = self.run(&format!("git rev-parse {revision}")).exits(0);
        ran.stdout.trim().into()
    }

    /// All that git keeps, and what it sees in the working tree.
    fn state(&self) -> String {
        let list = "find .git -type f -exec cksum {} + | sort; git ls-files -coz --exclude-standard | xargs -0 cksum";
        self.run(list).exits(0).stdout
    }

    /// Makes the benchmark a stand-in for Google Benchmark, whose cases and times are in `cost`.
    fn with_cases(self, cases: &str) -> Self {
        self.write("b.py", include_str!("../data/run/google_benchmark.py"));
        let script = format!(
            "echo \"$@\" >> \"$LOGS/runs\"\nexec {} -IS \"$LOGS/b.py\" 1.9 $(cat product) \"$@\"\n",
            *PYTHON
        );
        let config = CONFIG.replace(
            r"metric = 'cycles:lower=(\d+)'",
            "harness = 'google-benchmark'",
        );
        self.write("repo/bench.sh", script);
        self.write("repo/benchforge.toml", config);
        self.write("repo/cost", cases);
        self.run("git commit -qa --amend -m c0 && git tag -f c0")
            .exits(0);
        self
    }
}

fn stop(child: Child, signal: rustix::process::Signal) -> Ran {
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}
