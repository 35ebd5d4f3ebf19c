//! Knowing which code and inputs each side uses, and that they stay as they are.

mod digest;
mod held;
mod inputs;
mod made;
mod sides;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use benchforge_exec::{Access, Command, Files, is_library};
use benchforge_results::{UsedFile, Variant};
use indexmap::IndexMap;

pub(crate) use digest::hex;
pub(crate) use held::Held;
pub(crate) use made::TICK;

use crate::Error;
use digest::Digests;
use inputs::{Named, is_system};
use made::{Made, Running};
use sides::{Code, Side};

/// With very many files and very quick jobs, checks are spaced to take a twentieth of the time.
const CHECK_SPACING: u32 = 20;

/// A job whose files are to be noted.
pub(crate) struct Traced<'a> {
    pub variant: usize,
    pub command: &'a Command,
    /// `None` where the system cannot trace.
    pub files: Option<&'a Files>,
    pub started: SystemTime,
    /// Whether its cases have been run before, so that it should use nothing new.
    pub is_repeat: bool,
    /// Whether anything rests on what it read. The input of a job that failed may be mended.
    pub has_results: bool,
    /// Folders of ours, whose files are no inputs.
    pub ours: &'a [&'a Path],
}

pub(crate) struct Watch {
    variants: Vec<Variant>,
    home: PathBuf,
    digests: Digests,
    /// By the path under which they were opened, so that a link that is moved is noticed.
    files: IndexMap<PathBuf, Watched>,
    /// The canonical paths of what jobs have written.
    outputs: HashSet<PathBuf>,
    /// The system's files that are missing or no code, which most jobs try again.
    system_data: HashSet<PathBuf>,
    made: Made,
    started: SystemTime,
    next_check: Instant,
    /// Whether the sides must be set against each other again.
    has_new_code: bool,
}

struct Watched {
    digest: String,
    real: PathBuf,
    is_code: bool,
    /// Whether an earlier process recorded it.
    is_inherited: bool,
    /// The variants that use it, each with whether its command names it.
    users: BTreeMap<usize, bool>,
}

impl Watch {
    /// Begins with the variants' programs, and fills in their digests.
    pub(crate) fn new(variants: &mut [Variant]) -> Result<Self, Error> {
        let mut watch = Self {
            variants: variants.to_vec(),
            home: std::env::current_dir().unwrap_or_default(),
            digests: Digests::default(),
            files: IndexMap::new(),
            outputs: HashSet::new(),
            system_data: HashSet::new(),
            made: Made::default(),
            started: SystemTime::now(),
            next_check: Instant::now(),
            has_new_code: false,
        };
        for program in variants.iter_mut().flat_map(|it| &mut it.programs) {
            let path = Path::new(&program.path);
            let digest = watch.digests.of(path).map_err(|cause| Error::Program {
                path: path.into(),
                cause: cause.to_string(),
            })?;
            program.digest = digest.into();
            watch.add(path, program.digest.clone(), true);
        }
        Ok(watch)
    }

    /// Takes over what the run has used so far, and returns the first file that has changed since.
    /// On another machine, the system's own files are expected to differ.
    pub(crate) fn inherit(&mut self, used: &[UsedFile], is_same_machine: bool) -> Option<PathBuf> {
        for output in used.iter().filter(|file| file.digest.is_none()) {
            self.outputs.insert(real(output.path.as_ref()));
            self.made.paths.insert((&output.path).into());
        }
        for file in used {
            let (path, Some(digest)) = (Path::new(&file.path), &file.digest) else {
                continue;
            };
            if self.outputs.contains(&real(path)) || (is_system(path) && !is_same_machine) {
                continue;
            } else if self.digests.of(path).ok() != Some(digest) {
                return Some(path.into());
            }
            let watched = self.add(path, digest.clone(), inputs::is_code(path));
            watched.is_inherited = true;
            watched.users.insert(file.variant, file.named);
        }
        None
    }

    fn add(&mut self, path: &Path, digest: String, is_code: bool) -> &mut Watched {
        self.has_new_code |= is_code;
        let path = self.short(path).to_owned();
        self.files.entry(path).or_insert_with_key(|path| Watched {
            digest,
            real: real(path),
            is_code,
            is_inherited: false,
            users: BTreeMap::new(),
        })
    }

    /// Paths in the working folder are kept relative, so that the folder may move.
    fn short<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.home).unwrap_or(path)
    }

    /// Whether a file lies in a cache. The folders in which jobs run are none, wherever they lie.
    fn is_cached(&self, path: &Path) -> bool {
        let folders = self.variants.iter().filter_map(|it| it.folder.as_deref());
        let mut within = folders.filter_map(|folder| path.strip_prefix(real(folder)).ok());
        inputs::is_cached(within.next().unwrap_or(self.short(path)))
    }

    /// Takes in what a job opened, and returns what is news to the journal.
    pub(crate) fn note(&mut self, job: &Traced) -> Result<Vec<UsedFile>, Error> {
        let named = Named::by(job.command, &self.home);
        let guessed = job.files.is_none().then(|| named.guess_files(job.started));
        let files = job.files.or(guessed.as_ref()).into_iter().flatten();
        let ours: Vec<_> = job.ours.iter().map(|folder| real(folder)).collect();
        let (written, read): (Vec<_>, Vec<_>) = files.partition(|it| *it.1 == Access::Write);
        let mut news = Vec::new();
        let is_ours = |real: &PathBuf| ours.iter().any(|folder| real.starts_with(folder));
        for output in written
            .iter()
            .map(|it| real(it.0))
            .filter(|it| !is_ours(it))
        {
            news.extend(self.add_output(output, job.variant));
        }
        for (opened, access) in read.into_iter().filter(|_| job.has_results) {
            let source = inputs::source_of(opened);
            let path = self.short(&source);
            let is_known = |file: &Watched| file.users.contains_key(&job.variant);
            if self.files.get(path).is_some_and(is_known) {
                continue;
            }
            let is_code = !self.system_data.contains(path)
                && path.is_file()
                && (*access == Access::Execute || inputs::is_code(path));
            if !is_code && is_system(path) {
                self.system_data.insert(path.into());
            }
            if !(is_code || (named.covers(&source) && path.is_file())) {
                continue;
            }
            let real = real(path);
            if !is_ours(&real) && !self.outputs.contains(&real) {
                news.extend(self.add_input(job, path, is_code, named.spells(path))?);
            }
        }
        Ok(news)
    }

    /// What a job writes is no input. But code that is in use is not a job's to rewrite.
    fn add_output(&mut self, real: PathBuf, variant: usize) -> Vec<UsedFile> {
        let is_it = |file: &Watched| file.real == real;
        let is_held = |file: &Watched| is_it(file) && file.is_code && !self.is_cached(&real);
        if self.outputs.contains(&real) || self.files.values().any(is_held) {
            return Vec::new();
        }
        let dropped = self.files.extract_if(.., |_, file| is_it(file));
        let news = (dropped.filter_map(|(path, _)| record(variant, &path, None, false))).collect();
        self.outputs.insert(real);
        news
    }

    fn add_input(
        &mut self,
        job: &Traced,
        path: &Path,
        is_code: bool,
        is_named: bool,
    ) -> Result<Option<UsedFile>, Error> {
        let was_made = self.made.paths.contains(path);
        if !self.files.contains_key(path) && self.made.claims(path) {
            return Ok(record(job.variant, path, None, is_named).filter(|_| !was_made));
        }
        // What cannot be read was only tried.
        let Ok(digest) = self.digests.of(path).map(String::from) else {
            return Ok(None);
        };
        if !self.files.contains_key(path) {
            let changed = fs::metadata(path).and_then(|file| file.modified());
            if changed.is_ok_and(|time| (self.started..SystemTime::now()).contains(&time)) {
                // A cache is filled by other jobs and other shards.
                return match self.is_cached(path) {
                    true => Ok(None),
                    false => Err(Error::Changed(path.into())),
                };
            }
        }
        if is_code && let Some(earlier) = self.replaced_by(job, path, &digest) {
            return Err(Error::Replaced {
                earlier: earlier.into(),
                now: path.into(),
            });
        }
        let file = self.add(path, digest, is_code);
        file.users.insert(job.variant, is_named);
        Ok(record(job.variant, path, Some(&file.digest), is_named))
    }

    /// The namesake that an earlier process used where this job uses `path`, as after a new `PATH`.
    fn replaced_by(&self, job: &Traced, path: &Path, digest: &str) -> Option<&Path> {
        let files = job.files.filter(|_| job.is_repeat || is_library(path))?;
        let is_opened = |known: &Path| {
            files
                .keys()
                .any(|it| self.short(&inputs::source_of(it)) == known)
        };
        let found = self.files.iter().find(|(known, file)| {
            file.is_inherited
                && known.file_name() == path.file_name()
                && file.digest != digest
                && file.users.contains_key(&job.variant)
                && !is_opened(known)
        });
        found.map(|(known, _)| known.as_path())
    }

    /// Suspends the checks for an untimed step. One that is only repeated may change no further file.
    pub(crate) fn begin_step(&mut self, is_first: bool) -> Result<Running, Error> {
        self.check(is_first)?;
        Ok(self.made.begin(is_first))
    }

    /// Stops watching what a step changed or removed, and returns that as news to the journal.
    pub(crate) fn end_step(&mut self, step: Running, variant: usize) -> Vec<UsedFile> {
        if !self.made.end(step) {
            return Vec::new();
        }
        self.system_data.clear();
        let changed = (self.files).extract_if(.., |path, file| {
            self.digests.of(path).ok() != Some(&file.digest)
        });
        let mut news = Vec::new();
        for (path, _) in changed {
            news.extend(record(variant, &path, None, false));
            self.made.paths.insert(path);
        }
        news
    }

    /// Whether measurements rest on a file that a job has read.
    pub(crate) fn rests_on(&self, path: &Path) -> bool {
        let path = self.short(path);
        self.files.contains_key(path) || self.made.paths.contains(path)
    }

    /// Fails if a file has changed. Unless this is the last check, it may be left for later.
    pub(crate) fn check(&mut self, is_last: bool) -> Result<(), Error> {
        if std::mem::take(&mut self.has_new_code) && self.variants.len() > 1 {
            self.check_sides()?;
        }
        let start = Instant::now();
        if (start < self.next_check && !is_last) || self.made.running > 0 {
            return Ok(());
        }
        for (path, file) in &self.files {
            if self.digests.of(path).ok() != Some(&file.digest) {
                return Err(Error::Changed(path.clone()));
            }
        }
        let took = start.elapsed();
        // A few files are checked after every job, even if we were held up this time.
        let usual = Duration::from_micros(5) * self.files.len() as u32;
        self.next_check = start + took.min(usual) * CHECK_SPACING;
        Ok(())
    }

    fn check_sides(&mut self) -> Result<(), Error> {
        let side = |(index, variant)| {
            let files = self.files.values().filter(|file| file.is_code);
            let files = files.filter_map(|file| {
                let code = Code {
                    digest: &file.digest,
                    is_named: *file.users.get(&index)?,
                };
                Some((file.real.clone(), code))
            });
            Side {
                variant,
                files: files.collect(),
            }
        };
        let sides: Vec<_> = self.variants.iter().enumerate().map(side).collect();
        for (index, side) in sides.iter().enumerate() {
            for other in sides[..index].iter().chain(&sides[index + 1..]) {
                if let Some((path, own)) = sides::borrowed(side, other, &mut self.digests) {
                    let short = |path: PathBuf| self.short(&path).to_owned();
                    return Err(Error::Borrowed {
                        variant: side.variant.name.clone(),
                        path: short(path),
                        own: own.map(short),
                    });
                }
            }
        }
        Ok(())
    }
}

/// A path that is not UTF-8 has no place in the journal, and is watched by this process alone.
fn record(variant: usize, path: &Path, digest: Option<&str>, named: bool) -> Option<UsedFile> {
    Some(UsedFile {
        variant,
        path: path.to_str()?.into(),
        digest: digest.map(String::from),
        named,
    })
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
