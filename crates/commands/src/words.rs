//! A list of arguments in two allocations, as a log has thousands of commands of fifty words.

use std::fmt;

/// Arguments, kept in one string with spaces between them, which is how they are displayed.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Words {
    text: String,
    ends: Vec<u32>,
}

impl Words {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Each of them, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    /// All of them, with spaces between.
    pub(crate) fn joined(&self) -> &str {
        &self.text
    }

    /// Appends a word. It panics at 4 GiB of text, far past what any reader lets through.
    pub(crate) fn push(&mut self, word: &str) {
        if !self.is_empty() {
            self.text.push(' ');
        }
        self.text.push_str(word);
        let end = self.text.len().try_into();
        self.ends.push(end.expect("less than 4 GiB of arguments"));
    }

    /// Room for the words of most commands.
    pub(crate) fn roomy() -> Self {
        Self {
            text: String::with_capacity(128),
            ends: Vec::with_capacity(40),
        }
    }

    /// The memory that the words take.
    #[cfg(feature = "case-file")]
    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.ends)
    }
}

impl std::ops::Index<usize> for Words {
    type Output = str;

    #[inline]
    fn index(&self, index: usize) -> &str {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.ends[before] + 1);
        &self.text[start as usize..self.ends[index] as usize]
    }
}

/// Panics at 4 GiB of text.
impl<'a> FromIterator<&'a str> for Words {
    fn from_iter<I: IntoIterator<Item = &'a str>>(words: I) -> Self {
        let mut all = Self::roomy();
        words.into_iter().for_each(|word| all.push(word));
        all
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
