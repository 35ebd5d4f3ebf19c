//! A fixed number of checkouts, in which revisions are built and kept.
//!
//! A build's products name their own folder, so they can be neither copied nor moved. To build
//! incrementally, a checkout therefore goes from revision to revision. All have paths of one length.

use std::fs::{self, File, TryLockError};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use benchforge_exec::Cancel;
use benchforge_results::Revision;
use serde::{Deserialize, Serialize};

use crate::checkout::{check_out, remove};
use crate::{Error, Event, Recipe, Repository, Source, blind_spots};

const LOCK_POLL: Duration = Duration::from_millis(50);
const EARLIER_BUILDS: usize = 100;

/// The checkouts, which one process at a time may use. So nothing is built while it measures.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    repository: Repository,
    recipe: Recipe,
    slots: Vec<Slot>,
    _lock: File,
}

/// A revision that is ready to run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Built {
    /// What it is called in results and messages.
    pub name: String,
    /// Its commit.
    pub revision: Revision,
    /// The top folder of its checkout.
    pub folder: PathBuf,
    /// When its build ran.
    pub during: Range<SystemTime>,
    /// When the last builds before it ran in this checkout, whose products it may have kept.
    pub earlier: Vec<Range<SystemTime>>,
}

/// One checkout, with its record and its log beside it.
#[derive(Debug)]
struct Slot {
    folder: PathBuf,
    /// A checkout without one is empty, or was cut off in a state that no build can trust.
    record: Option<Record>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Record {
    /// The repository and the recipe.
    project: String,
    /// The identity of the source, once it is built.
    source: Option<String>,
    is_working_tree: bool,
    submodules: Vec<PathBuf>,
    built: Range<SystemTime>,
    earlier: Vec<Range<SystemTime>>,
    blind_spots: String,
    used: SystemTime,
}

impl Cache {
    /// The most checkouts that the cache holds, over all repositories.
    pub const CHECKOUTS: usize = 12;

    /// Takes the cache in `folder` for builds of one repository, and waits if another process has it.
    pub fn open(
        folder: &Path,
        repository: &Repository,
        recipe: &Recipe,
        observe: &dyn Fn(Event),
    ) -> Result<Self, Error> {
        let folder = (fs::create_dir_all(folder).and_then(|()| folder.canonicalize()))
            .map_err(Error::io(folder))?;
        let lock = lock(&folder, repository.cancel(), observe)?;
        // For a cache that lies in a working tree.
        fs::write(folder.join(".gitignore"), "*\n").map_err(Error::io(&folder))?;
        let slots = (0..Self::CHECKOUTS).map(|it| Slot::read(folder.join(format!("{it:02}"))));
        Ok(Self {
            slots: slots.collect(),
            folder,
            repository: repository.clone(),
            recipe: recipe.clone(),
            _lock: lock,
        })
    }

    /// The working tree as it is now, with the files that git neither tracks nor ignores.
    ///
    /// It leaves out those of them that the build of `base` made as well.
    pub fn working_tree(&self, base: &Built) -> Result<Source, Error> {
        let scratch = self.folder.join("snapshot");
        remove(&scratch)?;
        Source::snapshot(&self.repository.git, &scratch, &base.folder)
    }

    /// Builds `source`, unless it is built already.
    ///
    /// The checkouts of `needed` are spared; if there are too many, the earlier ones are.
    /// A working tree never gets the checkout of a commit that is needed, even with equal files.
    pub fn build(
        &mut self,
        name: &str,
        source: &Source,
        needed: &[&Source],
        observe: &dyn Fn(Event),
    ) -> Result<Built, Error> {
        let index = match self.holding(source) {
            Some(index) => index,
            None => {
                let index = self.choose(source, needed);
                self.fill(index, name, source, observe)?;
                index
            }
        };
        let slot = &mut self.slots[index];
        let mut record = slot.record.clone().expect("a built checkout has a record");
        record.used = SystemTime::now();
        let (during, earlier) = (record.built.clone(), record.earlier.clone());
        slot.write(record)?;
        Ok(Built {
            name: name.into(),
            revision: Revision {
                commit: source.commit().into(),
                dirty: source.is_dirty(),
            },
            folder: slot.checkout(),
            during,
            earlier,
        })
    }

    fn project(&self) -> String {
        let root = self.repository.root().display();
        format!("{} {root}", self.recipe.identity())
    }

    /// The records of this project's checkouts.
    fn ours(&self) -> impl Iterator<Item = (usize, &Record)> {
        let project = self.project();
        let records = self.slots.iter().enumerate();
        records
            .filter_map(|(index, slot)| Some((index, slot.record.as_ref()?)))
            .filter(move |(_, record)| record.project == project)
    }

    fn holding(&self, source: &Source) -> Option<usize> {
        let wanted = (Some(source.identity()), source.objects.is_some());
        self.ours()
            .find(|(_, it)| (&it.source, it.is_working_tree) == (&wanted.0, wanted.1))
            .map(|(index, _)| index)
    }

    /// The checkout that is likely to need the least building, and else the longest unused one.
    fn choose(&self, source: &Source, needed: &[&Source]) -> usize {
        let spared: Vec<_> = (needed.iter().filter_map(|it| self.holding(it)))
            .take(Self::CHECKOUTS - 1)
            .collect();
        let is_alike = |record: &Record| record.is_working_tree == source.objects.is_some();
        let nearest = self
            .ours()
            .filter(|(index, _)| !spared.contains(index))
            .max_by_key(|(_, record)| (is_alike(record), record.used));
        let oldest = || {
            (0..Self::CHECKOUTS)
                .filter(|index| !spared.contains(index))
                .min_by_key(|&index| self.slots[index].record.as_ref().map(|it| it.used))
        };
        (nearest.map(|(index, _)| index).or_else(oldest)).expect("one checkout is not spared")
    }

    fn fill(
        &mut self,
        index: usize,
        name: &str,
        source: &Source,
        observe: &dyn Fn(Event),
    ) -> Result<(), Error> {
        let (project, cancel) = (self.project(), self.repository.cancel());
        let slot = &mut self.slots[index];
        let (checkout, log) = (slot.checkout(), slot.folder.join("build.log"));
        let submodules = source.submodule_folders();
        let old = slot.forget()?.filter(|old| old.project == project);
        match &old {
            Some(old) => {
                let mut gone = old.submodules.iter().filter(|it| !submodules.contains(it));
                gone.try_for_each(|path| remove(&checkout.join(path)))?;
                wait_for_next_second(old.built.end, cancel);
            }
            None => remove(&slot.folder)?,
        }
        check_out(source, &checkout, cancel)?;
        let inner = submodules.iter().map(|path| checkout.join(path));
        let folders: Vec<_> = inner.chain([checkout.clone()]).collect();
        let command = self.recipe.command.as_deref().unwrap_or_default();
        let blind_spots = blind_spots::digest(command, &folders, cancel)?;
        if old.as_ref().is_some_and(|it| it.blind_spots != blind_spots) {
            remove(&checkout)?;
            check_out(source, &checkout, cancel)?;
        }
        let earlier = (old.into_iter()).flat_map(|old| [old.built].into_iter().chain(old.earlier));

        observe(Event::Building(name, &log));
        let start = SystemTime::now();
        let result = self.recipe.build(name, &checkout, &log, cancel);
        // A build tool that failed or was asked to stop has removed its half-written files.
        slot.write(Record {
            project,
            source: result.is_ok().then(|| source.identity()),
            is_working_tree: source.objects.is_some(),
            submodules,
            built: start..SystemTime::now(),
            earlier: earlier.take(EARLIER_BUILDS).collect(),
            blind_spots,
            used: SystemTime::now(),
        })?;
        result
    }
}

impl Slot {
    fn read(folder: PathBuf) -> Self {
        let mut slot = Self {
            folder,
            record: None,
        };
        let text = fs::read(slot.record_file()).ok();
        slot.record = (text.filter(|_| slot.checkout().join(".git/index").is_file()))
            .and_then(|text| serde_json::from_slice(&text).ok());
        slot
    }

    fn checkout(&self) -> PathBuf {
        self.folder.join("tree")
    }

    fn record_file(&self) -> PathBuf {
        self.folder.join("record.json")
    }

    fn write(&mut self, record: Record) -> Result<(), Error> {
        let path = self.record_file();
        benchforge_results::replace_file(&path, |out| Ok(serde_json::to_writer(out, &record)?))
            .map_err(Error::io(&path))?;
        self.record = Some(record);
        Ok(())
    }

    fn forget(&mut self) -> Result<Option<Record>, Error> {
        if self.record.is_some() {
            let path = self.record_file();
            fs::remove_file(&path).map_err(Error::io(&path))?;
        }
        Ok(self.record.take())
    }
}

fn lock(folder: &Path, cancel: &Cancel, observe: &dyn Fn(Event)) -> Result<File, Error> {
    let path = folder.join("lock");
    let file = File::create(&path).map_err(Error::io(&path))?;
    let mut has_waited = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(Error::io(&path)(error)),
            Err(TryLockError::WouldBlock) => {}
        }
        if !std::mem::replace(&mut has_waited, true) {
            observe(Event::Waiting(folder));
        }
        if cancel.wait(LOCK_POLL).is_some() {
            return Err(Error::Cancelled);
        }
    }
}

/// Python's bytecode and some file systems know a file's time only to the second, and would take
/// a source that changed within the second of the last build for unchanged.
fn wait_for_next_second(last: SystemTime, cancel: &Cancel) {
    // The clock that stamps files lags by up to a tick.
    const TICK: Duration = Duration::from_millis(20);
    let seconds = last.duration_since(UNIX_EPOCH).unwrap_or_default();
    let next = UNIX_EPOCH + Duration::from_secs(seconds.as_secs() + 1) + TICK;
    if let Ok(time) = next.duration_since(SystemTime::now()) {
        cancel.wait(time.min(Duration::from_secs(1) + TICK));
    }
}
