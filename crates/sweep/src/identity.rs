//! What identifies a run: its machine, its programs and its cases.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use benchforge_results::{Header, Machine, Program, Variant};
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, Harness, Options};

/// An argument with one of these endings is taken for a program that the first word interprets.
const SCRIPT_ENDINGS: [&str; 11] = [
    "bash", "jar", "jl", "js", "lua", "mjs", "pl", "py", "R", "rb", "sh",
];

/// A variant that `command` starts. Its programs are the first word, looked up on `PATH` if it has
/// no slash, and the arguments that are scripts or executable files. They are read, for their
/// digests, only when a journal is opened.
pub fn variant(name: impl Into<String>, command: Vec<String>) -> Result<Variant, Error> {
    let first = Path::new(command.first().map_or("", String::as_str));
    let path = which::which(first).map_err(|_| Error::Program {
        path: first.to_owned(),
        cause: if first.exists() && first.components().count() > 1 {
            "it is not an executable file"
        } else {
            "it was not found"
        }
        .into(),
    })?;
    let unread = |path: &Path| Program {
        path: path.display().to_string(),
        digest: String::new(),
    };
    let mut programs = vec![unread(&path)];
    for pair in command.windows(2) {
        let path = Path::new(&pair[1]);
        let is_script = path
            .extension()
            .is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|known| ending == *known));
        let is_executable = pair[1].contains('/') && which::which(path).is_ok();
        // A compiler's output changes with every run.
        let is_output = matches!(pair[0].as_str(), "-o" | "--out" | "--output" | ">");
        if (is_script || is_executable) && !is_output && path.is_file() {
            programs.push(unread(path));
        }
    }
    Ok(Variant {
        name: name.into(),
        command,
        programs,
        folder: None,
    })
}

/// A file whose change must prevent a resume.
pub fn program(path: &Path) -> Result<Program, Error> {
    let mut digest = Xxh3::new();
    File::open(path)
        .and_then(|file| {
            io::copy(
                &mut io::BufReader::with_capacity(1 << 16, file),
                &mut digest,
            )
        })
        .map_err(|cause| Error::Program {
            path: path.to_owned(),
            cause: cause.to_string(),
        })?;
    Ok(Program {
        path: path.display().to_string(),
        digest: hex(&digest),
    })
}

pub(crate) fn header<'a>(
    harness: &dyn Harness,
    options: &Options,
    case_names: impl Iterator<Item = &'a String>,
) -> Result<Header, Error> {
    let mut digest = Xxh3::new();
    let mut include = |bytes: &[u8]| {
        digest.update(&(bytes.len() as u64).to_le_bytes());
        digest.update(bytes);
    };
    // Without a journal there is nothing to resume, and no need to look at the machine.
    let is_kept = options.folder.is_some();
    let mut variants = harness.variants().to_vec();
    if is_kept {
        let programs = variants.iter_mut().flat_map(|it| &mut it.programs);
        for unread in programs.filter(|it| it.digest.is_empty()) {
            *unread = program(unread.path.as_ref())?;
        }
        case_names.for_each(|name| include(name.as_bytes()));
        harness.define(&mut include);
    }
    Ok(Header {
        machine: if is_kept {
            machine()
        } else {
            Machine::default()
        },
        invocation: options.invocation.clone(),
        cases: harness.case_count(),
        cases_digest: hex(&digest),
        seed: options.seed,
        warm_up: options.warm_up,
        rounds: options.rounds.clone(),
        exceptions: options.exceptions.clone(),
        shard: options.shard,
        ..Header::new(harness.name(), variants)
    })
}

fn hex(digest: &Xxh3) -> String {
    format!("xxh3:{:032x}", digest.digest128())
}

fn machine() -> Machine {
    let system = rustix::system::uname();
    let [host, name, release, architecture] = [
        system.nodename(),
        system.sysname(),
        system.release(),
        system.machine(),
    ]
    .map(|text| text.to_string_lossy());
    let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let fields = || {
        cpuinfo
            .lines()
            .filter_map(|line| line.split_once(':'))
            .map(|(key, value)| (key.trim(), value.trim()))
    };
    Machine {
        host: Some(host.into()),
        system: Some(format!("{name} {release} {architecture}")),
        cpu: fields()
            .find(|(key, _)| *key == "model name")
            .map(|(_, model)| model.into()),
        cpus: Some(fields().filter(|(key, _)| *key == "processor").count())
            .filter(|&count| count > 0),
        gpu: None,
    }
}
