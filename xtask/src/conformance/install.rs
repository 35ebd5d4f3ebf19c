//! The ways in which strangers get benchforge: four of installing it, and its crates.

mod crates;

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::Suite;
use crate::workspace::{self, BINARIES, cargo, root, stdout, tool};
use crate::{demo, dist};

pub fn check(suite: &Suite) {
    suite.check("cargo install --git", |_| from_git());
    suite.check("cargo package", |_| crates::packages());
    suite.check("each leaf crate alone", |_| crates::leaves_alone());
    // These three share one release build. They come last, as `.ci/run` may still be making it.
    suite.check("the archive of cargo xtask dist", |_| archive());
    suite.check("the wheel of cargo xtask dist", |_| wheel());
    suite.check("cargo install --path", |_| {
        install(&["--path", ".", "--locked"], &workspace::target()?)
    });
}

/// Has the binaries in `bin` do their jobs, away from the checkout.
fn use_binaries(bin: &Path) -> Result<String> {
    for binary in BINARIES {
        ensure!(bin.join(binary).is_file(), "{binary} is not among them");
    }
    let scratch = tempfile::tempdir()?;
    let examples = scratch.path().join("examples");
    demo::copy_examples(&examples)?;
    demo::take(demo::MIRRORS, bin, &examples, demo::Show::Failures)?;
    Ok("six binaries work outside the checkout".into())
}

fn archive() -> Result<String> {
    let prefix = tempfile::tempdir()?;
    workspace::run(
        tool("tar")?
            .arg("-xzf")
            .arg(dist::archive()?)
            .arg("--strip-components=1")
            .current_dir(&prefix),
    )?;
    for binary in BINARIES {
        let page = fs::read_to_string(prefix.path().join(format!("share/man/man1/{binary}.1")))?;
        ensure!(
            page.contains(".SH OPTIONS"),
            "the man page of {binary} has no options"
        );
        let completions =
            format!("source share/bash-completion/completions/{binary} && complete -p {binary}");
        stdout(
            tool("bash")?
                .args(["-c", &completions])
                .current_dir(&prefix),
            0,
        )?;
    }
    use_binaries(&prefix.path().join("bin"))
}

fn wheel() -> Result<String> {
    let environment = tempfile::tempdir()?;
    let bin = environment.path().join("bin");
    workspace::run(
        tool("python3")?
            .args(["-m", "venv"])
            .arg(environment.path()),
    )?;
    let mut pip = tool(bin.join("pip"))?;
    // Without a `PATH` it cannot use Rust, or anything else of this machine's.
    pip.args(["install", "--no-index"]).env("PATH", &bin);
    stdout(pip.arg(dist::wheel()?).current_dir(&environment), 0)?;

    let metadata = stdout(
        tool(bin.join("pip"))?.args(["show", "--verbose", "benchforge"]),
        0,
    )?;
    for stated in [env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_LICENSE")] {
        ensure!(metadata.contains(stated), "{stated} is not in {metadata}");
    }
    use_binaries(&bin)
}

/// With the newest dependencies, as a stranger gets them. The release profile has its own checks.
fn from_git() -> Result<String> {
    // In our own target folder, cargo would take the checkout's crates for those of the commit.
    let target = tempfile::tempdir()?;
    copy_built_dependencies(target.path())?;
    let url = format!("file://{}", root().display());
    install(&["--git", &url, "--debug", "benchforge"], target.path())
}

/// Starts a target folder with what our debug build has compiled of other people's crates.
fn copy_built_dependencies(target: &Path) -> Result<()> {
    for part in ["debug/.fingerprint", "debug/build", "debug/deps"] {
        fs::create_dir_all(target.join(part))?;
        let mut copy = tool("cp")?;
        copy.arg("-at").arg(target.join(part));
        copy.current_dir(workspace::target()?.join(part));
        for entry in fs::read_dir(workspace::target()?.join(part))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_program = entry.file_type()?.is_file() && !name.starts_with("lib");
            if !is_program && !name.contains("benchforge") {
                copy.arg(name);
            }
        }
        workspace::run(&mut copy)?;
    }
    Ok(())
}

fn install(source: &[&str], target: &Path) -> Result<String> {
    let prefix = tempfile::tempdir()?;
    let mut install = cargo();
    install.args(["install", "--quiet"]).args(source);
    install.arg("--target-dir").arg(target);
    stdout(install.arg("--root").arg(prefix.path()), 0)?;
    use_binaries(&prefix.path().join("bin"))
}
