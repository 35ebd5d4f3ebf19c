//! Where things are, and how tasks build and start programs.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub const BINARIES: [&str; 6] = [
    "amdhsa-kernels",
    "benchforge",
    "boo-commands",
    "generate-ukernel-benchmark",
    "mlir-mbr",
    "rocsparse-bench-execute",
];

/// A library that, when preloaded, gives a server made-up users or a made-up host name.
pub const NSS_WRAPPER: &str = "/usr/lib/x86_64-linux-gnu/libnss_wrapper.so";

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask lies in the workspace")
}

/// Cargo's target folder.
pub fn target() -> Result<PathBuf> {
    let xtask = std::env::current_exe()?;
    Ok(xtask
        .ancestors()
        .nth(2)
        .context("xtask runs from a target folder")?
        .to_owned())
}

/// Cargo, started in the root of the checkout.
pub fn cargo() -> Command {
    for_building(Command::new(
        std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()),
    ))
}

/// Starts a command that builds the workspace in the root of the checkout.
pub fn for_building(mut command: Command) -> Command {
    command.current_dir(root());
    // `cargo run` describes xtask in these. Build scripts that watch them would run again.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// The folder of the binaries.
pub struct Binaries(PathBuf);

impl Binaries {
    /// Builds all six, optimised or not.
    pub fn build(release: bool) -> Result<Self> {
        run(cargo()
            .args(["build", "--quiet", "--bins"])
            .args(release.then_some("--release")))?;
        Self::locate(release)
    }

    /// Where they are once they have been built.
    pub fn locate(release: bool) -> Result<Self> {
        let profile = if release { "release" } else { "debug" };
        Ok(Self(target()?.join(profile)))
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn command(&self, name: &str) -> Command {
        Command::new(self.path(name))
    }
}

/// Flags that say where outside material lies.
#[derive(Clone, clap::Args)]
pub struct Material {
    /// The folder with `corpus/` and `originals/`
    #[arg(long, value_name = "DIR", default_value_os_t = root().with_file_name("shared"))]
    shared: PathBuf,
    /// An upstream checkout, such as `tensile=../Tensile`; adds what needs it
    #[arg(long, value_name = "NAME=DIR", value_parser = name_and_folder)]
    upstream: Vec<(String, PathBuf)>,
    #[arg(skip)]
    hides_corpus: bool,
}

fn name_and_folder(text: &str) -> Result<(String, PathBuf)> {
    let (name, folder) = text.split_once('=').context("expected NAME=DIR")?;
    Ok((name.to_owned(), std::fs::canonicalize(folder)?))
}

impl Material {
    /// A file or folder of the reference material, which must exist.
    pub fn shared(&self, relative: &str) -> Result<PathBuf> {
        ensure!(
            !self.hides_corpus,
            "this check reads {relative}, so it must be declared with `check_corpus`"
        );
        let path = self.shared.join(relative);
        std::fs::canonicalize(&path).with_context(|| {
            format!(
                "{} is missing; give the folder of the corpus as --shared DIR, or run \
                 `cargo xtask conformance --without-corpus`",
                path.display()
            )
        })
    }

    /// The same, except that `shared` fails.
    pub fn without_corpus(&self) -> Self {
        Self {
            hides_corpus: true,
            ..self.clone()
        }
    }

    /// The upstream checkout of this name, if one was given.
    pub fn upstream(&self, name: &str) -> Option<&Path> {
        self.upstream
            .iter()
            .find(|(given, _)| given == name)
            .map(|(_, folder)| folder.as_path())
    }
}

/// A file or folder that `.ci/install` downloads, which must exist.
pub fn installed(relative: &str) -> Result<PathBuf> {
    let tools = match std::env::var_os("BENCHFORGE_TOOLS") {
        Some(folder) => PathBuf::from(folder),
        None => std::env::home_dir()
            .context("no home folder")?
            .join(".cache/benchforge-tools"),
    };
    let path = tools.join(relative);
    ensure!(
        path.exists(),
        "{} is missing; run .ci/install",
        path.display()
    );
    Ok(path)
}

/// A command for a program on the `PATH`, which must exist.
pub fn tool(name: impl AsRef<OsStr>) -> Result<Command> {
    let name = name.as_ref();
    let path = which::which(name)
        .with_context(|| format!("{} is missing; run .ci/install", name.display()))?;
    Ok(Command::new(path))
}

/// Our `PATH`, with these folders in front.
pub fn path_with<const N: usize>(first: [&Path; N]) -> Result<OsString> {
    let inherited = std::env::var_os("PATH").context("PATH is not set")?;
    let folders = first.map(Path::to_owned).into_iter();
    Ok(std::env::join_paths(
        folders.chain(std::env::split_paths(&inherited)),
    )?)
}

/// Runs a command that must succeed, letting it print.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// The stdout of a command that must end with exit code `code`.
pub fn stdout(command: &mut Command, code: i32) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot start {command:?}"))?;
    ensure!(
        output.status.code() == Some(code),
        "{command:?} ended with {}, not {code}:\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// The groups that `wanted` names, or all of them if it is empty.
pub fn select<'a, T>(groups: &'a [(&str, T)], wanted: &[String]) -> Result<Vec<&'a (&'a str, T)>> {
    let names: Vec<_> = groups.iter().map(|(name, _)| *name).collect();
    for name in wanted {
        ensure!(
            names.contains(&name.as_str()),
            "no group {name}; there are: {}",
            names.join(", ")
        );
    }
    Ok(groups
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|w| w == name))
        .collect())
}
