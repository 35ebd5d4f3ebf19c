//! Commits, checkouts and builds, on real repositories.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use benchforge_revisions::{Built, Cache, Cancel, Error, Recipe, Repository, Source};
use tempfile::TempDir;

/// A folder with the repository `repo`, whose branch `main` has one commit, and a cache.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        let site = Self(TempDir::new().unwrap());
        site.shell("..", "git init -q -b main repo");
        site.run("echo 1 > a; echo 1 > b; save first");
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    fn shell(&self, folder: impl AsRef<Path>, script: &str) -> String {
        let git = "git() { command git -c user.name=t -c user.email=t@example.com \
                   -c protocol.file.allow=always -c commit.gpgsign=false \"$@\"; }";
        let save = "save() { git add -A; git commit -q -m \"$1\"; }";
        fs::create_dir_all(self.path("repo")).unwrap();
        let output = Command::new("sh")
            .args(["-ec", &format!("{git}; {save}; {script}")])
            .current_dir(self.path("repo").join(folder))
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    #[track_caller]
    fn run(&self, script: &str) -> String {
        self.shell(".", script)
    }

    fn repository(&self, name: &str) -> Repository {
        Repository::containing(&self.path(name), &Cancel::new().unwrap()).unwrap()
    }

    fn source(&self, revision: &str) -> Source {
        let repository = self.repository("repo");
        Source::of_commit(&repository, &repository.commit(revision).unwrap()).unwrap()
    }

    fn cache_with(&self, build: &str, variables: &[(&str, &str)]) -> Cache {
        let variables = variables.iter().map(|&(name, it)| (name.into(), it.into()));
        let recipe = Recipe::new(Some(build), variables);
        let repository = self.repository("repo");
        Cache::open(&self.path("cache"), &repository, &recipe, &|_| {}).unwrap()
    }

    /// Builds a revision and the working tree.
    fn both(&self, base: &str, build: &str) -> (Built, Built, Source) {
        let (mut cache, base) = (self.cache_with(build, &[]), self.source(base));
        let old = cache.build("it", &base, &[], &|_| {}).unwrap();
        let tree = cache.working_tree(&old).unwrap();
        (
            old,
            cache.build("it", &tree, &[&base], &|_| {}).unwrap(),
            tree,
        )
    }

    /// Every file of the repository, `.git` included, with its content.
    fn state(&self) -> String {
        self.run("find . -type f -exec cksum {} + | sort")
    }
}

#[test]
fn the_working_tree_is_built_elsewhere_as_it_is() {
    let site = Site::new();
    site.run("echo ignored > .gitignore; echo 1 > c; echo 1 > d; save second");
    site.run("git update-index --assume-unchanged c; git update-index --skip-worktree d");
    site.run("echo 2 > a; git add a; echo 3 > a; rm b; echo 4 > c; echo 5 > d; echo 6 > 'new é'");
    site.run("echo 7 > ignored; echo stale > product");
    let before = site.state();
    let (old, new, tree) = site.both("HEAD", "test ! -e product; touch product");
    assert_eq!(site.shell(&old.folder, "cat *"), "1\n1\n1\n1");
    assert_eq!(site.shell(&new.folder, "cat *"), "3\n4\n5\n6");
    assert_eq!(old.folder.as_os_str().len(), new.folder.as_os_str().len());
    assert!(tree.is_dirty());
    assert_eq!(site.state(), before);
}

#[test]
fn a_checkout_is_kept_and_only_changed_files_are_touched() {
    let site = Site::new();
    let build = "for file in a b; do if [ ! $file.o -nt $file ]; then echo $file >> made; fi; done; \
                 sleep 0.05; touch a.o b.o; echo end >> made";
    let (old, new, tree) = site.both("HEAD", build);
    assert!(old.folder != new.folder && !tree.is_dirty());
    site.run("echo 2 > b");
    assert_eq!(site.both("HEAD", build).0, old);
    assert_eq!(site.shell(&old.folder, "echo $(cat made)"), "a b end");
    assert_eq!(site.shell(&new.folder, "echo $(cat made)"), "a b end b end");
}

#[test]
fn other_compiler_flags_get_a_fresh_checkout_and_the_cache_stays_bounded() {
    let site = Site::new();
    let source = site.source("HEAD");
    let build = |name, value: &str| {
        let mut cache = site.cache_with("echo ${LEVEL} >> made", &[(name, value)]);
        let built = cache.build("it", &source, &[], &|_| {}).unwrap();
        assert_eq!(site.shell(&built.folder, "wc -l < made"), "1");
        built
    };
    assert_eq!(build("JOB_ID", "1"), build("JOB_ID", "2"));
    assert_ne!(build("LEVEL", "1"), build("LEVEL", "2"));
    for level in 0..Cache::CHECKOUTS {
        build("CXXFLAGS", &level.to_string());
    }
    let checkouts = site.shell("../cache", "ls -d */tree | wc -l");
    assert_eq!(checkouts, Cache::CHECKOUTS.to_string());
}

#[test]
fn a_build_fails_with_any_of_its_parts_and_shows_its_end() {
    let site = Site::new();
    for build in ["seq 100; false\ntrue", "(seq 100; false) | cat"] {
        let result = (site.cache_with(build, &[])).build("it", &site.source("HEAD"), &[], &|_| {});
        let Err(Error::Build { log, tail, .. }) = result else {
            panic!("{result:?}");
        };
        assert!(tail.starts_with("  81\n") && tail.ends_with("  100"));
        assert_eq!(fs::read_to_string(log).unwrap().lines().count(), 100);
    }
}

#[test]
fn a_build_can_ask_git_for_its_version() {
    let site = Site::new();
    site.run("git tag -a -m one v1; echo 2 > a");
    let (old, new, _) = site.both("HEAD", "git describe --dirty > version");
    assert_eq!(site.shell(old.folder, "cat version"), "v1");
    assert_eq!(site.shell(new.folder, "cat version"), "v1-dirty");
}

#[test]
fn submodules_follow_each_revision_and_the_working_tree() {
    let site = Site::new();
    site.shell("..", "git init -q inner; cd inner; echo i1 > f; save i1");
    site.shell(
        "..",
        "git init -q lib; cd lib; echo l1 > f; git submodule -q add ../inner in; save l1",
    );
    site.run("git submodule -q add ../lib third/lib; git submodule -q update --init --recursive; save add");
    site.run("cd third/lib; echo l2 > f; save l2; cd ../..; save bump; echo i2 > third/lib/in/f");
    let before = site.state();
    let show = |built: &Built| {
        site.shell(
            &built.folder,
            "echo $(find . -name f | sort | xargs -r cat)",
        )
    };
    let (old, new, tree) = site.both("HEAD^", "true");
    assert_eq!([show(&old), show(&new)], ["l1 i1", "l2 i2"]);
    assert!(tree.is_dirty());
    assert_eq!(site.state(), before);

    site.run("git rm -qf third/lib; save remove");
    let (old, new, _) = site.both("HEAD^", "true");
    assert_eq!([show(&old), show(&new)], ["l2 i1", ""]);
}

#[test]
fn a_shallow_clone_is_told_what_to_fetch() {
    let site = Site::new();
    let base = site.run("git rev-parse HEAD");
    site.run("git checkout -q -b topic; echo 2 > a; save second; git checkout -q main");
    site.shell(
        "..",
        "git clone -q --depth 1 -b topic file://$PWD/repo clone",
    );
    let clone = site.repository("clone");
    assert!(matches!(
        clone.commit("HEAD^"),
        Err(Error::NotFetched { .. })
    ));
    let Err(Error::NotFetched { fetch, .. }) = clone.merge_base() else {
        panic!("the base is not missed");
    };
    site.shell("../clone", &fetch);
    assert_eq!(clone.merge_base().unwrap().1.hash, base);
    assert_eq!(clone.commit("main").unwrap().hash, base);

    site.run("git checkout -q topic");
    site.shell("..", "git clone -q --depth 1 file://$PWD/repo lone");
    let result = site.repository("lone").merge_base();
    assert!(matches!(result, Err(Error::NotFetched { .. })));
}

#[test]
fn the_history_follows_first_parents() {
    let site = Site::new();
    site.run("git checkout -q -b side; echo 2 > a; save side; git checkout -q main; echo 2 > b");
    site.run("save second; git merge -q -m merge side; git commit -q --allow-empty --allow-empty-message -m ''");
    let repository = site.repository("repo");
    let subjects = |old| {
        let commits = repository.first_parents(old, "HEAD").unwrap();
        commits.into_iter().map(|it| it.subject).collect::<Vec<_>>()
    };
    assert_eq!(subjects("HEAD~2"), ["second", "merge", ""]);
    assert_eq!(subjects("side"), ["first", "second", "merge", ""]);
    let swapped = repository.first_parents("HEAD", "side");
    assert!(matches!(swapped, Err(Error::NotNewer { .. })));
    assert!(matches!(
        repository.commit("--all"),
        Err(Error::UnknownRevision(_))
    ));
}

#[test]
fn a_change_that_the_build_tool_would_overlook_starts_it_afresh() {
    let site = Site::new();
    site.run(r#"echo 'CFLAGS = -O2' > Makefile; echo 1 > k.h; printf 'OPTION(FAST\n "a (b)" ON)\n' > CMakeLists.txt; save tools"#);
    let is_fresh_after = |tool: &str, change: &str| {
        let build = format!("echo {tool} >> made");
        let builds = || site.shell(site.both("HEAD", &build).1.folder, "wc -l < made");
        builds();
        site.run(change);
        builds() == "1"
    };
    assert!(is_fresh_after(
        "make",
        "echo 'CFLAGS = -MMD -O0' > Makefile"
    ));
    assert!(!is_fresh_after("make", "echo 2 > k.h"));
    site.run("git checkout -q Makefile");
    assert!(is_fresh_after("make", "echo 3 > k.h"));
    assert!(!is_fresh_after(
        "cmake",
        "echo 4 > k.h; echo 'set(SOURCES a.c)' >> CMakeLists.txt"
    ));
    assert!(is_fresh_after(
        "cmake",
        "sed -i 's/ ON/ OFF/' CMakeLists.txt"
    ));
    assert!(is_fresh_after(
        "cmake",
        "echo 'set(TILE 4 CACHE STRING x)' >> CMakeLists.txt"
    ));
}
