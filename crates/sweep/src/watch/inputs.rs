//! Which of the files that a job opened decide what it measures: its code, and what it names.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use benchforge_exec::{Access, Command, Files};
use globset::{Glob, GlobSet};

/// Code that an interpreter or a runtime reads, and that does not begin as code does.
const CODE_ENDINGS: [&str; 15] = [
    "bash", "cl", "egg", "jar", "jl", "js", "lua", "mjs", "pl", "py", "pyc", "R", "rb", "sh", "spv",
];
/// How ELF files, scripts and bundles of GPU code begin.
const CODE_BEGINNINGS: [&[u8]; 4] = [b"\x7fELF", b"#!", b"__CLANG_", b"CCOB"];

pub(super) fn is_code(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    let mut head = [0; 8];
    CODE_ENDINGS.iter().any(|known| ending == *known)
        || (File::open(path).and_then(|mut file| file.read(&mut head)))
            .is_ok_and(|_| CODE_BEGINNINGS.iter().any(|it| head.starts_with(it)))
}

/// Whether a file lies in a folder such as `.cache`, `.triton/cache` or `torchinductor_me`.
pub(super) fn is_cached(path: &Path) -> bool {
    let mut folders = path
        .parent()
        .into_iter()
        .flatten()
        .map(|it| it.to_string_lossy());
    folders.any(|name| name.to_lowercase().contains("cache") || name.starts_with("torchinductor"))
}

/// Whether a file belongs to the machine, and to no build.
pub(super) fn is_system(path: &Path) -> bool {
    let roots = ["/bin", "/lib", "/lib64", "/sbin", "/usr"];
    roots.iter().any(|root| path.starts_with(root)) && !path.starts_with("/usr/src")
}

/// Python reads a module's cached bytecode, and only looks at the date of its source.
pub(super) fn source_of(path: &Path) -> PathBuf {
    let source = || {
        let cache = path.parent().filter(|it| it.ends_with("__pycache__"))?;
        let module = path.file_name()?.to_str()?.split('.').next()?;
        Some(cache.with_file_name(format!("{module}.py")))
    };
    source().unwrap_or_else(|| path.to_owned())
}

/// Whatever may be a path in a command, as the job's shell will see it.
pub(super) fn mentions<'a>(words: impl IntoIterator<Item = &'a OsStr>) -> Vec<String> {
    let words = benchforge_exec::mentions(words);
    words.iter().map(|word| expand(word)).collect()
}

/// A path that begins with a variable, as the job's shell will see it.
fn expand(text: &str) -> String {
    let (first, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
    let name = match first {
        "~" => Some("HOME"),
        _ => first
            .strip_prefix('$')
            .map(|it| it.trim_matches(['{', '}'])),
    };
    let value = name.and_then(|name| std::env::var(name).ok());
    value.map_or_else(|| text.into(), |value| value + rest)
}

/// What one job's command names. A script may change its folder, so files are known by name alone.
pub(super) struct Named {
    paths: Vec<PathBuf>,
    patterns: GlobSet,
    folders: Vec<PathBuf>,
}

impl Named {
    pub(super) fn by(command: &Command, home: &Path) -> Self {
        let values = command.env.iter().filter_map(|(_, value)| value.as_deref());
        let words = mentions(command.argv.iter().map(AsRef::as_ref).chain(values));
        let start = home.join(command.folder.as_deref().unwrap_or(home));
        let patterns = (words.iter().filter_map(|word| word.rsplit('/').next()))
            .filter(|name| name.contains(['*', '?', '[']) && name.contains(char::is_alphanumeric))
            .filter_map(|name| Glob::new(name).ok());
        let patterns = GlobSet::new(patterns).unwrap_or_default();
        // `data/*` names what is in `data`.
        let paths: Vec<_> = (words.iter())
            .map(|word| start.join(word.strip_suffix("/*").unwrap_or(word)))
            .collect();
        let folders = (paths.iter().filter(|path| path.is_dir()))
            .filter_map(|path| path.canonicalize().ok())
            .filter(|path| !start.starts_with(path));
        Self {
            folders: folders.collect(),
            paths,
            patterns,
        }
    }

    /// Whether the command names this very file.
    pub(super) fn spells(&self, path: &Path) -> bool {
        let name = path.file_name();
        self.paths.iter().any(|named| named.file_name() == name)
    }

    /// Whether it names the file, a pattern that matches it, or a folder that holds it.
    pub(super) fn covers(&self, path: &Path) -> bool {
        let is_inside = |path: PathBuf| self.folders.iter().any(|it| path.starts_with(it));
        self.spells(path)
            || self.patterns.is_match(path.file_name().unwrap_or_default())
            || (!self.folders.is_empty() && path.canonicalize().is_ok_and(is_inside))
    }

    /// What stands in for a trace: the named files, of which those changed since `start` were written.
    pub(super) fn guess_files(&self, start: SystemTime) -> Files {
        let access = |path: &PathBuf| {
            let changed = fs::metadata(path).ok()?.modified().ok()?;
            let is_new = changed >= start;
            Some((
                path.clone(),
                if is_new { Access::Write } else { Access::Read },
            ))
        };
        self.paths.iter().filter_map(access).collect()
    }
}
