//! The YAML of a metadata block.

use serde::Deserialize;

use crate::Error;
use crate::assembly::sources::Place;
use crate::metadata::{Document, Metadata};

/// The parser's time grows with the square of this.
const MAX_BRACKET_DEPTH: usize = 100;
/// What aliases could make of a block, at the worst.
const MAX_ALIASED_BYTES: f64 = (4 << 20) as f64;

/// Each kernel's entry. `opening` is the line before the text.
pub fn parse(opening: &Place, yaml: &str) -> Result<Vec<Metadata>, Error> {
    let yaml = &without_arguments(yaml);
    check_cost(yaml).map_err(|cause| opening.error(cause))?;
    // The assembler, too, stops after the first document.
    let first = serde_yaml::Deserializer::from_str(yaml).next();
    let first = first.ok_or_else(|| opening.error("the metadata is empty"))?;
    let document = Document::deserialize(first).map_err(|error| {
        let line = error
            .location()
            .map_or(0, |location| location.line() as u32);
        opening.below(line).error(format!(
            "invalid metadata: {}",
            crate::error::without_position(&error)
        ))
    })?;
    Ok(document.into_kernels())
}

/// Blanks the block lists under `.args`, which are most of the text and say nothing of resources.
fn without_arguments(yaml: &str) -> String {
    let mut kept = String::with_capacity(yaml.len());
    // The column of the last `.args`, and whether its first item has been seen.
    let mut list: Option<(usize, bool)> = None;
    for line in yaml.lines() {
        let code = line.trim_start_matches(' ');
        let (column, is_item) = (line.len() - code.len(), code.starts_with("- "));
        match list {
            _ if code.is_empty() => {}
            Some((key, has_items)) if (is_item && column >= key) || (has_items && column > key) => {
                list = Some((key, true))
            }
            _ => {
                let before = line
                    .strip_suffix(".args:")
                    .filter(|before| matches!(before.trim(), "" | "-"));
                list = before.map(|before| (before.len(), false));
                kept.push_str(line);
            }
        }
        kept.push('\n');
    }
    kept
}

/// Refuses text that the parser would take too long over. It may overrate the cost, never under.
fn check_cost(yaml: &str) -> Result<(), String> {
    let (mut depth, mut aliases) = (0_usize, 0);
    let mut previous = b'\n';
    for byte in yaml.bytes().filter(|byte| !matches!(byte, b' ' | b'\t')) {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'*' if b"\n:-[{,?".contains(&previous) => aliases += 1,
            _ => {}
        }
        if depth > MAX_BRACKET_DEPTH {
            return Err(format!(
                "the metadata nests deeper than the limit of {MAX_BRACKET_DEPTH}"
            ));
        }
        previous = byte;
    }
    // Each alias at most multiplies the text by one and a half, taken over a chain of them.
    if aliases > 0
        && yaml.contains('&')
        && yaml.len() as f64 * 1.5_f64.powi(aliases) > MAX_ALIASED_BYTES
    {
        return Err(format!(
            "the metadata's {aliases} aliases could expand it past the limit of 4 MiB"
        ));
    }
    Ok(())
}
