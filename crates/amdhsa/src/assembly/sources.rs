//! The stack of files and expansions that is being read, and the limits on it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::statement;
use crate::Error;
use crate::cause::Result;
use crate::text::Texts;

/// Macros, repetitions and includes within each other. LLVM allows 20 macros.
const MAX_DEPTH: usize = 100;
/// What expansions may produce in all. Every byte of source adds to both.
const MAX_LINES: u64 = 2_000_000;
const MAX_BYTES: u64 = 32 << 20;
const BYTES_PER_SOURCE_BYTE: u64 = 16;
const SOURCE_BYTES_PER_LINE: u64 = 4;

/// A line of source.
#[derive(Clone)]
pub struct Place {
    path: Rc<Path>,
    line: u32,
    /// The file that was asked for, if the line is reached through a macro or an include.
    file: Option<Rc<Path>>,
    pub line_in_file: u32,
}

impl Place {
    pub fn error(&self, cause: impl Into<String>) -> Error {
        let mut cause = cause.into();
        if let Some(file) = &self.file {
            cause += &format!(" (reached from {}:{})", file.display(), self.line_in_file);
        }
        Error::text(&self.path, self.line as usize, cause)
    }

    #[must_use]
    pub fn below(&self, lines: u32) -> Self {
        Self {
            line: self.line.saturating_add(lines),
            ..self.clone()
        }
    }
}

struct Frame {
    text: Rc<String>,
    path: Rc<Path>,
    at: usize,
    /// The line of the last statement, and of the next.
    line: u32,
    next_line: u32,
    /// For an expansion: where its body starts, the conditionals open around it, and the texts
    /// of its further rounds, the last first.
    first_line: u32,
    open_conditions: Option<usize>,
    rounds: Vec<Rc<String>>,
}

impl Frame {
    fn new(text: Rc<String>, path: Rc<Path>, first_line: u32) -> Self {
        Self {
            text,
            path,
            at: 0,
            line: first_line,
            next_line: first_line,
            first_line,
            open_conditions: None,
            rounds: Vec::new(),
        }
    }
}

pub struct Sources {
    top: Frame,
    below: Vec<Frame>,
    /// The text of each file that has been included, by its identity.
    pub included: FxHashMap<PathBuf, Rc<String>>,
    lines_left: u64,
    bytes_left: u64,
}

impl Sources {
    pub fn new(path: &Path, text: Rc<String>) -> Self {
        let mut sources = Self {
            top: Frame::new(text.clone(), path.into(), 1),
            below: Vec::new(),
            included: FxHashMap::default(),
            lines_left: MAX_LINES,
            bytes_left: MAX_BYTES,
        };
        sources.earn(&text);
        sources
    }

    /// The text to pass to `next_statement`.
    pub fn text(&self) -> Rc<String> {
        self.top.text.clone()
    }

    pub fn offset(&self) -> usize {
        self.top.at.min(self.top.text.len())
    }

    /// The next statement of the innermost file or expansion.
    #[inline(always)]
    pub fn next_statement<'t>(&mut self, text: &'t str) -> Result<Option<Cow<'t, str>>> {
        let top = &mut self.top;
        if top.at >= text.len() {
            return Ok(None);
        }
        top.line = top.next_line;
        let statement = statement::first(&text[top.at..])?;
        top.at += statement.length;
        top.next_line = top.line.saturating_add(statement.lines);
        Ok(Some(statement.code))
    }

    /// Passes over the next line if it starts with `start`, whatever quotes or comments follow.
    pub fn skip_line(&mut self, start: &str) -> bool {
        let line = self.top.text[self.offset()..].lines().next();
        let Some(line) = line.filter(|line| line.trim_start().starts_with(start)) else {
            return false;
        };
        self.top.at += line.len() + 1;
        self.top.next_line = self.top.next_line.saturating_add(1);
        true
    }

    /// Makes the last statement, which started at `offset`, the next one again.
    pub fn put_back(&mut self, offset: usize) {
        (self.top.at, self.top.next_line) = (offset, self.top.line);
    }

    /// Goes on after the innermost text has ended, unless that was the last.
    pub fn leave(&mut self) -> bool {
        if let Some(text) = self.top.rounds.pop() {
            (self.top.text, self.top.at, self.top.next_line) = (text, 0, self.top.first_line);
            return true;
        }
        self.below.pop().map(|frame| self.top = frame).is_some()
    }

    /// Abandons the innermost expansion, and gives the number of conditionals open around it.
    pub fn exit_expansion(&mut self) -> Option<usize> {
        self.below
            .iter()
            .chain([&self.top])
            .rev()
            .find_map(|frame| frame.open_conditions)?;
        loop {
            let left = std::mem::replace(&mut self.top, self.below.pop()?);
            if left.open_conditions.is_some() {
                return left.open_conditions;
            }
        }
    }

    /// Abandons everything.
    pub fn stop(&mut self) {
        self.below.clear();
        self.top.rounds.clear();
        self.top.at = usize::MAX;
    }

    fn bottom(&self) -> &Frame {
        self.below.first().unwrap_or(&self.top)
    }

    pub fn line_in_file(&self) -> u32 {
        self.bottom().line
    }

    pub fn place(&self) -> Place {
        let file = self.below.first().map(|bottom| bottom.path.clone());
        Place {
            path: self.top.path.clone(),
            line: self.top.line,
            file,
            line_in_file: self.line_in_file(),
        }
    }

    /// Makes the next error point at a line that was read earlier from the innermost text.
    pub fn point_at(&mut self, place: &Place) {
        self.top.line = place.line;
    }

    /// Reads `rounds` next. They were expanded from the body that starts at `body`.
    pub fn expand(
        &mut self,
        mut rounds: Vec<Rc<String>>,
        body: &Place,
        open_conditions: usize,
    ) -> Result<()> {
        rounds.reverse();
        let Some(text) = rounds.pop() else {
            return Ok(());
        };
        let frame = Frame::new(text, body.path.clone(), body.line);
        self.enter(Frame {
            open_conditions: Some(open_conditions),
            rounds,
            ..frame
        })
    }

    pub fn include(&mut self, name: &str, folders: &[PathBuf], texts: &Texts) -> Result<()> {
        let own = [&self.top.path, &self.bottom().path].map(|path| path.parent().unwrap_or(path));
        let folders = own
            .into_iter()
            .chain(folders.iter().map(PathBuf::as_path))
            .chain([Path::new("")]);
        let found = folders
            .map(|folder| folder.join(name))
            .find_map(|path| Some((texts.identify(&path)?, path)));
        let (identity, path) = found.ok_or_else(|| {
            format!("cannot find {name:?} beside this file or in an include folder")
        })?;
        let unreadable = |error| format!("cannot read {}: {error}", path.display());
        let text = match self.included.get(&identity).cloned() {
            Some(text) => {
                // Finding a file costs as much as reading many lines.
                self.spend(
                    100 + memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64,
                    text.len() as u64,
                )?;
                text
            }
            None => {
                let text = Rc::new(texts.read(&identity).map_err(unreadable)?);
                self.earn(&text);
                self.included.insert(identity, text.clone());
                text
            }
        };
        self.enter(Frame::new(text, path.into(), 1))
    }

    fn enter(&mut self, frame: Frame) -> Result<()> {
        if self.below.len() == MAX_DEPTH {
            return Err(format!(
                "macros, repetitions and includes nest deeper than the limit of {MAX_DEPTH}"
            ));
        }
        self.below.push(std::mem::replace(&mut self.top, frame));
        Ok(())
    }

    fn earn(&mut self, source: &str) {
        self.lines_left += source.len() as u64 / SOURCE_BYTES_PER_LINE;
        self.bytes_left += source.len() as u64 * BYTES_PER_SOURCE_BYTE;
    }

    /// Accounts for expanded text, before it is made.
    pub fn spend(&mut self, lines: u64, bytes: u64) -> Result<()> {
        let over =
            |limit| format!("macros, repetitions and includes expand past the limit of {limit}");
        self.lines_left = self
            .lines_left
            .checked_sub(lines)
            .ok_or_else(|| over(format!("{MAX_LINES} lines")))?;
        self.bytes_left = self
            .bytes_left
            .checked_sub(bytes)
            .ok_or_else(|| over(format!("{} MiB", MAX_BYTES >> 20)))?;
        Ok(())
    }
}
