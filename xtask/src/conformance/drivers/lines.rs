//! Which lines are commands, their timing flags, and their calls.

use anyhow::{Context, Result, ensure};

use super::support::{cases, corpus, list, list_text, lists};
use crate::conformance::Suite;

pub fn timing_flags(suite: &Suite) -> Result<String> {
    let (mut matched, mut refused) = (0, 0);
    for case in cases(suite, "timing-cases.json")? {
        let argv: Vec<String> = serde_json::from_value(case["argv"].clone())?;
        if argv.is_empty() {
            continue;
        }
        let line = shlex::try_join(argv.iter().map(String::as_str))?;
        let listed = list_text(suite, &[], &line)?;
        // The original checks no range; it records what is not finite, or huge, as a string.
        let time = case["time"].as_u64();
        let min_iter = case["min_iter"].as_u64().filter(|&count| count > 0);
        let min_time = case["min_time"].as_f64().filter(|&seconds| seconds >= 0.0);
        let (Some(time), Some(mut min_iter), Some(mut min_time)) = (time, min_iter, min_time)
        else {
            ensure!(
                !listed.succeeded && listed.rows.is_empty(),
                "`{line}` is not refused"
            );
            refused += 1;
            continue;
        };
        let mut rest: Vec<String> = serde_json::from_value(case["rest"].clone())?;
        // The original does not know MIOpenDriver's `-i`.
        if let Some(at) = rest.iter().position(|word| word == "-i") {
            (min_iter, min_time) = (rest[at + 1].parse()?, 0.0);
            rest.drain(at..at + 2);
        }
        let row = listed
            .rows
            .first()
            .with_context(|| format!("`{line}`: {}", listed.stderr))?;
        let got = (
            &row.args,
            row.time.into(),
            row.min_iter.into(),
            row.min_time,
        );
        ensure!(
            got == (&rest, time, min_iter, min_time),
            "`{line}` gives {got:?}"
        );
        matched += 1;
    }
    Ok(format!("{matched} lines match, {refused} are refused"))
}

/// The right commands, where the original keeps or drops the wrong lines, or fails.
const CORRECTED: &[(&str, &str)] = &[
    ("comment_with_key", "conv -n 2"),
    ("indented_comment", "conv"),
    ("trailing_comment", "conv -n 1"),
    ("prose", ""),
    ("two_keys_in_comment", "conv"),
    ("two_keys_in_value", "gemm --tag conv1"),
    ("two_keys_in_path", "conv -n 1"),
    ("other_ops", "pool -n 1; activ -n 1; softmax -n 1; conv"),
    (
        "related_ops",
        "addlayernorm; t5layernorm; convint8; bnormfp16fp32; groupnorm",
    ),
    ("driver_prefix", "conv -n 1"),
    ("log_line", "conv -n 1"),
    ("count_prefix", "conv -n 1"),
    ("bom", "conv -n 1"),
    ("continuation", "conv -n 1 -c 4"),
    ("open_quote", ""),
    ("aten_prefix", "aten::addmm a; aten::argmax a"),
    ("tabs", "conv -n 1"),
    ("utf16", "conv -n 1"),
    ("latin1", "conv"),
];

pub fn kept_lines(suite: &Suite) -> Result<String> {
    let cases = cases(suite, "load-commands-cases.json")?;
    for case in &cases {
        let name = case["name"].as_str().context("a case has no name")?;
        let bytes = match case["bytes_hex"].as_str() {
            Some(hex) => (0..hex.len())
                .step_by(2)
                .map(|at| u8::from_str_radix(&hex[at..at + 2], 16))
                .collect(),
            None => Ok(Vec::from(
                case["text"].as_str().context("a case has no text")?,
            )),
        }?;
        let expected = match CORRECTED.iter().find(|(corrected, _)| *corrected == name) {
            Some((_, commands)) => (*commands).to_owned(),
            None => serde_json::from_value::<Vec<String>>(case["kept"].clone())?.join("; "),
        };
        let listed = list_text(suite, &[], bytes)?;
        let got = listed
            .rows
            .iter()
            .map(|row| row.args.join(" "))
            .collect::<Vec<_>>()
            .join("; ");
        ensure!(got == expected, "{name} gives `{got}`, not `{expected}`");
        ensure!(
            listed.succeeded == (name != "open_quote"),
            "{name}: {}",
            listed.stderr
        );
    }
    Ok(format!(
        "{} files, {} of them corrected",
        cases.len(),
        CORRECTED.len()
    ))
}

pub fn calls(suite: &Suite) -> Result<String> {
    for (name, expected) in [
        ("log-training.txt", &[4, 4, 4, 2, 2, 2][..]),
        ("log-prefix-variants.txt", &[13, 1, 1, 1, 1, 1]),
        ("log-windows-crlf.txt", &[2]),
        ("log-windows-utf16.txt", &[2]),
        ("list-uniq-c.txt", &[40, 2]),
    ] {
        let listed = list(
            suite,
            &["--unique"],
            &[corpus(suite, &format!("samples/{name}"))?],
        )?;
        let calls: Vec<_> = listed.rows.iter().map(|row| row.calls).collect();
        ensure!(
            listed.succeeded && calls == expected,
            "{name} gives {calls:?}: {}",
            listed.stderr
        );
    }
    let fusilli = list(suite, &[], &lists(suite, "fusilli-")?)?;
    ensure!(
        fusilli.rows.is_empty() && fusilli.stderr.contains("5 Fusilli"),
        "{}",
        fusilli.stderr
    );

    let files = [
        lists(suite, "miopen-")?,
        lists(suite, "boo-2025")?,
        lists(suite, "rocmlir-")?,
    ]
    .concat();
    let mut commands = 0;
    for file in &files {
        commands += std::fs::read_to_string(file)?
            .lines()
            .filter(|line| line.contains(" -") && !line.starts_with('#'))
            .count();
    }
    let rows = list(suite, &["--unique"], &files)?.rows;
    ensure!(
        rows.iter().map(|row| row.calls).sum::<u64>() == commands as u64,
        "a real line is lost"
    );
    ensure!(
        rows.iter().all(|row| row.flops.is_some()),
        "a real line is not understood"
    );
    Ok(format!(
        "5 samples; {commands} real commands are {} problems",
        rows.len()
    ))
}
