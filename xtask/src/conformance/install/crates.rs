//! The crates as other Rust projects would get them.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::workspace::{self, cargo, root, stdout, tool};

const LEAVES: [&str; 6] = [
    "amdhsa",
    "commands",
    "discovery",
    "exec",
    "timing-args",
    "ukernel",
];

/// Runs cargo in another project, with our target folder and profile so that it reuses our dependencies.
fn cargo_in(project: &Path, arguments: &[&str]) -> Result<String> {
    let mut cargo = cargo();
    cargo
        .args(arguments)
        .current_dir(project)
        .env("CARGO_TARGET_DIR", workspace::target()?)
        .env("CARGO_PROFILE_DEV_DEBUG", "false");
    stdout(&mut cargo, 0)
}

/// Compiles each crate alone, from its package and those of its siblings.
///
/// Cargo's own verification does the same, but builds every dependency anew and generates code.
pub fn packages() -> Result<String> {
    let (packed, project) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let mut package = cargo();
    package
        .args("package --quiet --workspace --exclude xtask --allow-dirty --no-verify".split(' '));
    stdout(package.arg("--target-dir").arg(packed.path()), 0)?;

    let version = env!("CARGO_PKG_VERSION");
    let mut manifest = String::from(
        "[workspace]\nmembers = [\"benchforge*\"]\nresolver = \"3\"\n\n[patch.crates-io]\n",
    );
    let mut names = Vec::new();
    for file in fs::read_dir(packed.path().join("package"))? {
        let file = file?;
        let file_name = file.file_name().into_string().ok().context("an odd name")?;
        let Some(name) = file_name.strip_suffix(&format!("-{version}.crate")) else {
            continue;
        };
        // With the dates that are stored, cargo would take an earlier run's products for fresh.
        let mut unpack = tool("tar")?;
        unpack.args(["--touch", "-xzf"]).arg(file.path());
        workspace::run(unpack.current_dir(&project))?;
        writeln!(manifest, "{name} = {{ path = \"{name}-{version}\" }}")?;
        names.push(name.to_owned());
    }
    ensure!(names.len() > LEAVES.len(), "only {names:?} were packed");
    fs::write(project.path().join("Cargo.toml"), manifest)?;
    fs::copy(root().join("Cargo.lock"), project.path().join("Cargo.lock"))?;
    for name in &names {
        cargo_in(project.path(), &["check", "--quiet", "--package", name])?;
    }
    Ok(format!(
        "{} crates compile from their packages",
        names.len()
    ))
}

pub fn leaves_alone() -> Result<String> {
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
            cargo_in(project.path(), &["check", "--quiet"])?;
            let tree = cargo_in(project.path(), &["tree", "--prefix", "none"])?;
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
