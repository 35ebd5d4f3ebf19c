//! `--manifest` and `--check`.

use std::fs;

use crate::{GEMM, RMAX, Scratch, assert_has};

const GENERATE: &str = "--manifest p[1]/m.yaml";
const CHECK: &str = "--manifest p[1]/m.yaml --check";
const MANIFEST: &str = "\
- spec: test/**/*.yaml
  output: bench/{dir}/{stem}.cc
- spec: test\\rmax.yaml
  output: lists/rmax.cc
  template: list.tera
  isa-table: 2026
";

/// A project, in a folder whose name would be a pattern.
fn project() -> Scratch {
    Scratch::of(&[
        ("p[1]/m.yaml", MANIFEST),
        ("p[1]/test/rmax.yaml", RMAX),
        ("p[1]/test/deep/gemm.yaml", GEMM),
        ("p[1]/list.tera", "{{ banner }}\n{{ kernels[0].guard }}\n"),
    ])
}

fn generated_project() -> Scratch {
    let tree = project();
    tree.run(GENERATE, 0);
    tree
}

#[test]
fn a_tree_is_generated_once_from_any_folder() {
    let tree = generated_project();
    assert_has(
        &tree.read("p[1]/bench/deep/gemm.cc"),
        "//   Specification: test/deep/gemm.yaml\n",
    );
    assert_has(&tree.read("p[1]/bench/rmax.cc"), "BENCHMARK_CAPTURE");
    assert_has(&tree.read("p[1]/lists/rmax.cc"), "XNN_ENABLE_SSE2");
    assert!(!tree.rewrites("--manifest ./p[1]/test/../m.yaml", "p[1]/bench/rmax.cc"));
    assert_eq!(tree.run(CHECK, 0).stdout, "");
}

#[test]
fn check_shows_stale_and_missing_files_and_writes_nothing() {
    let tree = generated_project();
    let edited = tree
        .read("p[1]/bench/rmax.cc")
        .replace("UseRealTime", "Edited");
    tree.write("p[1]/bench/rmax.cc", &edited);
    fs::remove_dir_all(tree.path("p[1]/lists")).unwrap();

    let run = tree.run(CHECK, 3);
    assert_has(
        &run.stdout,
        "--- p[1]/bench/rmax.cc\n+++ p[1]/bench/rmax.cc\n@@ -",
    );
    assert_has(&run.stdout, "\n-    ->Edited();\n+    ->UseRealTime();\n");
    assert_has(
        &run.stdout,
        "--- /dev/null\n+++ p[1]/lists/rmax.cc\n@@ -0,0 +1,4 @@\n",
    );
    assert_has(&run.stderr, "1 stale and 1 missing of 3");
    assert_eq!(tree.read("p[1]/bench/rmax.cc"), edited);
    assert!(!tree.path("p[1]/lists").exists());
}

#[test]
fn check_ignores_the_banner_and_line_ends_but_nothing_else() {
    let tree = Scratch::of(&[("s.yaml", RMAX), ("bare.tera", "// A\ntext\n")]);
    let text = tree.run("-s s.yaml", 0).stdout;
    let body = &text[text.find("#include").unwrap()..];
    let banners = [
        ("", 0),
        ("// B\n\n// C\n\n", 0),
        ("/* B\n */\n", 0),
        ("\u{feff}// B\n", 0),
    ];
    for (banner, code) in banners
        .into_iter()
        .chain([("#define B\n", 3), ("/* B */ int b;\n", 3)])
    {
        tree.write("a.cc", format!("{banner}{body}").replace('\n', "\r\n"));
        tree.run("-s s.yaml -b a.cc --check", code);
    }
    tree.write("a.cc", "// B\ntext\n");
    tree.run("-s s.yaml -b a.cc --template bare.tera --check", 3);
}

#[test]
fn check_names_generated_files_that_are_no_longer_covered() {
    let tree = generated_project();
    let by = |script, include| {
        format!(
            "// Auto-generated file. Do not edit!\n//   Generator: {script}\n\n#include <{include}>"
        )
    };
    tree.write(
        "p[1]/bench/older.cc",
        by("tools/generate-gemm-test.py", "benchmark/benchmark.h"),
    );
    tree.write(
        "p[1]/bench/unit.cc",
        by("tools/generate-gemm-test.py", "gtest/gtest.h"),
    );
    tree.write(
        "p[1]/bench/foreign.cc",
        by("tools/other.py", "benchmark/benchmark.h"),
    );
    tree.write("p[1]/bench/by-hand.cc", "int main() {}");
    tree.write(
        "p[1]/other.yaml",
        "- {spec: test/rmax.yaml, output: bench/other.cc}",
    );
    tree.run("--manifest p[1]/other.yaml", 0);
    tree.write(
        "p[1]/sub/m.yaml",
        "- {spec: ../test/rmax.yaml, output: nested.cc}",
    );
    tree.run("--manifest p[1]/sub/m.yaml", 0);
    // One spec is deleted, and one entry with its whole folder.
    fs::remove_file(tree.path("p[1]/test/deep/gemm.yaml")).unwrap();
    tree.write(
        "p[1]/m.yaml",
        MANIFEST.split("- spec: test\\").next().unwrap(),
    );

    let stdout = tree.run(CHECK, 3).stdout;
    let named: Vec<_> = stdout
        .lines()
        .filter_map(|line| line.split(": generated").next())
        .collect();
    assert_eq!(
        named,
        [
            "p[1]/bench/deep/gemm.cc",
            "p[1]/bench/older.cc",
            "p[1]/lists/rmax.cc"
        ]
    );
}

#[test]
fn one_bad_spec_or_output_leaves_every_output_untouched() {
    let tree = project();
    tree.write("p[1]/bench/rmax.cc", "old");
    tree.write("p[1]/test/y.yaml", "- name: y");
    tree.write("p[1]/test/z.yaml", "- nmae: z");
    let stderr = tree.run(GENERATE, 1).stderr;
    assert_has(&stderr, "p[1]/test/y.yaml:1: malformed name");
    assert_has(&stderr, "p[1]/test/z.yaml:1: unknown key `nmae`");

    tree.write("p[1]/test/y.yaml", RMAX);
    tree.write("p[1]/test/z.yaml", RMAX);
    fs::create_dir(tree.path("p[1]/bench/z.cc")).unwrap();
    assert_has(&tree.run(GENERATE, 1).stderr, "z.cc: cannot write it");
    assert_eq!(tree.read("p[1]/bench/rmax.cc"), "old");
    let files = fs::read_dir(tree.path("p[1]/bench")).unwrap().flatten();
    assert_eq!(files.filter(|file| file.path().is_file()).count(), 1);
}

#[test]
fn all_faults_of_a_manifest_come_in_one_go() {
    let manifest = "\
- {spec: a.yaml, ouput: a.cc}
- {spec: 'none/*.yaml', output: '{stem}.cc'}
- {spec: '*.yaml', output: one.cc}
- {spec: a.yaml, output: '{name}.cc'}
- {spec: a.yaml, output: same.cc}
- {spec: b.yaml, output: ./same.cc}
- {spec: b.yaml, output: a.yaml}
- {spec: c.yaml, output: c.cc}
- {spec: a.yaml, output: d.cc, template: gem}
- spec: a.yaml
  output: {stem}.cc
";
    let tree = Scratch::of(&[("a.yaml", RMAX), ("b.yaml", RMAX), ("m.yaml", manifest)]);
    assert_has(&tree.run("--manifest m.yaml", 1).stderr, "needs quotes");
    tree.write("m.yaml", manifest.replace("output: {stem}", "output: e"));
    let stderr = tree.run("--manifest m.yaml", 1).stderr;
    for expected in [
        "m.yaml:1: unknown key `ouput`; did you mean `output`?",
        "m.yaml:2: no file matches `none/*.yaml`",
        "m.yaml:3: 2 specs match, so `output` needs {stem}",
        "m.yaml:4: `{name}.cc` has a placeholder other than",
        "b.yaml: its output same.cc is also the output of a.yaml",
        "b.yaml: its output a.yaml is the same file as the input a.yaml",
        "c.yaml: cannot read it",
        "the built-in templates are reduce and gemm",
    ] {
        assert_has(&stderr, expected);
    }
}

#[test]
fn a_pattern_finds_what_a_shell_would() {
    let specs = [
        "a.yaml",
        ".b.yaml",
        "x/c.yaml",
        "x/y/d.yaml",
        ".z/e.yaml",
        "x.yaml/f.yml",
    ];
    for (pattern, expected) in [
        ("*.yaml", "a"),
        (".*.yaml", ".b"),
        ("*/*.y*", "c f"),
        ("**/*.yaml", "a c d"),
        ("?/**/[!c].yaml", "d"),
        ("**/y/*", "d"),
    ] {
        let tree = Scratch::of(&specs.map(|name| (name, RMAX)));
        std::os::unix::fs::symlink("nowhere", tree.path("x/dangling")).unwrap();
        tree.write(
            "m.yaml",
            format!("- {{spec: '{pattern}', output: 'out/{{stem}}'}}"),
        );
        tree.run("--manifest m.yaml", 0);
        let written = fs::read_dir(tree.path("out")).unwrap().flatten();
        let mut names: Vec<_> = written
            .map(|it| it.file_name().into_string().unwrap())
            .collect();
        names.sort();
        assert_eq!(names.join(" "), expected, "{pattern}");
    }
}
