//! Tells what kind of file this is, and hands it to the reader for that kind.

use std::fs::File;
use std::io;
use std::path::Path;

#[cfg(feature = "built-code")]
use crate::built::{self, Source};
use crate::magic;
use crate::outcome::Outcome;
use crate::text::{Texts, decode, read_rest};
use crate::{Error, Options, assembly, ending, saved};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reached {
    ByName,
    InFolder,
}

pub(crate) fn file(path: &Path, reached: Reached, options: &Options) -> Outcome {
    let outcome = open(path, reached, options)
        .unwrap_or_else(|error| Outcome::new(path, Err(Error::io(path)(error))));
    match reached {
        Reached::ByName => noting_emptiness(outcome),
        Reached::InFolder => outcome.among_others(),
    }
}

fn open(path: &Path, reached: Reached, options: &Options) -> io::Result<Outcome> {
    let file = File::open(path)?;
    let mut contents = magic::head(&file)?;
    let kind = magic::kind(&contents);
    #[cfg(feature = "built-code")]
    if let Some(kind) = kind
        && path.is_file()
    {
        return Ok(binary(path, kind, Source::file(&file)?, options));
    }
    if kind.is_none()
        && let Some(outcome) = ending::settles(path)
    {
        return Ok(outcome);
    }
    if reached == Reached::InFolder && !ending::may_be_assembly(path) {
        return Ok(Outcome::other(path));
    }
    read_rest(&file, &mut contents)?;
    if reached == Reached::ByName {
        return Ok(bytes(path, contents, options));
    }
    let text = decode(contents);
    Ok(if ending::is_assembly(path, &text) {
        assembly::read(path, text, options, &Texts::default())
    } else {
        Outcome::other(path)
    })
}

pub(crate) fn bytes(path: &Path, contents: Vec<u8>, options: &Options) -> Outcome {
    match magic::kind(&contents) {
        #[cfg(feature = "built-code")]
        Some(kind) => binary(path, kind, Source::memory(&contents), options),
        #[cfg(not(feature = "built-code"))]
        Some(_) => without_feature(path, "built-code"),
        None => {
            let text = decode(contents);
            if text.trim_start().starts_with(['[', '{']) {
                Outcome::new(path, saved::read(path, &text, &options.launch))
            } else {
                assembly::read(path, text, options, &Texts::default())
            }
        }
    }
}

#[cfg(feature = "built-code")]
fn binary(path: &Path, kind: magic::Kind, source: Source, options: &Options) -> Outcome {
    use magic::Kind;
    match kind {
        Kind::Built => Outcome::new(path, built::read(path, source, options)),
        Kind::Cuda => Outcome::cuda(path),
        #[cfg(feature = "packages")]
        Kind::Package(format) => {
            Outcome::new(path, crate::package::read(path, format, source, options))
        }
        #[cfg(not(feature = "packages"))]
        Kind::Package(_) => without_feature(path, "packages"),
    }
}

#[cfg(not(feature = "packages"))]
fn without_feature(path: &Path, feature: &str) -> Outcome {
    let cause = format!("such a file needs the `{feature}` feature");
    Outcome::new(path, Err(Error::invalid(path, cause)))
}

pub(crate) fn noting_emptiness(mut outcome: Outcome) -> Outcome {
    if let Ok(found) = &mut outcome.result
        && found.kernels().next().is_none()
    {
        let path = outcome.path.display();
        found
            .warnings
            .push(format!("{path}: it holds no AMD GPU kernel"));
    }
    outcome
}
