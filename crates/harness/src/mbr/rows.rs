//! A listing as lines for people, and as rows for programs.

use std::borrow::Cow;
use std::io::{self, Write};

use benchforge_discovery::Certainty;
use serde::Serialize;

use super::listing::ListedFile;

#[derive(Serialize)]
struct Row<'a> {
    file: Cow<'a, str>,
    function: Option<&'a str>,
    certain: bool,
}

impl ListedFile {
    /// Writes a line `FILE::FUNCTION` for each benchmark, and marks what is not certain.
    pub fn write_lines(&self, out: &mut dyn Write) -> io::Result<()> {
        let path = self.path.as_os_str().as_encoded_bytes();
        for (name, certainty) in &self.functions {
            let end = if *certainty == Certainty::Certain {
                "\n"
            } else {
                "  (possible)\n"
            };
            [path, b"::", name.as_bytes(), end.as_bytes()]
                .iter()
                .try_for_each(|part| out.write_all(part))?;
        }
        if let Some(hint) = self.open {
            out.write_all(path)?;
            writeln!(
                out,
                "::*  (may add names: line {} has {})",
                hint.line, hint.kind
            )?;
        }
        Ok(())
    }

    /// A record of `file`, `function` and `certain` for each benchmark. One without a function
    /// stands for the names that only importing can show.
    pub fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        let row = |function, certain| Row {
            file: self.path.to_string_lossy(),
            function,
            certain,
        };
        (self.functions.iter())
            .map(move |(name, certainty)| {
                row(Some(name.as_str()), *certainty == Certainty::Certain)
            })
            .chain(self.open.map(|_| row(None, false)))
    }
}
