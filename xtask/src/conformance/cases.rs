//! The manual's recipes against the real llama-bench, Catch2 and Triton, and hyperfine's parameters.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::Suite;
use crate::workspace::{self, installed, stdout, tool};

pub fn check(suite: &Suite) {
    suite.check("the recipe for llama-bench", llama_bench);
    suite.check("the recipe for Catch2", catch2);
    suite.check("the recipe for Triton", triton);
    suite.check("hyperfine's parameters", hyperfine);
}

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("data")
        .join(name)
}

/// A folder in which `old` and `new` each have a link to a file.
fn sides(file: &Path, name: &str) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    for side in ["old", "new"].map(|side| folder.path().join(side)) {
        fs::create_dir(&side)?;
        symlink(file, side.join(name))?;
    }
    Ok(folder)
}

/// Runs the recipe that has `part` in it for one round, and returns its rows.
fn recipe(
    suite: &Suite,
    part: &str,
    folder: &Path,
    variables: &[(&str, PathBuf)],
) -> Result<Vec<Value>> {
    let page = fs::read_to_string(workspace::root().join("docs/cases.md"))?;
    let mut blocks = (page.split("```sh\n").skip(1)).filter_map(|rest| rest.split("```").next());
    let block = blocks
        .find(|it| it.contains(part))
        .context("no such recipe")?;
    let words = shlex::split(&block.replace("\\\n", "")).context("an open quote")?;
    let mut run = suite.binaries.command("benchforge");
    run.args(&words[1..])
        .args(["--rounds", "1", "--format", "json"]);
    run.envs(variables.iter().cloned()).current_dir(folder);
    // One round settles nothing.
    Ok(serde_json::from_str(&stdout(&mut run, 4)?)?)
}

fn cases(rows: &[Value]) -> Vec<&str> {
    rows.iter().filter_map(|row| row["case"].as_str()).collect()
}

fn llama_bench(suite: &Suite) -> Result<String> {
    let folder = sides(&installed("recipes/bin/llama-bench")?, "llama-bench")?;
    let mut model = tool(installed("recipes/python/bin/python3")?)?;
    workspace::run(
        model
            .arg(data("tiny_llama.py"))
            .arg("model.gguf")
            .current_dir(&folder),
    )?;
    let rows = recipe(suite, "llama-bench", folder.path(), &[])?;
    let cases = cases(&rows);
    let is_right = matches!(cases[..], [prompt, text]
        if prompt.starts_with("model=llama") && prompt.ends_with("pp512") && text.ends_with("tg128"));
    ensure!(is_right, "the cases are {cases:?}");
    Ok(cases.join("; "))
}

fn catch2(suite: &Suite) -> Result<String> {
    let (build, prefix) = (tempfile::tempdir()?, installed("recipes")?);
    let (program, prefix) = (build.path().join("bench"), prefix.display());
    let mut compile = tool("c++")?;
    compile
        .arg(data("catch2_benchmarks.cc"))
        .arg("-o")
        .arg(&program);
    compile.args(
        ["-I{}/include", "-L{}/lib", "-Wl,-rpath,{}/lib"]
            .map(|it| it.replace("{}", &prefix.to_string())),
    );
    workspace::run(compile.args(["-lCatch2Main", "-lCatch2"]))?;
    let rows = recipe(
        suite,
        "catch2-bench",
        sides(&program, "catch2-bench")?.path(),
        &[],
    )?;
    let cases = cases(&rows);
    let is_right = matches!(cases[..], [long, "short"] if long.ends_with("onto a second line"));
    ensure!(is_right, "the cases are {cases:?}");
    let [long, short] = [0, 1].map(|row| rows[row]["baseline"].as_f64().unwrap_or(f64::NAN));
    ensure!(
        long > short,
        "a thousand times the work takes {long}, not more than {short}"
    );
    Ok("both benchmarks, by their whole names".into())
}

fn triton(suite: &Suite) -> Result<String> {
    let folder = sides(&data("triton_report.py"), "bench.py")?;
    let mut ask = tool(installed("triton/bin/python3")?)?;
    let packages = stdout(
        ask.args(["-c", "import site; print(site.getsitepackages()[0])"]),
        0,
    )?;
    let variables = [
        ("PATH", installed("recipes/python/bin")?),
        ("PYTHONPATH", packages.trim().into()),
    ];
    let rows = recipe(suite, "bench.py", folder.path(), &variables)?;
    let cases = cases(&rows);
    ensure!(
        cases == ["N=1024", "N=4096", "N=134217728"],
        "the cases are {cases:?}"
    );
    let changes = Vec::from_iter(rows.iter().filter_map(|row| row["change"].as_f64()));
    ensure!(changes == [0.0, 1.0, 0.0], "the changes are {changes:?}");
    Ok("three sizes, of which the one that was halved shows".into())
}

fn hyperfine(suite: &Suite) -> Result<String> {
    let file = tempfile::NamedTempFile::new()?;
    let mut hyperfine = tool("hyperfine")?;
    hyperfine
        .args("-N -r 2 -L n 1,2 -L m a,b --export-json".split(' '))
        .arg(file.path());
    let output = hyperfine.args(["true {n} {m}", "echo {m}"]).output()?;
    ensure!(output.status.success(), "hyperfine failed");
    let mut export = suite.binaries.command("benchforge");
    let records = stdout(
        export.args(["export", "--format", "json"]).arg(file.path()),
        0,
    )?;
    let records: Vec<Value> = serde_json::from_str(&records)?;
    let mut pairs = Vec::from_iter(
        records
            .iter()
            .map(|it| format!("{} {}", it["case"], it["variant"])),
    );
    pairs.dedup();
    let expected = [r#""m=a n=1" "true {n} {m}""#, r#""m=a n=1" "echo {m}""#];
    ensure!(
        pairs.len() == 8 && pairs[..2] == expected,
        "it is read as {pairs:?}"
    );
    Ok("four cases of two commands".into())
}
