//! `boo-commands` and its libraries, beside `awk`, BOO's own loader and a shell loop.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use benchforge_commands::{Dialect, Reader, Source};
use benchforge_timing_args::Flags;

use super::Bench;
use super::timing::Process;
use crate::workspace::tool;

const PROGRAM: &str = "boo-commands";
const AWK_HASH: &str = "{ n[$0]++ } END { for (line in n) print n[line], line }";

/// Runs the original `load_commands` and timing parser on a file. Its registry of ops, whose import
/// loads PyTorch for seconds, is replaced by the same test for substrings.
const ORIGINAL: &str = r#"
import runpy, shlex, sys, types
class Registry:
    @staticmethod
    def find_key_from_command(line):
        return next((key for key in ("conv", "gemm", "layernorm", "bnorm") if key in line), None)
sys.modules["iree.turbine.kernel.boo.op_exports.registry"] = types.SimpleNamespace(BooOpRegistry=Registry)
original = runpy.run_path(sys.argv[1])
parser = original["get_timing_parser"]()
for line in original["load_commands"](sys.argv[2]):
    print(*parser.parse_known_args(shlex.split(line))[1])
"#;

/// Prints what MIOpenDriver would, at once, so that only the runner's own time is left.
const INSTANT_DRIVER: &str =
    "#!/bin/sh\necho 'GPU Kernel Time Forward Conv. Elapsed: 0.05 ms (average)'\n";

pub fn measure(bench: &Bench) -> Result<()> {
    let mut real = Vec::new();
    for entry in fs::read_dir(bench.material.shared("corpus/drivers/lists")?)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with("miopen-") {
            real.extend(fs::read_to_string(entry.path())?.lines().map(String::from));
        }
    }
    real.sort();
    logs(bench, &real)?;
    gemm_logs(bench)?;
    lists(bench, &real)?;
    runs(bench)
}

fn write(bench: &Bench, count: usize, mut line: impl FnMut(usize) -> String) -> Result<PathBuf> {
    let path = bench.scratch.path().join("input.txt");
    let mut file = BufWriter::new(File::create(&path)?);
    (0..count).try_for_each(|index| writeln!(file, "{}", line(index)))?;
    file.flush()?;
    Ok(path)
}

fn list(bench: &Bench, flags: &[&str], file: &Path) -> Process<'static> {
    Process::new(
        bench
            .binaries
            .command(PROGRAM)
            .arg("list")
            .args(flags)
            .arg(file),
    )
}

/// Logs of calls that are drawn from MIOpen's model lists.
fn logs(bench: &Bench, real: &[String]) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut call = || {
        format!(
            "Command [LogCmdConvolution] {}",
            real[random.usize(..real.len())]
        )
    };
    let against_awk = |input: &str, log: &Path, program: &str| {
        let awk = Process::new(tool("awk")?.arg(program).arg(log));
        bench.processes(
            "`boo-commands list --unique`",
            input,
            list(bench, &["--unique"], log),
            Some(("`awk` hash", awk)),
        )
    };
    for (input, calls) in [
        ("log of 2,200 calls", 2_200),
        ("log of 220,000 calls", 220_000),
        ("1 GB log of 2.2 million calls", 2_200_000),
    ] {
        let log = write(bench, calls, |_| format!("MIOpen(HIP): {}", call()))?;
        against_awk(input, &log, AWK_HASH)?;
        bench.call("`commands::Reader::tally`", input, || {
            Ok(Reader::default().tally(Source::open(&log, &[])?, |_| {})?)
        })?;
    }
    let log = write(bench, 2_000_000, |index| match index % 4 {
        0 => format!(
            "{} MIOpen(HIP){:8.3}: {}",
            4100 + index % 7,
            index as f64 / 1e3,
            call()
        ),
        1 => format!("step {index}: loss 2.5, 1234.5 images a second"),
        _ => "MIOpen(HIP): Info2 [GetInvoker] Returning an invoker for problem 64x56x56x3x3".into(),
    })?;
    let program = r#"sub(/.*\[LogCmdConvolution\] /, "") { n[$0]++ } END { for (line in n) print n[line], line }"#;
    against_awk("500,000 timed calls among 2 million lines", &log, program)
}

/// hipBLASLt's logs of a language model: five GEMMs, each for up to `tokens` tokens at a time.
fn gemm_logs(bench: &Bench) -> Result<()> {
    const WEIGHTS: [(u32, u32); 5] = [
        (6144, 4096),
        (4096, 4096),
        (28672, 4096),
        (4096, 14336),
        (128_256, 4096),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (input, calls, tokens) in [
        ("hipBLASLt log of 20,000 calls", 20_000, 64),
        ("1 GB hipBLASLt log, 1,280 problems", 2_100_000, 256),
        ("1 GB hipBLASLt log, 20,480 problems", 2_100_000, 4096),
    ] {
        let log = write(bench, calls, |call| {
            let ((m, k), n) = (WEIGHTS[call % WEIGHTS.len()], random.u32(1..=tokens));
            format!(
                "hipblaslt-bench --api_method c -m {m} -n {n} -k {k} --lda {k} --ldb {k} --ldc {m} \
                 --ldd {m}  --stride_a 0 --stride_b 0 --stride_c 0 --stride_d 0  --alpha 1.000000 \
                 --beta 0.000000 --transA T --transB N --batch_count 1 --scaleA 0 --scaleB 0  \
                 --a_type bf16_r --b_type bf16_r --c_type bf16_r --d_type bf16_r --scale_type f32_r \
                 --bias_type f32_r   --compute_type f32_r --algo_method index --solution_index 71234 \
                 --activation_type none --any_stride --rotating 0 --cold_iters 0 --iters 0 "
            )
        })?;
        let awk = Process::new(tool("awk")?.arg(AWK_HASH).arg(&log));
        let ours = list(bench, &["--unique"], &log);
        bench.processes(
            "`boo-commands list --unique`",
            input,
            ours,
            Some(("`awk` hash", awk)),
        )?;
    }
    Ok(())
}

/// Lists in which every line is another problem.
fn lists(bench: &Bench, real: &[String]) -> Result<()> {
    let original = bench.material.shared("originals/boo_utils.py")?;
    for (input, count) in [
        ("720 commands", 720),
        ("5,000 commands", 5_000),
        ("50,000 commands", 50_000),
    ] {
        let line =
            |index: usize| format!("{} -n {}", real[index % real.len()], 1 + index / real.len());
        let file = write(bench, count, line)?;
        let mut python = Command::new("/usr/bin/python3");
        let peer = Process::new(python.args(["-c", ORIGINAL]).arg(&original).arg(&file));
        bench.processes(
            "`boo-commands list`",
            input,
            list(bench, &[], &file),
            Some(("original", peer)),
        )?;
        let flags = ["--unique", "--for", "boo"];
        bench.processes(
            "`boo-commands list --unique --for boo`",
            input,
            list(bench, &flags, &file),
            None,
        )?;
        let commands: Vec<_> = (0..count)
            .map(|index| {
                let words: Vec<_> = line(index).split(' ').skip(1).map(String::from).collect();
                benchforge_commands::Command::new(Dialect::Miopen, &words)
            })
            .collect();
        bench.call("`timing_args::Flags::lift`", input, || {
            commands.iter().try_for_each(|command| {
                Ok(Flags::lift(command.words()).map(|lifted| drop(black_box(lifted)))?)
            })
        })?;
        bench.call("`commands::Command::rewrite`", input, || {
            commands.iter().try_for_each(|command| {
                Ok(command
                    .rewrite(Dialect::Boo)
                    .map(|parts| drop(black_box(parts)))?)
            })
        })?;
    }
    Ok(())
}

fn runs(bench: &Bench) -> Result<()> {
    let driver = bench.scratch.path().join("driver.sh");
    fs::write(&driver, INSTANT_DRIVER)?;
    for (input, count) in [
        ("10 problems", 10),
        ("200 problems", 200),
        ("2,000 problems", 2_000),
    ] {
        let file = write(bench, count, |index| format!("conv -n {} -F 1", index + 1))?;
        let mut ours = bench.binaries.command(PROGRAM);
        ours.args([
            "run",
            "--for",
            "miopen",
            "--iter",
            "10",
            "--driver",
            "sh driver.sh",
        ])
        .arg(&file);
        let mut xargs = tool("xargs")?;
        xargs
            .args(["-L1", "-a"])
            .arg(&file)
            .args(["sh", "driver.sh"]);
        let [ours, xargs] =
            [ours, xargs].map(|mut command| Process::new(command.current_dir(&bench.scratch)));
        bench.processes(
            "`boo-commands run`, instant driver",
            input,
            ours,
            Some(("`xargs`", xargs)),
        )?;
    }
    Ok(())
}
