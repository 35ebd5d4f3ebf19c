//! Git repositories with made-up histories.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::workspace::{stdout, tool};

/// The files that one commit writes, by their paths.
pub type Files = Vec<(String, String)>;

/// Makes a repository whose branch `main` has these commits, and returns their hashes.
pub fn create(folder: &Path, commits: impl IntoIterator<Item = Files>) -> Result<Vec<String>> {
    let mut stream = String::new();
    for (number, files) in commits.into_iter().enumerate() {
        let data = |text: &str| format!("data {}\n{text}\n", text.len());
        let time = 1_700_000_000 + number;
        writeln!(stream, "commit refs/heads/main")?;
        writeln!(
            stream,
            "committer example <example@example.com> {time} +0000"
        )?;
        stream.push_str(&data(&format!("Change {number}")));
        for (path, text) in files {
            write!(stream, "M 100644 inline {path}\n{}", data(&text))?;
        }
    }
    fs::create_dir_all(folder)?;
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, stream)?;
    stdout(&mut git(folder, "init -q -b main")?, 0)?;
    stdout(
        git(folder, "fast-import --quiet")?.stdin(File::open(&file)?),
        0,
    )?;
    stdout(&mut git(folder, "reset -q --hard")?, 0)?;
    let hashes = stdout(&mut git(folder, "rev-list --reverse main")?, 0)?;
    Ok(hashes.lines().map(Into::into).collect())
}

/// git with these words, in `folder`.
pub fn git(folder: &Path, words: &str) -> Result<Command> {
    let mut git = tool("git")?;
    git.current_dir(folder).args(words.split(' '));
    Ok(git)
}
