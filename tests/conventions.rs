//! What all six binaries have in common.

use std::process::{Command, Output, Stdio};

const BINARIES: [&str; 6] = [
    env!("CARGO_BIN_EXE_amdhsa-kernels"),
    env!("CARGO_BIN_EXE_benchforge"),
    env!("CARGO_BIN_EXE_boo-commands"),
    env!("CARGO_BIN_EXE_generate-ukernel-benchmark"),
    env!("CARGO_BIN_EXE_mlir-mbr"),
    env!("CARGO_BIN_EXE_rocsparse-bench-execute"),
];

fn stdout(binary: &str, arguments: &[&str]) -> String {
    let Output { status, stdout, .. } = Command::new(binary).args(arguments).output().unwrap();
    assert!(status.success(), "{binary} {arguments:?}");
    String::from_utf8(stdout).unwrap()
}

#[test]
fn every_help_ends_with_examples() {
    for binary in BINARIES {
        let help = stdout(binary, &["--help"]);
        let listed = help
            .split_once("Commands:\n")
            .map_or("", |(_, rest)| rest)
            .lines()
            .take_while(|line| !line.is_empty());
        let subcommands = listed
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .filter(|name| !["", "help"].contains(name));
        for help in subcommands
            .map(|name| stdout(binary, &[name, "--help"]))
            .chain([help.clone()])
        {
            let (_, examples) = help
                .rsplit_once("\nExamples:\n")
                .unwrap_or_else(|| panic!("{help}"));
            assert!(
                examples.contains(binary.rsplit('/').next().unwrap())
                    && !examples.contains("Options:"),
                "{help}"
            );
        }
    }
}

#[test]
fn each_has_a_version_a_man_page_and_completions() {
    for binary in BINARIES {
        let name = binary.rsplit('/').next().unwrap();
        assert_eq!(
            stdout(binary, &["--version"]),
            format!("{name} {}\n", env!("CARGO_PKG_VERSION"))
        );
        assert!(stdout(binary, &["--generate", "man"]).contains(&format!(".TH {name} 1")));
        assert!(stdout(binary, &["--generate", "zsh"]).starts_with(&format!("#compdef {name}")));
    }
}

#[test]
fn wrong_usage_exits_2() {
    for binary in BINARIES {
        let output = Command::new(binary).arg("--no-such-flag").output().unwrap();
        assert_eq!(
            (output.status.code(), output.stdout.len()),
            (Some(2), 0),
            "{binary}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_benchforge"));
    let output = command
        .args(["run", "--dry-run", "true"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn colour_and_logs_follow_the_environment() {
    let stderr = |arguments: &[&str], variables: &[(&str, &str)]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_benchforge"));
        command
            .args(["compare", "nothing"])
            .args(arguments)
            .env_clear()
            .envs(variables.iter().copied());
        String::from_utf8(command.output().unwrap().stderr).unwrap()
    };
    assert!(stderr(&[], &[("CLICOLOR_FORCE", "1")]).contains('\x1b'));
    assert!(!stderr(&[], &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\x1b'));
    assert!(!stderr(&[], &[]).contains("INFO"));
    assert!(stderr(&["-v"], &[]).contains("INFO"));
    assert!(stderr(&[], &[("RUST_LOG", "benchforge=info")]).contains("INFO"));
}
