//! The comment that opens a generated file: writing it, and finding it again.

const NOTICE: &str = "// Auto-generated file. Do not edit!";
const GENERATOR: &str = "//   Generator: ";
const PROGRAM: &str = "generate-ukernel-benchmark";
const MANIFEST: &str = " --manifest ";
/// XNNPACK's scripts whose benchmarks we generate too.
const SCRIPTS: &[&str] = &["generate-rdsum-benchmark.py", "generate-gemm-test.py"];

/// The spec's leading comment, then the notice. It has no final newline.
pub(super) fn banner(spec_text: &str, spec: &str, manifest: Option<&str>) -> String {
    let comment = spec_text
        .lines()
        .map(str::trim)
        .skip_while(|line| line.is_empty() || *line == "---" || line.starts_with('%'))
        .map_while(|line| line.strip_prefix('#'));
    let mut banner: String = comment.flat_map(|line| ["//", line, "\n"]).collect();
    if !banner.is_empty() {
        banner.push_str("//\n");
    }
    let spec = one_line(spec);
    banner += &format!("{NOTICE}\n//   Specification: {spec}\n{GENERATOR}{PROGRAM}");
    if let Some(manifest) = manifest {
        banner.extend([MANIFEST, &one_line(manifest)]);
    }
    banner
}

/// A path with forward slashes, and with nothing that would end or continue a comment's line.
pub(super) fn one_line(path: &str) -> String {
    path.replace('\\', "/").replace(char::is_control, "?")
}

/// Splits a file after its opening comments and blank lines.
pub(super) fn split(text: &str) -> (&str, &str) {
    let mut rest = text;
    loop {
        let start = rest.trim_start();
        let comment_end = match start.strip_prefix("/*") {
            Some(comment) => comment.split_once("*/").map(|(_, after)| after),
            None => start.starts_with("//").then_some(""),
        };
        let line_end = match comment_end {
            Some("") => start.split_once('\n').map(|(_, next)| next),
            after => after
                .unwrap_or(rest)
                .split_once('\n')
                .and_then(|(line, next)| line.trim().is_empty().then_some(next)),
        };
        match line_end {
            Some(next) => rest = next,
            None => return text.split_at(text.len() - rest.len()),
        }
    }
}

/// Who wrote a generated benchmark.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Origin<'a> {
    /// A manifest with this file name.
    Manifest(&'a str),
    /// A single command: ours, or one of XNNPACK's scripts.
    Command,
}

/// Who wrote the file that opens with `text`, if its banner says that we could have.
pub(super) fn origin(text: &str) -> Option<Origin<'_>> {
    let (banner, body) = split(text);
    let (_, after) = banner.rsplit_once(NOTICE)?;
    let generator = after
        .lines()
        .find_map(|line| line.strip_prefix(GENERATOR))?;
    if let Some(rest) = generator.strip_prefix(PROGRAM) {
        return Some(
            rest.strip_prefix(MANIFEST)
                .map_or(Origin::Command, Origin::Manifest),
        );
    }
    // The GEMM script writes unit tests too.
    (SCRIPTS.iter().any(|script| generator.ends_with(script))
        && body.contains("<benchmark/benchmark.h>"))
    .then_some(Origin::Command)
}
