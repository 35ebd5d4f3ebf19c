//! How a revision is built.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use benchforge_exec::{Cancel, Command, Runner, Status};
use xxhash_rust::xxh3::xxh3_128;

use crate::Error;
use crate::git::LOCATING_VARIABLES;

/// Variables that name a compiler, whose file counts as well.
const COMPILER_VARIABLES: [&str; 6] = ["CC", "CXX", "FC", "CUDACXX", "HIPCXX", "RUSTC"];
const COMPILERS: [&str; 8] = [
    "cc", "c++", "gcc", "g++", "clang", "clang++", "hipcc", "nvcc",
];
/// How the names begin of other variables that build tools read. So do all that end in `FLAGS`.
const BUILD_VARIABLES: [&str; 5] = [
    "CARGO_BUILD_",
    "CARGO_PROFILE_",
    "CMAKE_",
    "PKG_CONFIG_",
    "RUSTUP_TOOLCHAIN",
];
const TAIL_LINES: usize = 20;
const TAIL_BYTES: u64 = 8 << 10;

/// A build command, and what else decides its products.
///
/// A build tool keeps the compiler and the flags that it first saw. So a checkout is built again
/// only under the same recipe, or two sides could differ in more than their sources.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub(crate) command: Option<String>,
    identity: String,
}

impl Recipe {
    /// The recipe of a shell command that will run with this environment. Scripts need no command.
    pub fn new(
        command: Option<&str>,
        environment: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Self {
        let text = command.unwrap_or_default();
        let mut facts = vec![text.to_owned()];
        let mut compilers: Vec<_> = COMPILERS.map(String::from).into();
        for (name, value) in environment.into_iter().filter(|_| command.is_some()) {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            let names_compiler = COMPILER_VARIABLES.contains(&&*name);
            if names_compiler {
                compilers.extend(value.split_whitespace().map(String::from));
            }
            if names_compiler || is_read(&name, text) {
                facts.push(format!("{name}={value}"));
            }
        }
        if command.is_some() {
            facts.extend(compilers.iter().filter_map(|name| installed(name)));
            facts.extend(rust_version());
        }
        facts.sort();
        Self {
            command: command.map(Into::into),
            identity: format!("{:032x}", xxh3_128(facts.join("\0").as_bytes())),
        }
    }

    /// A digest that is equal for equal recipes.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// Runs the command in `folder`, with its output in `log`.
    pub(crate) fn build(
        &self,
        name: &str,
        folder: &Path,
        log: &Path,
        cancel: &Cancel,
    ) -> Result<(), Error> {
        let Some(script) = &self.command else {
            return Ok(());
        };
        // A failure in any line, or before `| tee`, must not leave an older program to be measured.
        let shell: &[_] = match which::which("bash") {
            Ok(_) => &["bash", "-e", "-o", "pipefail", "-c"],
            Err(_) => &["/bin/sh", "-e", "-c"],
        };
        let mut command = Command::new(["/bin/sh", "-c", r#"exec "$@" >"$0" 2>&1"#]);
        command.arg(log);
        command.argv.extend(shell.iter().map(Into::into));
        command.arg(script);
        command.env = LOCATING_VARIABLES.map(|name| (name.into(), None)).into();
        command.folder = Some(folder.to_owned());
        match Runner::with_cancel(cancel.clone()).run(&command)?.status {
            status if status.is_success() => Ok(()),
            Status::Cancelled => Err(Error::Cancelled),
            status => Err(Error::Build {
                name: name.into(),
                status,
                log: log.to_owned(),
                tail: tail(log).map_err(Error::io(log))?,
            }),
        }
    }
}

/// Whether a build reads this variable, as far as one can tell.
fn is_read(name: &str, command: &str) -> bool {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut used = command.split('$').skip(1);
    let is_used = used.any(|rest| {
        let mut words = rest.trim_start_matches('{').split(|it| !is_letter(it));
        words.next() == Some(name)
    });
    (is_used && name != "PWD")
        || (name.ends_with("FLAGS") && !name.ends_with("MAKEFLAGS"))
        || BUILD_VARIABLES.iter().any(|start| name.starts_with(start))
}

/// What tells one release of a program on the `PATH` from the next.
fn installed(name: &str) -> Option<String> {
    let path = which::which(name).ok()?.canonicalize().ok()?;
    let file = path.metadata().ok()?;
    let path = path.as_os_str().as_bytes().escape_ascii();
    Some(format!(
        "{name} {path} {} {:?}",
        file.len(),
        file.modified().ok()?
    ))
}

/// `rustc` is mostly rustup's, a file that stays the same through all releases.
fn rust_version() -> Option<String> {
    let mut command = Command::new(["rustc", "--version"]);
    command.set_env("RUSTUP_AUTO_INSTALL", "0");
    Some(Runner::new().run(&command).ok()?.stdout.text().into())
}

fn tail(log: &Path) -> io::Result<String> {
    let mut file = File::open(log)?;
    file.seek(SeekFrom::Start(
        file.metadata()?.len().saturating_sub(TAIL_BYTES),
    ))?;
    let mut end = Vec::new();
    file.read_to_end(&mut end)?;
    let text = String::from_utf8_lossy(&end);
    let lines: Vec<_> = text.lines().map(|line| format!("  {line}")).collect();
    Ok(lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n"))
}
