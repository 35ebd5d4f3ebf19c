//! What a far shell does for us: it describes its machine, takes files and runs one job at a time.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use super::clock::Clock;
use super::link::{Link, call, quote};
use crate::{Command, Input, Outcome, Status};

/// How often a connection is asked for a sign of life while a job runs.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// The computer at the far end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FarMachine {
    /// Its host name, or the model and serial number of an Android device.
    pub host: String,
    /// Its operating system and architecture.
    pub system: String,
    /// Its processor's model.
    pub cpu: Option<String>,
    /// How many logical processors it has.
    pub cpus: Option<usize>,
    /// Its host name with a checksum of its machine ID, which tells it from a namesake.
    pub identity: String,
}

/// What a shell knows once it is connected.
#[derive(Debug)]
pub(super) struct Facts {
    pub machine: FarMachine,
    /// A far folder that lasts as long as the connection.
    pub folder: PathBuf,
    clock: Clock,
}

impl Facts {
    pub(super) fn ask(link: &mut Link) -> io::Result<Self> {
        // A shell that has ended may still have said why.
        let sent = link.greet().and_then(|()| link.tell(b"describe; say done"));
        let lines = link.hear_until_done()?;
        sent?;
        let facts: HashMap<_, _> = (lines.iter())
            .filter_map(|line| line.strip_prefix("fact ")?.split_once(' '))
            .map(|(name, value)| (name, value.trim()))
            .filter(|(_, value)| !value.is_empty())
            .collect();
        let fact = |name| facts.get(name).copied();
        let host = fact("device").or(fact("host")).unwrap_or("unnamed");
        let checksum = fact("identity").and_then(|it| it.split(' ').next());
        Ok(Self {
            machine: FarMachine {
                host: host.into(),
                system: fact("system").unwrap_or_default().into(),
                cpu: fact("cpu").and_then(|line| Some(line.split_once(':')?.1.trim().into())),
                cpus: fact("cpus").and_then(|count| count.parse().ok()),
                identity: checksum.map_or(host.into(), |sum| format!("{host} ({sum})")),
            },
            folder: fact("folder").ok_or_else(|| garbled("no folder"))?.into(),
            clock: Clock::choose(fact("shell"), fact("dates").unwrap_or_default()),
        })
    }
}

#[derive(Debug)]
pub(super) struct Shell {
    pub link: Link,
    pub facts: Facts,
}

impl Shell {
    pub(super) fn put(
        &mut self,
        content: impl Read,
        size: u64,
        is_executable: bool,
        far: &Path,
    ) -> io::Result<()> {
        let mode = if is_executable { "program" } else { "plain" };
        let folder = far.parent().unwrap_or(far);
        let receive = call("receive", &[&size.to_string(), &mode, &folder, &far]);
        self.link.tell(&[&receive, &b"; say done"[..]].concat())?;
        if io::copy(&mut content.take(size), &mut self.link)? < size {
            return Err(io::Error::other("a file shrank while it was being copied"));
        }
        // `head` may read ahead, so nothing more is sent until it has ended.
        self.link.hear_until_done().map(drop)
    }

    /// Whether a condition holds there. It finds the paths in `$1` and on.
    pub(super) fn holds(
        &mut self,
        condition: &str,
        paths: &[&dyn AsRef<OsStr>],
    ) -> io::Result<bool> {
        let test = format!("; {condition} && say yes");
        let line = [&call("set --", paths), test.as_bytes()].concat();
        Ok(!self.link.ask(&line)?.is_empty())
    }

    /// Takes a command and folders as the far machine sees them, and brings the files of its scratch
    /// folder to `scratch_here`. `None` if the far machine has no such program.
    pub(super) fn run(
        &mut self,
        command: &Command,
        library_folders: &[PathBuf],
        scratch_here: Option<&Path>,
    ) -> io::Result<Option<Outcome>> {
        if let Input::Bytes(bytes) = &command.stdin {
            let path = self.facts.folder.join("stdin");
            self.put(&bytes[..], bytes.len() as u64, false, &path)?;
        }
        let script = OsString::from_vec(self.script(command, library_folders));
        (self.link).tell(&call("start", &[&self.facts.clock.shell, &script]))?;
        let Some(mut outcome) = self.wait(command.timeout)? else {
            return Ok(None);
        };
        outcome.far_clock_limit = Some(self.facts.clock.shortest);
        self.fetch(command.scratch.as_deref(), scratch_here, &mut outcome)?;
        Ok(Some(outcome))
    }

    /// The job's own shell reads the clock just before and after it, and does all else outside.
    fn script(&self, command: &Command, library_folders: &[PathBuf]) -> Vec<u8> {
        let mut settings = Vec::new();
        for (name, value) in &command.env {
            settings.extend(match value {
                Some(value) => [b"export ", &*quote(name), b"=", &quote(value), b"; "].concat(),
                None => [b"unset ", &*quote(name), b"; "].concat(),
            });
        }
        for folder in library_folders.iter().rev() {
            let rest = br#""${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"; "#;
            settings.extend([b"export LD_LIBRARY_PATH=", &*quote(folder), rest].concat());
        }
        let folders = [&command.folder, &command.scratch].map(|it| it.as_deref().map(quote));
        let [folder, scratch] = folders.map(|it| it.unwrap_or_else(|| b".".into()));
        let words = Vec::from_iter(command.argv.iter().map(quote)).join(&b' ');
        let stdin: &[u8] = match command.stdin {
            Input::Bytes(_) => br#""$BENCHFORGE_CONNECTION/stdin""#,
            _ => b"/dev/null",
        };
        let pinning = pinning(&command.cores);
        let now = self.facts.clock.read.as_bytes();
        let lines: [&[&[u8]]; 11] = [
            &[b"nl='\n'; echo $$ >\"$BENCHFORGE_CONNECTION/group\""],
            &[br#"exec 3>&1 >"$BENCHFORGE_CONNECTION/stdout" 2>"$BENCHFORGE_CONNECTION/stderr" <"#, stdin],
            &[b"[ -d ", &scratch, b" ] && [ -d ", &folder, b" ] || mkdir -p ", &scratch, b" ", &folder],
            &[b"cd ", &folder, b" || exit; set -- ", &words],
            &[b"(", &settings, br#"command -v "$1") >/dev/null || { echo benchforge: missing >&3; exit; }"#],
            &[pinning.as_bytes()],
            &[b"echo benchforge: begun >&3"],
            &[now, b"; benchforge_start=$benchforge_now"],
            &[b"(", &settings, br#"exec "$@" 3>&-)"#],
            &[b"benchforge_code=$?; ", now],
            &[b"echo benchforge: timed $benchforge_code $benchforge_start $benchforge_now >&3"],
        ];
        lines.map(<[_]>::concat).join(&b'\n')
    }

    /// The timeout counts from the word that the job has begun, and the far clock has the last say.
    fn wait(&mut self, timeout: Option<Duration>) -> io::Result<Option<Outcome>> {
        let (mut begun, mut timed, mut is_missing) = (None::<Instant>, None, false);
        let mut stopped_at = None;
        let code = loop {
            let limit = timeout.filter(|_| timed.is_none() && stopped_at.is_none());
            let left = limit
                .zip(begun)
                .map(|(limit, at)| limit.saturating_sub(at.elapsed()));
            if !self
                .link
                .has_news(left.map_or(HEARTBEAT, |it| it.min(HEARTBEAT)))?
            {
                let is_late = left.is_some_and(|left| left <= HEARTBEAT);
                stopped_at = stopped_at.or(limit.filter(|_| is_late));
                (self.link).tell(if is_late { b"stop" } else { b"say alive" })?;
            }
            let line = self.link.hear()?;
            let code = |text: &str| text.parse::<i32>().map_err(|_| garbled(&line));
            match Vec::from_iter(line.split(' '))[..] {
                ["begun"] => begun = Some(Instant::now()),
                ["missing"] => is_missing = true,
                ["timed", status, start, end] => {
                    let time = self.facts.clock.between(start, end);
                    timed = Some((code(status)?, time.ok_or_else(|| garbled(&line))?));
                }
                ["ended", status] => break code(status)?,
                ["unpinned"] => return Err(io::Error::other("taskset refuses those cores there")),
                ["alive"] => {}
                _ => return Err(garbled(&line)),
            }
        };
        let (status, wall_time) = match (timed, stopped_at) {
            _ if is_missing => return Ok(None),
            (Some((code, time)), None) => (Status::Exited(code), time),
            (Some((0, time)), Some(limit)) if time < limit => (Status::Exited(0), time),
            (_, Some(limit)) => (Status::TimedOut(limit), limit),
            // The job has ended its own shell, as `kill 0` does.
            (None, None) if code > 128 => (Status::Signaled(code - 128), Duration::ZERO),
            (None, None) => return Err(io::Error::other("a job could not be prepared there")),
        };
        Ok(Some(Outcome {
            status,
            wall_time,
            ..Outcome::default()
        }))
    }

    /// Brings back the job's output, and the files of its scratch folder.
    fn fetch(
        &mut self,
        scratch: Option<&Path>,
        scratch_here: Option<&Path>,
        outcome: &mut Outcome,
    ) -> io::Result<()> {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.facts.folder.join(name));
        let mut line = call("send", &[&stdout, &stderr]);
        if let Some(scratch) = scratch {
            line.extend([call("; send", &[&scratch]), call("; rm -rf", &[&scratch])].concat());
        }
        self.link.tell(&[&line, &b"; say done"[..]].concat())?;
        loop {
            let line = self.link.hear()?;
            let file = line.strip_prefix("file ").and_then(|it| it.split_once(' '));
            let (size, path) = match (&*line, file) {
                ("done", _) => return Ok(()),
                ("alive", _) => continue,
                (_, Some((size, path))) if let Ok(size) = size.parse() => (size, Path::new(path)),
                _ => return Err(garbled(&line)),
            };
            let content = &mut self.link.by_ref().take(size);
            let count = if path == stdout {
                io::copy(content, &mut outcome.stdout)?
            } else if path == stderr {
                io::copy(content, &mut outcome.stderr)?
            } else {
                let inside = scratch.and_then(|folder| path.strip_prefix(folder).ok());
                let stays = |it: &&Path| !it.components().any(|it| it == Component::ParentDir);
                let (folder, inside) =
                    (scratch_here.zip(inside.filter(stays))).ok_or_else(|| garbled(&line))?;
                let here = folder.join(inside);
                fs::create_dir_all(here.parent().unwrap_or(folder))?;
                io::copy(content, &mut File::create(here)?)?
            };
            if count < size {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
    }
}

/// Pins a job's shell. Each core is tried alone first, as Linux would pass over a missing one.
fn pinning(cores: &[usize]) -> String {
    let mask = |cores: &[usize]| -> String {
        let digit = |place| {
            let bits = cores.iter().filter(|&core| core / 4 == place);
            format!("{:x}", bits.fold(0, |digit, core| digit | 1 << (core % 4)))
        };
        let places = cores.iter().max().map_or(0, |last| last / 4 + 1);
        (0..places).rev().map(digit).collect()
    };
    let masks = Vec::from_iter(cores.chunks(1).chain([cores]).map(mask)).join(" ");
    format!(
        "for benchforge_mask in {masks}; do taskset -p $benchforge_mask $$ >/dev/null || \
         {{ echo benchforge: unpinned >&3; exit; }}; done"
    )
}

fn garbled(line: &str) -> io::Error {
    io::Error::other(format!("its answer makes no sense: {line:.200}"))
}
