//! Bringing a folder to hold a source, touching only the files that differ.

use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use benchforge_exec::Cancel;

use crate::git::Git;
use crate::{Error, Source};

/// Writes `source` into `folder`, and leaves the files that builds have made there.
///
/// The user's repository does the writing, so that its filters and its settings apply. The index
/// is the checkout's own.
pub(crate) fn check_out(source: &Source, folder: &Path, cancel: &Cancel) -> Result<(), Error> {
    let own = folder.join(".git");
    fs::create_dir_all(&own).map_err(Error::io(&own))?;
    let mut git = Git::new(folder, cancel)
        .with("GIT_DIR", &source.git_dir)
        .with("GIT_WORK_TREE", folder);
    describe(source, &git, &own)?;
    git = git.with("GIT_INDEX_FILE", own.join("index"));
    if let Some(objects) = &source.objects {
        git = git.with("GIT_OBJECT_DIRECTORY", objects);
    }
    git.bytes(&["read-tree", "--reset", "-u", &source.tree])?;
    for (path, submodule) in &source.submodules {
        check_out(submodule, &folder.join(path), cancel)?;
    }
    Ok(())
}

/// Makes `own` a repository that borrows the user's objects, as builds ask git for their version.
fn describe(source: &Source, theirs: &Git, own: &Path) -> Result<(), Error> {
    let config = match source.commit.len() {
        40 => "[core]\nrepositoryformatversion = 0\n",
        _ => "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n",
    };
    let objects = theirs.path(&["--git-path", "objects"])?;
    let objects = source.objects.as_ref().unwrap_or(&objects);
    let tags = [
        "for-each-ref",
        "--format=%(objectname) %(refname)",
        "refs/tags",
    ];
    let tags = theirs.bytes(&tags)?;
    let shallow = theirs.path(&["--git-path", "shallow"])?;
    let write = || {
        fs::create_dir_all(own.join("refs"))?;
        fs::create_dir_all(own.join("objects/info"))?;
        fs::write(own.join("config"), config)?;
        fs::write(own.join("HEAD"), format!("{}\n", source.commit))?;
        fs::write(own.join("packed-refs"), tags)?;
        let alternates = own.join("objects/info/alternates");
        fs::write(alternates, objects.as_os_str().as_bytes())?;
        match shallow.exists() {
            true => fs::copy(&shallow, own.join("shallow")).map(drop),
            false => unless_absent(fs::remove_file(own.join("shallow"))),
        }
    };
    write().map_err(Error::io(own))
}

/// Removes a folder with all that it holds, if it exists.
pub(crate) fn remove(folder: &Path) -> Result<(), Error> {
    unless_absent(fs::remove_dir_all(folder)).map_err(Error::io(folder))
}

fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
