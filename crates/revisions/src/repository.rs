//! Finding commits in the user's repository, which is only ever read.

use std::path::Path;

use benchforge_exec::{Cancel, Command};

use crate::Error;
use crate::git::Git;

/// Where the default branch is looked for. A clone made by CI often has no `origin/HEAD`.
const DEFAULT_BRANCHES: [&str; 5] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
];

/// A git repository with a working tree.
#[derive(Clone, Debug)]
pub struct Repository {
    pub(crate) git: Git,
}

/// One commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    /// Its full hash.
    pub hash: String,
    /// The first line of its message.
    pub subject: String,
    /// Its parents' hashes. A merge has several.
    pub parents: Vec<String>,
}

impl Commit {
    /// Enough of its hash to name it.
    pub fn short(&self) -> &str {
        self.hash.get(..10).unwrap_or(&self.hash)
    }
}

impl Repository {
    /// The repository whose working tree contains `folder`. `cancel` stops all later work on it.
    pub fn containing(folder: &Path, cancel: &Cancel) -> Result<Self, Error> {
        let root = Git::new(folder, cancel).path(&["--show-toplevel"])?;
        Ok(Self {
            git: Git::new(&root, cancel),
        })
    }

    /// The top folder of its working tree.
    pub fn root(&self) -> &Path {
        &self.git.folder
    }

    pub(crate) fn cancel(&self) -> &Cancel {
        &self.git.cancel
    }

    /// The commit that git knows by this name, such as `main`, `v1.2` or `HEAD~3`.
    ///
    /// As in `git checkout`, `main...` is the last commit that `HEAD` shares with `main`.
    pub fn commit(&self, name: &str) -> Result<Commit, Error> {
        if let Some(branch) = name.strip_suffix("...") {
            let words = ["merge-base", &self.commit(branch)?.hash, "HEAD"];
            let Some(base) = self.git.ask(&words)? else {
                let unrelated = Error::Unrelated(branch.into(), "HEAD".into());
                return Err(self.unless_shallow("the commits before HEAD", unrelated)?);
            };
            return self.commit(&base);
        }
        let unknown = || Error::UnknownRevision(name.into());
        let is_plain = !name.starts_with('-');
        let hash = match self.git.commit(name)? {
            // CI fetches branches without making local ones.
            None if is_plain => self.git.commit(&format!("refs/remotes/origin/{name}"))?,
            hash => hash,
        };
        match hash {
            Some(hash) => self.list(&["-1", &hash])?.pop().ok_or_else(unknown),
            None => Err(self.unless_shallow(&format!("`{name}`"), unknown())?),
        }
    }

    /// The default branch's name, and the last commit that `HEAD` shares with it.
    pub fn merge_base(&self) -> Result<(String, Commit), Error> {
        for branch in DEFAULT_BRANCHES {
            let name = ["rev-parse", "-q", "--verify", "--abbrev-ref", branch];
            let Some(name) = self.git.ask(&name)? else {
                continue;
            };
            let base = self.commit(&format!("{name}..."))?;
            // A shallow clone of one branch may take that for the default one.
            if base == self.commit("HEAD")? && self.is_shallow()? && self.is_clean()? {
                break;
            }
            return Ok((name, base));
        }
        Err(self.unless_shallow("the base of this branch", Error::NoDefaultBranch)?)
    }

    /// The first parents that lead to `new`, oldest first, from the last one that `old` contains.
    ///
    /// That is `old` itself, unless it lies on another branch.
    pub fn first_parents(&self, old: &str, new: &str) -> Result<Vec<Commit>, Error> {
        let range = format!("{}..{}", self.commit(old)?.hash, self.commit(new)?.hash);
        let mut commits = self.list(&["--first-parent", "--reverse", &range])?;
        let oldest = commits.first().ok_or_else(|| Error::NotNewer {
            old: old.into(),
            new: new.into(),
        })?;
        let Some(start) = oldest.parents.first() else {
            let unrelated = Error::Unrelated(old.into(), new.into());
            let what = format!("the commits between `{old}` and `{new}`");
            return Err(self.unless_shallow(&what, unrelated)?);
        };
        commits.insert(0, self.commit(start)?);
        Ok(commits)
    }

    /// Whether no tracked file differs from `HEAD`.
    pub fn is_clean(&self) -> Result<bool, Error> {
        let changes = ["status", "--porcelain", "--untracked-files=no"];
        Ok(self.git.bytes(&changes)?.is_empty())
    }

    fn list(&self, which: &[&str]) -> Result<Vec<Commit>, Error> {
        let words = [&["rev-list", "--format=%P%x00%s"], which, &["--"]].concat();
        let text = self.git.text(&words)?;
        let lines: Vec<_> = text.split('\n').collect();
        let commit = |lines: &[&str]| {
            let (parents, subject) = lines.get(1)?.split_once('\0')?;
            Some(Commit {
                hash: lines[0].strip_prefix("commit ")?.into(),
                subject: subject.into(),
                parents: parents.split_whitespace().map(Into::into).collect(),
            })
        };
        Ok(lines.chunks(2).filter_map(commit).collect())
    }

    fn is_shallow(&self) -> Result<bool, Error> {
        Ok(self.git.text(&["rev-parse", "--is-shallow-repository"])? == "true")
    }

    /// The error for a clone that may only have left `what` out, and else `otherwise`.
    fn unless_shallow(&self, what: &str, otherwise: Error) -> Result<Error, Error> {
        if !self.is_shallow()? {
            return Ok(otherwise);
        }
        let remotes = self.git.text(&["remote"])?;
        let remote = (remotes.lines().find(|&name| name == "origin"))
            .or(remotes.lines().next())
            .unwrap_or("origin");
        let branches = format!("+refs/heads/*:refs/remotes/{remote}/*");
        let fetch = ["git", "fetch", "--unshallow", "--tags", remote, &branches];
        Ok(Error::NotFetched {
            what: format!("{what}, as it is shallow"),
            fetch: Command::new(fetch).to_string(),
        })
    }
}
