//! The files of a commit or of a working tree, with those of its submodules.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use benchforge_exec::Command;

use crate::git::{self, Git};
use crate::{Commit, Error, Repository};

/// What a checkout is to hold.
#[derive(Clone, Debug)]
pub struct Source {
    /// The folder of the repository that has the objects, such as `.git`.
    pub(crate) git_dir: PathBuf,
    pub(crate) commit: String,
    /// The commit's tree, or a snapshot of the working tree.
    pub(crate) tree: String,
    /// The folder of a snapshot's own objects. A commit has none.
    pub(crate) objects: Option<PathBuf>,
    is_dirty: bool,
    /// Those that the user has cloned. Others stay empty, as in the user's working tree.
    pub(crate) submodules: Vec<(PathBuf, Source)>,
}

impl Source {
    /// The files of a commit.
    pub fn of_commit(repository: &Repository, commit: &Commit) -> Result<Self, Error> {
        Self::committed(&repository.git, &commit.hash)
    }

    /// The hash of the commit, or of `HEAD` for a working tree.
    pub fn commit(&self) -> &str {
        &self.commit
    }

    /// Whether the files differ from that commit's.
    pub fn is_dirty(&self) -> bool {
        self.is_dirty
    }

    /// A text that is equal for equal sources.
    pub(crate) fn identity(&self) -> String {
        let submodules = self.submodules.iter().map(|(_, it)| it.identity());
        let submodules = submodules.collect::<Vec<_>>().join(",");
        format!("{}:{}({submodules})", self.commit, self.tree)
    }

    /// The folders of all submodules, nested ones too.
    pub(crate) fn submodule_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for (path, source) in &self.submodules {
            folders.push(path.clone());
            folders.extend(source.submodule_folders().iter().map(|it| path.join(it)));
        }
        folders
    }

    fn committed(git: &Git, commit: &str) -> Result<Self, Error> {
        let mut submodules = Vec::new();
        for (path, wanted) in links(git, commit)? {
            let Some(clone) = clone_of(git, commit, &path)? else {
                continue;
            };
            if clone.commit(&wanted)?.is_none() {
                let folder = clone.folder.to_string_lossy();
                let fetch = ["git", "-C", &folder, "fetch", "origin", &wanted];
                return Err(Error::NotFetched {
                    what: format!("a commit of the submodule {}", path.display()),
                    fetch: Command::new(fetch).to_string(),
                });
            }
            submodules.push((path, Self::committed(&clone, &wanted)?));
        }
        Ok(Self {
            git_dir: git.path(&["--absolute-git-dir"])?,
            commit: commit.into(),
            tree: git.text(&["rev-parse", &format!("{commit}^{{tree}}")])?,
            objects: None,
            is_dirty: false,
            submodules,
        })
    }

    /// Records a working tree in `scratch`: its tracked files, and the others that git does not
    /// ignore, unless a build has made the same in the checkout `built`.
    pub(crate) fn snapshot(git: &Git, scratch: &Path, built: &Path) -> Result<Self, Error> {
        let (objects, index) = (scratch.join("objects"), scratch.join("index"));
        fs::create_dir_all(objects.join("info")).map_err(Error::io(&objects))?;
        let alternates = objects.join("info/alternates");
        let theirs = git.path(&["--git-path", "objects"])?;
        fs::write(&alternates, theirs.as_os_str().as_bytes()).map_err(Error::io(&alternates))?;
        copy_index(&git.path(&["--git-path", "index"])?, &index)?;
        let ours = (git.clone())
            .with("GIT_INDEX_FILE", &index)
            .with("GIT_OBJECT_DIRECTORY", &objects);

        let hidden = hidden_files(&ours)?;
        for flag in ["--no-assume-unchanged", "--no-skip-worktree"] {
            ours.feed(&["update-index", flag, "-z", "--stdin"], hidden.clone())?;
        }
        ours.bytes(&["add", "--update"])?;
        let add = [
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "-z",
            "--stdin",
        ];
        ours.feed(&add, [hidden, new_files(&ours, built)?].concat())?;
        let tree = ours.text(&["write-tree"])?;

        let mut submodules = Vec::new();
        for (number, (path, _)) in links(&ours, &tree)?.into_iter().enumerate() {
            if let Some(clone) = populated(git, &path) {
                let scratch = scratch.join(number.to_string());
                let source = Self::snapshot(&clone, &scratch, &built.join(&path))?;
                submodules.push((path, source));
            }
        }
        Ok(Self {
            git_dir: git.path(&["--absolute-git-dir"])?,
            commit: git.text(&["rev-parse", "HEAD"])?,
            is_dirty: tree != git.text(&["rev-parse", "HEAD^{tree}"])?
                || submodules.iter().any(|(_, source)| source.is_dirty),
            tree,
            objects: Some(objects),
            submodules,
        })
    }
}

/// The path and commit of each submodule in a tree.
fn links(git: &Git, tree: &str) -> Result<Vec<(PathBuf, String)>, Error> {
    let folders = git.bytes(&["ls-tree", "-r", "-d", "-z", "--full-tree", tree])?;
    let link = |entry: &[u8]| {
        let mut parts = (entry.strip_prefix(b"160000 commit ")?).splitn(2, |&byte| byte == b'\t');
        let commit = String::from_utf8_lossy(parts.next()?).into();
        Some((git::path(parts.next()?).to_owned(), commit))
    };
    Ok(git::entries(&folders).filter_map(link).collect())
}

fn populated(git: &Git, path: &Path) -> Option<Git> {
    let folder = git.folder.join(path);
    folder.join(".git").exists().then(|| git.elsewhere(&folder))
}

/// The user's clone of a commit's submodule. git keeps it by name, also once it is moved or removed.
fn clone_of(git: &Git, commit: &str, path: &Path) -> Result<Option<Git>, Error> {
    let file = format!("--blob={commit}:.gitmodules");
    let paths = git.ask(&["config", "-z", &file, "--get-regexp", r"\.path$"])?;
    let name = paths
        .iter()
        .flat_map(|it| it.split('\0'))
        .find_map(|entry| {
            let (name, value) = entry.strip_prefix("submodule.")?.split_once(".path\n")?;
            (Path::new(value) == path).then_some(name)
        });
    let modules = git.path(&["--git-path", "modules"])?;
    let kept = name.map(|name| modules.join(name));
    Ok(match kept.filter(|folder| folder.join("HEAD").is_file()) {
        // Its own working tree may be gone.
        Some(folder) => Some(
            (git.elsewhere(&folder))
                .with("GIT_DIR", &folder)
                .with("GIT_WORK_TREE", &folder),
        ),
        None => populated(git, path),
    })
}

/// git compares the index's own time with its files', to know which it must read again.
fn copy_index(from: &Path, to: &Path) -> Result<(), Error> {
    let copy = || {
        let (mut old, mut new) = (File::open(from)?, File::create(to)?);
        io::copy(&mut old, &mut new)?;
        new.set_modified(old.metadata()?.modified()?)
    };
    match copy() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other.map_err(Error::io(from)),
    }
}

/// The files whose changes git was told to overlook, each ended by a zero byte.
fn hidden_files(git: &Git) -> Result<Vec<u8>, Error> {
    let listed = git.bytes(&["ls-files", "-v", "-z"])?;
    let paths = git::entries(&listed).filter_map(|entry| match entry {
        [b'h' | b's' | b'S', b' ', path @ ..] => Some(path),
        _ => None,
    });
    Ok(zero_ended(
        paths.filter(|path| git.folder.join(git::path(path)).is_file()),
    ))
}

/// The untracked files that are sources. A copy of an old product would pass for up to date.
fn new_files(git: &Git, built: &Path) -> Result<Vec<u8>, Error> {
    let untracked = git.bytes(&["ls-files", "--others", "--exclude-standard", "-z"])?;
    let tracked_there = match built.join(".git").exists() && !untracked.is_empty() {
        true => git.elsewhere(built).bytes(&["ls-files", "-z"])?,
        false => Vec::new(),
    };
    let tracked_there: HashSet<_> = git::entries(&tracked_there).collect();
    let is_source = |path: &&[u8]| {
        let is_product =
            built.join(git::path(path)).symlink_metadata().is_ok() && !tracked_there.contains(path);
        // A path that ends in a slash is another repository.
        !is_product && !path.ends_with(b"/")
    };
    Ok(zero_ended(git::entries(&untracked).filter(is_source)))
}

fn zero_ended<'a>(paths: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    paths.flat_map(|path| [path, b"\0"].concat()).collect()
}
