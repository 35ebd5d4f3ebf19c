//! Shapes and costs, against what BOO makes of the same commands.

use std::fs;
use std::ops::ControlFlow;
use std::process::Command as Process;

use anyhow::{Context, Result, ensure};
use benchforge_commands::{Command, Dialect, Problem, Reader, Source};
use serde_json::{Value, json};

use super::support::{cases, list_text, lists};
use crate::conformance::Suite;
use crate::workspace::{installed, stdout};

/// Lines that real lists lack, in both dialects.
const UNUSUAL: &str = "\
MIOpenDriver conv -n 2 -c 8 -H 11 -W 13 -k 12 -b 1 -g 4 -V 0 -i 5
MIOpenDriver convfp16 -n 2 -c 8 -H 11 -W 13 -k 12 -y 5 -u 2 -z same -M 0 -F 5
MIOpenDriver conv -n 2 -c 8 -k 8 -g 2 -m trans -u 2 -v 3 -Y 1 -X 2 -p 1 -F 1
MIOpenDriver convbfp16 -n 2 -_ 3 -! 9 -@ 2 -# 2 -$ 1 -^ 2 --in_layout ndhwc
conv -n 2 -I NWC -f NCW -O NWC -W 20 -x 5 -v 2
conv -n 2 -I CHWN -f CHWN -O CHWN -F 10
conv -n 2 -F 7
MIOpenDriver gemm -m 8 -k 4 -n 2
MIOpenDriver gemmfp16 -m 8 -k 4 -n 2 -u 1 -v 1 -b 1 -A 1.0
gemm -m 8 -k 4 -n 2
MIOpenDriver layernormfp16 -X 2x3x4,NCHW -o 2 -e 1e-7 -m 1
layernorm -X 2x3x4x5 -F 14 --use-aten '' --input-permutation 0 2 1 3
";

/// Our shapes, under the names that BOO's signatures give them.
fn shapes(problem: &Problem) -> Value {
    match problem {
        Problem::Conv(conv) => {
            let axes = |field: fn(&_) -> u64| conv.axes.iter().map(field).collect::<Vec<_>>();
            let mut shapes = json!({
                "input_shape": conv.input_shape(),
                "stride": axes(|axis| axis.stride),
                "padding": axes(|axis| axis.padding),
                "dilation": axes(|axis| axis.dilation),
                "output_padding": axes(|axis| axis.output_padding),
                "groups": conv.groups,
                "transposed": conv.transposed,
            });
            let passes = conv.passes;
            let results = [
                (passes.forward, conv.output_shape()),
                (passes.data_gradient, conv.input_shape()),
                (passes.weight_gradient, conv.weight_shape()),
                (passes.bias_gradient, vec![conv.out_channels]),
            ];
            shapes["kernel_shape"] = conv.weight_shape().into();
            shapes["torch_result_shapes"] = results
                .into_iter()
                .filter_map(|(computed, shape)| computed.then_some(shape))
                .collect();
            shapes
        }
        Problem::Gemm(gemm) => json!({
            "a_shape": [gemm.m, gemm.k],
            "b_shape": [gemm.k, gemm.n],
            "transpose_a": u8::from(gemm.transpose_a),
            "transpose_b": u8::from(gemm.transpose_b),
            "torch_result_shapes": [[gemm.m, gemm.n]],
        }),
        Problem::BatchNorm(norm) => json!({ "input_shape": norm.shape }),
        Problem::LayerNorm(norm) => {
            json!({ "input_shape": norm.shape, "normalized_shape": norm.shape[norm.first_axis..] })
        }
        _ => json!({}),
    }
}

fn ensure_agrees(problem: &Problem, signature: &Value, line: &str) -> Result<()> {
    for (key, ours) in shapes(problem).as_object().into_iter().flatten() {
        ensure!(
            *ours == signature[key],
            "`{line}`: our {key} is {ours}, BOO's {}",
            signature[key]
        );
    }
    Ok(())
}

fn commands(text: &str) -> Result<Vec<Command>> {
    let mut commands = Vec::new();
    Reader::default().each_line(Source::new("list", text.as_bytes()), |line| {
        commands.extend(line.left_out().is_none().then(|| line.command()));
        ControlFlow::Continue(())
    })?;
    Ok(commands.into_iter().collect::<Result<_, _>>()?)
}

pub fn recorded_signatures(suite: &Suite) -> Result<String> {
    let mut agreed = 0;
    for case in cases(suite, "signature-cases.json")? {
        let line = case["command"].as_str().context("a case has no command")?;
        // BOO is right where it runs, except that it takes an unknown mode for `conv`.
        if case["torch_result_shapes"].is_array() && !line.contains("-m bogus") {
            ensure_agrees(
                &Problem::parse(&commands(line)?[0]).context(line.to_owned())?,
                &case,
                line,
            )?;
            agreed += 1;
        }
    }
    Ok(format!("{agreed} commands have BOO's shapes"))
}

pub fn unusual_lines(suite: &Suite) -> Result<String> {
    real_parser(suite, UNUSUAL)
}

pub fn real_lists(suite: &Suite) -> Result<String> {
    let mut text = String::new();
    for prefix in ["miopen-", "boo-", "rocmlir-"] {
        for path in lists(suite, prefix)? {
            // The release has no bnorm, and `aten::` lines pass through untouched.
            let list = fs::read_to_string(path)?;
            let known = list
                .lines()
                .filter(|line| !line.starts_with("bnorm") && !line.starts_with("aten::"));
            text.extend(known.flat_map(|line| [line, "\n"]));
        }
    }
    real_parser(suite, &text)
}

/// BOO parses what `--for boo` prints and runs it on tensors without data. That must be the
/// problem of the line as it was written, at the cost that `list` states.
fn real_parser(suite: &Suite, text: &str) -> Result<String> {
    let mut problems = Vec::new();
    for command in commands(text)? {
        problems.extend(
            command
                .rewrite(Dialect::Boo)?
                .into_iter()
                .map(|part| part.problem),
        );
    }
    let rows = list_text(suite, &["--for", "boo"], text)?.rows;

    let folder = tempfile::tempdir()?;
    let [written, rewritten] =
        ["written.txt", "rewritten.txt"].map(|name| folder.path().join(name));
    fs::write(&written, text)?;
    let mut list = suite.binaries.command("boo-commands");
    fs::write(
        &rewritten,
        stdout(
            list.args(["list", "--for", "boo", "--format", "bare"])
                .arg(written),
            0,
        )?,
    )?;
    let mut python = Process::new(installed("boo/bin/python")?);
    let printed = stdout(
        python
            .args(["-c", include_str!("signatures.py")])
            .arg(rewritten),
        0,
    )?;
    let signatures: Vec<Value> = serde_json::from_str(&printed)?;

    ensure!(
        signatures.len() == problems.len() && rows.len() == problems.len(),
        "the counts differ"
    );
    let mut costed = 0;
    for ((problem, signature), row) in problems.iter().zip(&signatures).zip(&rows) {
        let line = row.args.join(" ");
        ensure_agrees(problem, signature, &line)?;
        if let Some(cost) = signature.get("cost") {
            ensure!(
                *cost == json!([row.flops, row.bytes]),
                "`{line}`: PyTorch counts {cost}"
            );
            costed += 1;
        }
    }
    Ok(format!(
        "{} rewritten commands keep their shapes, {costed} have PyTorch's FLOPs and bytes",
        rows.len()
    ))
}
