//! Another tool's JSON: an object with one long list, which is read an item at a time.
//!
//! serde_json parses every value. It is much slower on a stream than on text, so it is given a
//! window of the file, and this module steps over the punctuation between the values.

use std::io::{BufRead, Read};
use std::mem;
use std::path::Path;

use benchforge_results::Error;
use rustc_hash::FxHashMap;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;

use super::parsed::Parsed;
use super::repair::repair;

const BUFFER: usize = 1 << 16;

/// A kind of JSON file that [`read`](crate::read) understands.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    /// The key of its list, at the top level.
    pub list: &'static str,
    /// A key that every item of the list has.
    pub item_key: &'static str,
    pub read: fn(&mut Document) -> Result<Parsed, Error>,
}

pub(crate) struct Document<'a> {
    path: &'a Path,
    rest: Box<dyn BufRead + 'a>,
    window: String,
    /// How much of the window has been parsed.
    at: usize,
    /// A place in the window, no further than `at`, and its line in the file.
    counted: (usize, usize),
    /// Whether a bracket has just opened, so that no comma is due.
    opened: bool,
    /// The other values at the top level, with their lines.
    fields: FxHashMap<String, (usize, Box<RawValue>)>,
}

impl<'a> Document<'a> {
    pub fn new(path: &'a Path, text: impl BufRead + 'a) -> Self {
        Self {
            path,
            rest: Box::new(text),
            window: String::new(),
            at: 0,
            counted: (0, 1),
            opened: false,
            fields: FxHashMap::default(),
        }
    }

    /// Reads up to the first list that belongs to one of these formats, and returns its index.
    pub fn recognise(&mut self, formats: &[Format]) -> Result<Option<usize>, Error> {
        if self.peek()? != Some(b'{') {
            return self.value::<IgnoredAny>().map(|_| None);
        }
        self.open();
        self.read_fields(formats)
    }

    /// Hands each item of that list to `take`, which may say what is wrong with it.
    pub fn items<T: DeserializeOwned>(
        &mut self,
        mut take: impl FnMut(T) -> Result<(), String>,
    ) -> Result<(), Error> {
        while self.has_more(b']')? {
            let (item, length) = self.look()?;
            take(item).map_err(|cause| self.invalid(cause))?;
            self.at += length;
        }
        self.read_fields(&[]).map(drop)
    }

    /// All the [`items`](Self::items).
    pub fn collect<T: DeserializeOwned>(&mut self) -> Result<Vec<T>, Error> {
        let mut all = Vec::new();
        self.items(|item| {
            all.push(item);
            Ok(())
        })?;
        Ok(all)
    }

    /// Another value at the top level. Ask once the items have been read, as it may follow them.
    pub fn field<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T, Error> {
        self.fields
            .get(key)
            .map_or(Ok(T::default()), |(line, json)| {
                serde_json::from_str(json.get())
                    .map_err(|error| Error::json(self.path, *line, &error))
            })
    }

    /// Keeps the values at the top level, up to a list of one of `formats` or the file's end.
    fn read_fields(&mut self, formats: &[Format]) -> Result<Option<usize>, Error> {
        while self.has_more(b'}')? {
            let key: String = self.value()?;
            self.expect(b':')?;
            let mut formats = (formats.iter().enumerate())
                .filter(|(_, format)| format.list == key)
                .peekable();
            if self.peek()? != Some(b'[') || formats.peek().is_none() {
                let field = (self.line(), self.value()?);
                self.fields.insert(key, field);
                continue;
            }
            self.open();
            let format = match self.peek()? {
                Some(b']') => formats.next(),
                Some(b'{') => {
                    let (keys, _) = self.look::<FxHashMap<String, IgnoredAny>>()?;
                    formats.find(|(_, format)| keys.contains_key(format.item_key))
                }
                _ => None,
            };
            if let Some((index, _)) = format {
                return Ok(Some(index));
            }
            while self.has_more(b']')? {
                self.value::<IgnoredAny>()?;
            }
        }
        match self.peek()? {
            Some(_) => Err(self.invalid("more text follows the JSON; a file holds one run")),
            None => Ok(None),
        }
    }

    fn open(&mut self) {
        self.at += 1;
        self.opened = true;
    }

    /// Steps to the next member of a list or object, or else over the bracket that closes it.
    fn has_more(&mut self, close: u8) -> Result<bool, Error> {
        let is_first = mem::take(&mut self.opened);
        if self.peek()? == Some(close) {
            self.at += 1;
            return Ok(false);
        }
        if !is_first {
            self.expect(b',')?;
        }
        Ok(true)
    }

    fn expect(&mut self, byte: u8) -> Result<(), Error> {
        match self.peek()? {
            Some(next) if next == byte => self.at += 1,
            Some(_) => return Err(self.invalid(format!("expected `{}`", char::from(byte)))),
            None => return Err(self.cut_short()),
        }
        Ok(())
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        let (value, length) = self.look()?;
        self.at += length;
        Ok(value)
    }

    /// The next value and its length, without stepping over it.
    fn look<T: DeserializeOwned>(&mut self) -> Result<(T, usize), Error> {
        self.peek()?;
        loop {
            let mut values =
                serde_json::Deserializer::from_str(&self.window[self.at..]).into_iter();
            match values.next() {
                Some(Ok(value)) => return Ok((value, values.byte_offset())),
                Some(Err(error)) if !error.is_eof() => {
                    return Err(Error::json(self.path, self.line(), &error));
                }
                _ if self.read_more()? => {}
                _ => return Err(self.cut_short()),
            }
        }
    }

    /// Steps over white space, to the byte that it returns.
    fn peek(&mut self) -> Result<Option<u8>, Error> {
        loop {
            let rest = self.window.as_bytes()[self.at..].trim_ascii_start();
            self.at = self.window.len() - rest.len();
            let next = rest.first().copied();
            if next.is_some() || !self.read_more()? {
                return Ok(next);
            }
        }
    }

    /// Moves the window on, unless the file has ended.
    fn read_more(&mut self) -> Result<bool, Error> {
        self.counted = (0, self.line());
        self.window.drain(..mem::take(&mut self.at));
        // Doubling keeps the time linear in a long value, which is parsed afresh each time.
        let wanted = self.window.len().max(BUFFER);
        let mut bytes = Vec::with_capacity(2 * wanted);
        // Ending on a brace splits no number, word or character.
        (self.rest.by_ref().take(wanted as u64))
            .read_to_end(&mut bytes)
            .and_then(|_| self.rest.read_until(b'}', &mut bytes))
            .map_err(Error::io(self.path))?;
        self.window += &encoding_rs::UTF_8.decode_without_bom_handling(&bytes).0;
        repair(&mut self.window);
        Ok(!bytes.is_empty())
    }

    fn line(&mut self) -> usize {
        let (from, line) = self.counted;
        let passed = &self.window.as_bytes()[from..self.at];
        self.counted = (self.at, line + memchr::memchr_iter(b'\n', passed).count());
        self.counted.1
    }

    fn invalid(&mut self, cause: impl ToString) -> Error {
        Error::invalid(self.path, Some(self.line()), cause)
    }

    fn cut_short(&mut self) -> Error {
        self.at = self.window.len();
        self.invalid("the file ends too soon; its writer may have crashed")
    }
}
