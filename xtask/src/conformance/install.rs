//! The ways in which strangers get benchforge: three of installing it, and its crates.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::Suite;
use crate::workspace::{self, BINARIES, cargo, root, stdout, tool};
use crate::{demo, dist};

const LEAVES: [&str; 6] = [
    "amdhsa",
    "commands",
    "discovery",
    "exec",
    "timing-args",
    "ukernel",
];

pub fn check(suite: &Suite) {
    suite.check("cargo xtask dist", |_| archive());
    suite.check("cargo install --path", |_| {
        install(&[
            "--path",
            ".",
            "--locked",
            "--target-dir",
            &workspace::target()?.to_string_lossy(),
        ])
    });
    // From nothing and with the newest dependencies, as a stranger would. In our target folder,
    // cargo would take the checkout's crates for built.
    suite.check("cargo install --git", |_| {
        install(&[
            "--git",
            &format!("file://{}", root().display()),
            "benchforge",
        ])
    });
    suite.check("cargo package", |_| package());
    suite.check("each leaf crate alone", |_| leaves_alone());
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
            .arg(dist::build()?)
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

fn install(source: &[&str]) -> Result<String> {
    let prefix = tempfile::tempdir()?;
    let mut install = cargo();
    install
        .args(["install", "--quiet"])
        .args(source)
        .env_remove("CARGO_TARGET_DIR");
    stdout(install.arg("--root").arg(prefix.path()), 0)?;
    use_binaries(&prefix.path().join("bin"))
}

fn package() -> Result<String> {
    // Cargo keeps what it unpacked under a version, so an earlier run's crates would be verified.
    let target = tempfile::tempdir()?;
    let mut package = cargo();
    stdout(
        package
            .args([
                "package",
                "--quiet",
                "--workspace",
                "--allow-dirty",
                "--target-dir",
            ])
            .arg(target.path()),
        0,
    )?;
    let files = fs::read_dir(target.path().join("package"))?.flatten();
    let crates = files.filter(|file| {
        file.path()
            .extension()
            .is_some_and(|ending| ending == "crate")
    });
    Ok(format!(
        "{} crates build from their packages",
        crates.count()
    ))
}

fn leaves_alone() -> Result<String> {
    for leaf in LEAVES {
        let project = tempfile::tempdir()?;
        let name = format!("benchforge-{leaf}");
        fs::create_dir(project.path().join("src"))?;
        fs::write(
            project.path().join("src/lib.rs"),
            format!("pub use {};", name.replace('-', "_")),
        )?;
        fs::copy(root().join("Cargo.lock"), project.path().join("Cargo.lock"))?;
        for defaults in [true, false] {
            let manifest = format!(
                "[package]\nname = \"outsider\"\nedition = \"2024\"\n\n\
                 [dependencies]\n{name} = {{ path = {:?}, default-features = {defaults} }}\n",
                root().join("crates").join(leaf)
            );
            fs::write(project.path().join("Cargo.toml"), manifest)?;
            let run = |arguments: &[&str]| {
                stdout(
                    cargo()
                        .args(arguments)
                        .current_dir(&project)
                        .env("CARGO_TARGET_DIR", workspace::target()?),
                    0,
                )
            };
            run(&["check", "--quiet"])?;
            let tree = run(&["tree", "--prefix", "none"])?;
            let mut others = tree
                .lines()
                .filter_map(|line| line.split(' ').next())
                .filter(|&other| other != name);
            let unwanted =
                others.find(|other| other.starts_with("benchforge") || other.starts_with("clap"));
            ensure!(unwanted.is_none(), "{name} brings in {unwanted:?}");
        }
    }
    Ok(format!(
        "{} build with and without their default features",
        LEAVES.len()
    ))
}
