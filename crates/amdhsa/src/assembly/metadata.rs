//! `.amdgpu_metadata` blocks.

#[cfg(feature = "yaml")]
mod yaml;

#[cfg(feature = "yaml")]
pub use self::yaml::parse;
use super::cursor::Cursor;
use super::state::Reader;
use crate::Target;
use crate::cause::Result;

#[cfg(not(feature = "yaml"))]
pub fn parse(
    _: &super::sources::Place,
    _: &str,
) -> std::result::Result<Vec<crate::metadata::Metadata>, crate::Error> {
    Ok(Vec::new())
}

/// The `amdhsa.target` of a text that may be more than YAML.
pub fn target(text: &str) -> Option<Target> {
    let (_, rest) = text.rsplit_once("amdhsa.target")?;
    let value = rest
        .trim_start_matches(['"', '\'', ' '])
        .strip_prefix(':')?;
    let mut words = value.split([' ', '\t', '\n', '"', '\'', ',', '}']);
    let word = words.find(|word| !word.is_empty())?;
    word.parse().ok().filter(|_| word.contains("gfx"))
}

impl Reader<'_> {
    /// Keeps the block's text, less the assembler's comments. Directives in it are plain text.
    pub(super) fn metadata_block(&mut self) -> Result<()> {
        let (text, opening) = (self.sources.text(), self.sources.place());
        let mut yaml = String::new();
        while let Some(statement) = self.sources.next_statement(&text)? {
            let mut cursor = Cursor::new(&statement);
            if Cursor::new(&statement).word() == Some(".end_amdgpu_metadata") {
                self.metadata.push((opening, yaml));
                return Ok(());
            }
            let code = if statement.contains(';') {
                cursor.until(None)
            } else {
                statement.trim_end()
            };
            yaml.extend([code, "\n"]);
            // A compiler writes format strings as YAML quotes them, not as the assembler does.
            while code == "amdhsa.printf:" && self.sources.skip_line("- ") {
                yaml.push('\n');
            }
        }
        self.sources.point_at(&opening);
        Err("this has no .end_amdgpu_metadata".to_owned())
    }
}
