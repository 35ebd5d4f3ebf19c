//! Lists of cases, tables in a command's output, and CSV.

use std::fs;

use anyhow::Result;

use super::Bench;
use super::timing::Process;
use crate::workspace::tool;

pub fn measure(bench: &Bench) -> Result<()> {
    let folder = bench.scratch.path();
    let out = folder.join("out");
    let empty = || Ok(fs::create_dir_all(&out).and_then(|()| fs::remove_dir_all(&out))?);
    let benchforge = |arguments: &[&str]| {
        let mut command = bench.binaries.command("benchforge");
        Process::new(command.args(arguments).current_dir(folder)).prepare(empty)
    };
    let sweep = ["-P", "n", "1", "100", "true {n}"];
    for rounds in ["10", "100"] {
        let mut hyperfine = tool("hyperfine")?;
        hyperfine
            .args(["-N", "--warmup", "1", "--runs", rounds])
            .args(sweep);
        bench.processes(
            "`benchforge run -P`, with its journal",
            &format!("100 values of `true`, {rounds} rounds"),
            benchforge(&[&["run", "-o", "out", "--rounds", rounds], &sweep[..]].concat()),
            Some(("`hyperfine -N`", Process::new(&hyperfine))),
        )?;
    }

    let write = |name: &str, head: &str, count: usize, line: &dyn Fn(usize) -> String| {
        fs::write(
            folder.join(name),
            head.to_owned() + &String::from_iter((0..count).map(line)),
        )
    };
    for count in [1_000, 1_000_000] {
        let shape = |case| {
            format!(
                "-f gemm -m {} -n {} -k 4096 -r f16_r\n",
                case / 1000,
                case % 1000
            )
        };
        write("cases", "", count, &shape)?;
        let input = format!("{count} cases");
        let run = ["run", "--cases", "cases", "true {}", "echo {}"];
        let dry_run = benchforge(&[&run[..], &["--dry-run"]].concat());
        bench.processes(
            "`benchforge run --cases --dry-run`, two commands",
            &input,
            dry_run,
            None,
        )?;
        // One case's jobs are all that is added to planning every case and opening the journal.
        let shard = format!("1/{count}");
        let one_shard =
            benchforge(&[&run[..], &["-o", "out", "--rounds", "1", "--shard", &shard]].concat());
        bench.processes(
            "`benchforge run --cases`, a shard of one case",
            &input,
            one_shard,
            None,
        )?;
    }
    for count in [100, 10_000] {
        write("table", "", count, &|row| {
            format!("M={row} {}.5 GFLOP/s\n", row + 1)
        })?;
        let metric = r"speed=M=(?<case_M>\d+) (?<value>\S+) (?<unit>\S+)";
        let run = benchforge(&[
            "run",
            "-o",
            "out",
            "--metric",
            metric,
            "cat table",
            "cat  table",
        ]);
        bench.processes(
            "`benchforge run`, a table to its verdicts",
            &format!("{count} rows"),
            run,
            None,
        )?;
    }
    for count in [1_000, 1_000_000] {
        let row = |row| format!("gemm/{},time,{},ns\n", row / 10, 1000 + row % 10);
        write("rows.csv", "case,metric,value,unit\n", count, &row)?;
        let compare = benchforge(&["compare", "rows.csv", "rows.csv"]);
        bench.processes(
            "`benchforge compare`, CSV",
            &format!("{count} rows a side"),
            compare,
            None,
        )?;
    }
    Ok(())
}
