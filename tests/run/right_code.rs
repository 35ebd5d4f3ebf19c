//! A verdict is about the code that the user meant, as it was when the run began.

use crate::Scratch;

const RUN: &str = r"run -o out --metric 'cycles=(\d+)'";

impl Scratch {
    fn script(&self, path: &str, text: &str) {
        let folder = std::path::Path::new(path).parent().unwrap().display();
        self.shell(&format!("mkdir -p ./{folder}")).exits(0);
        self.write(path, format!("#!/bin/sh\n{text}\n"));
        self.shell(&format!("chmod +x {path}")).exits(0);
    }

    /// A `libk.so` whose `cost` returns a number.
    fn library(&self, folder: &str, cost: u32) {
        self.write(
            "k.cc",
            format!("extern \"C\" int cost() {{ return {cost}; }}"),
        );
        let build = format!("mkdir -p {folder} && c++ -shared -fPIC k.cc -o {folder}/libk.so");
        self.shell(&build).exits(0);
    }

    /// A program that prints that number, and looks for the library in `folder`.
    fn app(&self, path: &str, folder: &str) {
        let main = "int main() { printf(\"%d\\n\", ((int (*)())dlsym(dlopen(\"libk.so\", 1), \"cost\"))()); }";
        self.write(
            "app.cc",
            format!("#include <dlfcn.h>\n#include <stdio.h>\n{main}"),
        );
        self.shell(&format!("c++ app.cc -ldl -Wl,-rpath,'{folder}' -o {path}"))
            .exits(0);
    }
}

#[test]
fn a_changed_program_refuses_a_resume_however_the_command_is_spelled() {
    for form in [
        "$PWD/new/app",
        "env -C new ./app",
        "PATH=new app",
        "sh -s < new/app",
        "./wrapper",
    ] {
        let scratch = Scratch::new();
        scratch.script("new/app", "echo 100");
        scratch.script("wrapper", "cd new && ./app");
        let run = format!("{RUN} --rounds 1 '{form}'");
        scratch.run(&run).exits(0);
        scratch.shell("touch new/app").exits(0);
        scratch.run(&format!("{run} --resume")).exits(0);
        scratch.script("new/app", "echo 150");
        scratch
            .run(&format!("{run} --resume"))
            .exits(1)
            .says("new/app changed");
    }
}

#[test]
fn so_do_a_library_opened_at_run_time_a_module_and_a_named_input() {
    let scratch = Scratch::new();
    scratch.library("lib", 100);
    scratch.app("app", "$ORIGIN/lib");
    scratch.write("kernel.py", "COST = 100");
    scratch
        .shell("python3 -m compileall -q kernel.py; mkdir data; echo 1 | tee data/a > in")
        .exits(0);
    for (command, file) in [
        ("./app", "lib/libk.so"),
        (
            "python3 -c \"import kernel; print(kernel.COST)\"",
            "kernel.py",
        ),
        ("dd if=in", "in"),
        ("cat data/*", "data/a"),
    ] {
        scratch.shell("rm -rf out").exits(0);
        let run = format!("{RUN} --rounds 1 '{command}'");
        scratch.run(&run).exits(0);
        scratch.shell(&format!("echo >> {file}")).exits(0);
        let refusal = format!("{file} changed");
        scratch
            .run(&format!("{run} --resume"))
            .exits(1)
            .says(&refusal);
    }
}

#[test]
fn what_a_benchmark_writes_is_no_input() {
    let scratch = Scratch::new();
    scratch.write("made.sh", "");
    let run = format!(
        "{RUN} --rounds 3 'cat made.sh > /dev/null; echo \"echo 1 # $$\" > made.sh; sh made.sh'"
    );
    scratch.run(&run).exits(0);
    scratch.write("made.sh", "other");
    scratch.run(&format!("{run} --resume")).exits(0);
}

#[test]
fn a_change_during_the_run_fails_it_for_every_reader() {
    let scratch = Scratch::new();
    scratch.script("inner", "echo 100");
    let rebuilds = "echo >> count; [ $(wc -l < count) != 3 ] || echo 'echo 150' >> inner; echo 150";
    scratch.script("new", rebuilds);
    scratch.script("old", "./inner");
    scratch
        .run(&format!("{RUN} ./old ./new"))
        .exits(1)
        .says("inner changed during the run");
    scratch.run("compare out").exits(1);
    scratch.run(&format!("{RUN} ./old ./new --resume")).exits(1);
}

#[test]
fn a_side_may_not_load_the_others_library() {
    let scratch = Scratch::new();
    let run = |code| {
        scratch.shell("rm -rf out").exits(0);
        scratch.run(&format!("{RUN} old/app new/app")).exits(code)
    };
    scratch.library("new", 150);
    scratch.app("new/app", &scratch.path("new").display().to_string());
    scratch.shell("mkdir old; cp new/app old").exits(0);
    run(1).says("`old/app` loads new/libk.so");
    scratch.library("old", 100);
    run(1).says("in place of its own old/libk.so");
    scratch
        .run(&format!("{RUN} old/app new/app --resume"))
        .exits(1);
    scratch.app("old/app", "$ORIGIN");
    run(3);
}

#[test]
fn nor_import_the_others_module() {
    let scratch = Scratch::new();
    for (side, cost) in [("old", 100), ("new", 150)] {
        scratch.shell(&format!("mkdir -p {side}/src")).exits(0);
        scratch.write(&format!("{side}/src/kernel.py"), format!("COST = {cost}"));
        scratch.write(
            &format!("{side}/bench.py"),
            "import kernel; print(kernel.COST)",
        );
    }
    let mut run = scratch.command(&format!(
        "{RUN} 'python3 old/bench.py' 'python3 new/bench.py'"
    ));
    let ran = crate::Ran::of(run.env("PYTHONPATH", scratch.path("new/src")));
    ran.exits(1).says("in place of its own old/src/kernel.py");
}

#[test]
fn no_secret_is_stored_or_shown() {
    let scratch = Scratch::new();
    scratch.script("app", r#"echo "denied: $API_TOKEN at $1" >&2; exit 1"#);
    let command = "API_TOKEN=HUSHtoken ./app http://me:HUSHword@localhost/";
    let ran = scratch
        .run(&format!("run -vv -o out '{command}' '{command} x'"))
        .exits(1);
    let kept =
        scratch.shell("cat out/journal.jsonl out/logs/*; benchforge report --format html out");
    for text in [&ran.stdout, &ran.stderr, &kept.stdout] {
        assert!(text.contains("***") && !text.contains("HUSH"), "{text}");
    }
}
