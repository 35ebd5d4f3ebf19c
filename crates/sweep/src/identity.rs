//! What identifies a run: its machine, its programs and its cases.

use std::fs;
use std::path::{Path, PathBuf};

use benchforge_results::{Header, Machine, Program, Results, Secrets, UsedFile, Variant};
use xxhash_rust::xxh3::Xxh3;

use crate::watch::{Watch, hex};
use crate::{Error, Harness, Options};

/// A variant that `command` starts. Its program is the first word, looked up on `PATH` if it has
/// no slash. That is read, for its digest, only when a sweep begins.
pub fn variant(name: impl Into<String>, command: Vec<String>) -> Result<Variant, Error> {
    variant_in(None, name, command)
}

/// As [`variant`], for one whose jobs run in a folder of its own.
pub fn variant_in(
    folder: Option<PathBuf>,
    name: impl Into<String>,
    command: Vec<String>,
) -> Result<Variant, Error> {
    let first = command.first().map_or("", String::as_str);
    let given = match &folder {
        Some(folder) if first.contains('/') => folder.join(first),
        _ => PathBuf::from(first),
    };
    let found = which::which(&given).map_err(|_| Error::Program {
        cause: if given.exists() && first.contains('/') {
            "it is not an executable file"
        } else {
            "it was not found"
        }
        .into(),
        path: given.clone(),
    })?;
    // The name of our working folder need not be text.
    let path = (found.to_str().map(Path::new)).unwrap_or(&given);
    let program = Program {
        path: path.display().to_string(),
        digest: String::new(),
    };
    Ok(Variant {
        name: name.into(),
        command,
        programs: vec![program],
        folder,
        revision: None,
    })
}

/// The files that a stored run rests on. Version 1 listed some of them as further programs.
pub(crate) fn files_used(results: &Results) -> Vec<UsedFile> {
    let mut used = results.used.clone();
    let variants = results.header.iter().flat_map(|header| &header.variants);
    for (variant, Variant { programs, .. }) in variants.enumerate() {
        used.extend(programs.iter().skip(1).map(|program| UsedFile {
            variant,
            path: program.path.clone(),
            digest: Some(program.digest.clone()),
            named: true,
        }));
    }
    used
}

pub(crate) fn has_run_here(results: &Results) -> bool {
    let host = rustix::system::uname().nodename().to_string_lossy().into();
    let host = Some(host);
    results.machines.iter().any(|machine| machine.host == host)
}

/// The run's header, and a watch on its programs if anything is kept or compared.
pub(crate) fn header<'a>(
    harness: &dyn Harness,
    options: &Options,
    case_names: impl Iterator<Item = &'a String>,
) -> Result<(Header, Option<Watch>), Error> {
    let mut variants = harness.variants().to_vec();
    let is_watched = options.folder.is_some() || variants.len() > 1;
    let watch = is_watched.then(|| Watch::new(&mut variants)).transpose()?;
    let mut invocation = options.invocation.clone();
    for variant in &mut variants {
        let secrets = Secrets::of(&variant.command);
        let words = variant.command.iter_mut().chain(&mut invocation);
        for word in words.chain([&mut variant.name]) {
            *word = secrets.redact(word).into_owned();
        }
    }
    let mut digest = Xxh3::new();
    let mut include = |bytes: &[u8]| {
        digest.update(&(bytes.len() as u64).to_le_bytes());
        digest.update(bytes);
    };
    // Without a journal there is nothing to resume, and no need to look at the machine.
    let is_kept = options.folder.is_some();
    if is_kept {
        case_names.for_each(|name| include(name.as_bytes()));
        harness.define(&mut include);
        (options.cores.iter()).for_each(|&core| include(&(core as u64).to_le_bytes()));
    }
    let far = options
        .remote
        .as_ref()
        .map(|it| it.machine(options.cancel.as_ref()));
    let far = far.transpose()?;
    let header = Header {
        far_machine: far.as_ref().map(|far| far.identity.clone()),
        machine: match far {
            Some(far) => Machine {
                host: Some(far.host),
                system: Some(far.system),
                cpu: far.cpu,
                cpus: far.cpus,
                gpu: None,
            },
            None if is_kept => machine(),
            None => Machine::default(),
        },
        invocation,
        cases: harness.case_count(),
        cases_digest: hex(&digest),
        seed: options.seed,
        warm_up: options.warm_up,
        rounds: options.rounds.clone(),
        exceptions: options.exceptions.clone(),
        shard: options.shard,
        ..Header::new(harness.name(), variants)
    };
    Ok((header, watch))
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
