//! An archive of the binaries, their man pages and their completions.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::workspace::{self, BINARIES, Binaries, stdout, tool};

/// Builds the archive, whose one folder is laid out like `/usr/local`, and returns its path.
pub fn build() -> Result<PathBuf> {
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
        "LICENSE-APACHE",
        "LICENSE-MIT",
        "docs",
    ]);
    let manual = place("share/doc/benchforge/README.md")?.with_file_name("");
    workspace::run(copy.arg(manual).current_dir(workspace::root()))?;

    let folder = workspace::target()?.join("dist");
    fs::create_dir_all(&folder)?;
    let archive = folder.join(format!("{name}.tar.gz"));
    workspace::run(
        tool("tar")?
            .arg("-czf")
            .arg(&archive)
            .arg(&name)
            .current_dir(&stage),
    )?;
    Ok(archive)
}
