//! What users install without Rust: a wheel, and an archive with man pages and completions.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::workspace::{self, BINARIES, Binaries, stdout, tool};

pub fn run() -> Result<()> {
    println!("Building the binaries; the first time takes a few minutes.");
    println!("{}", archive()?.display());
    println!("{}", wheel()?.display());
    Ok(())
}

fn folder() -> Result<PathBuf> {
    let folder = workspace::target()?.join("dist");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Builds the wheel with `pip wheel .`, and returns its path.
pub fn wheel() -> Result<PathBuf> {
    let stage = tempfile::tempdir_in(folder()?)?;
    let mut pip = workspace::for_building(tool("python3")?);
    // The wheel's name then states the oldest glibc that runs it, and pip refuses it on an older one.
    pip.env("MATURIN_PEP517_ARGS", "--compatibility pypi");
    pip.args(["-m", "pip", "wheel", "--quiet", ".", "--wheel-dir"]);
    workspace::run(pip.arg(stage.path()))?;
    let built = fs::read_dir(&stage)?
        .next()
        .context("pip made no wheel")??;
    let wheel = folder()?.join(built.file_name());
    fs::rename(built.path(), &wheel)?;
    Ok(wheel)
}

/// Builds the archive, whose one folder is laid out like `/usr/local`, and returns its path.
pub fn archive() -> Result<PathBuf> {
    let binaries = Binaries::build(true)?;
    let name = format!("benchforge-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let stage = tempfile::tempdir()?;
    let place = |relative: &str| {
        let path = stage.path().join(&name).join(relative);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .map(|()| path)
    };
    for binary in BINARIES {
        fs::copy(binaries.path(binary), place(&format!("bin/{binary}"))?)?;
        for (kind, path) in [
            ("man", format!("share/man/man1/{binary}.1")),
            (
                "bash",
                format!("share/bash-completion/completions/{binary}"),
            ),
            ("zsh", format!("share/zsh/site-functions/_{binary}")),
            (
                "fish",
                format!("share/fish/vendor_completions.d/{binary}.fish"),
            ),
        ] {
            fs::write(
                place(&path)?,
                stdout(binaries.command(binary).args(["--generate", kind]), 0)?,
            )?;
        }
    }
    let mut copy = tool("cp")?;
    copy.args([
        "-R",
        "README.md",
        "CHANGELOG.md",
        "CONTRIBUTING.md",
        "LICENSE-APACHE",
        "LICENSE-MIT",
        "docs",
    ]);
    let manual = place("share/doc/benchforge/README.md")?.with_file_name("");
    workspace::run(copy.arg(manual).current_dir(workspace::root()))?;

    let archive = folder()?.join(format!("{name}.tar.gz"));
    workspace::run(
        tool("tar")?
            .arg("-czf")
            .arg(&archive)
            .arg(&name)
            .current_dir(&stage),
    )?;
    Ok(archive)
}
