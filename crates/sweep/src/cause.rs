//! Which line of a program's errors says what went wrong.

/// Words that name a fault, in lower case.
const FAULTS: [&str; 18] = [
    "error",
    "exception",
    "fatal",
    "panic",
    "assert",
    "fail",
    "fault",
    "cannot",
    "can't",
    "could not",
    "unable to",
    "no such",
    "not found",
    "invalid",
    "denied",
    "out of memory",
    "unrecognized",
    "mismatch",
];
/// How lines begin that come with a fault but do not say which, in lower case.
const ASIDES: [&str; 17] = [
    "note:",
    "help:",
    "hint:",
    "usage:",
    "try ",
    "see ",
    "for more information",
    "for debugging",
    "compile with",
    "make:",
    "make[",
    "ninja:",
    "traceback (",
    "stack backtrace",
    "aborted",
    "***",
    "#",
];

/// The last line that labels itself an error, or else that names a fault, or else that says anything.
pub(crate) fn cause(errors: &str) -> Option<&str> {
    let mut best = None;
    let mut previous = "";
    for line in errors.lines().filter(|line| !line.trim().is_empty()) {
        let candidate = (weight(line, previous), line.trim());
        if best.is_none_or(|(most, _)| candidate.0 >= most) {
            best = Some(candidate);
        }
        previous = line;
    }
    best.map(|(_, line)| line)
}

fn weight(line: &str, previous: &str) -> u8 {
    let text = line.trim().to_lowercase().replace("default", "");
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    // C++ and Rust give the message after the line that announces it.
    let is_announced = previous.contains(" panicked at ") && previous.ends_with(':');
    if is_announced || text.starts_with("what():") {
        4
    } else if ASIDES.iter().any(|aside| text.starts_with(aside)) || has(&["warning"]) {
        0
    } else if line.starts_with([' ', '\t']) {
        // Frames and quoted source are indented.
        1
    } else if has(&[
        "error:",
        "exception:",
        "fatal:",
        "assertion",
        "check failed",
    ]) {
        4
    } else if has(&FAULTS) {
        3
    } else {
        2
    }
}

#[cfg(test)]
mod tests {
    use super::cause;

    #[test]
    fn the_line_that_names_the_fault_is_chosen() {
        // The right line is marked with `>`.
        for marked in [
            "loading\n>no more input",
            ">error: no device\ncleaning up\nexiting with the default status",
            ">cannot open a.mtx\nusage: bench FILE\nTry 'bench --help'.",
            "thread 'main' panicked at a.rs:1:1:\n>index 9 of 3\nnote: run with RUST_BACKTRACE=1",
            "terminate called after throwing an instance of 'X'\n>  what():  bad tile\nAborted",
            "Traceback (most recent call last):\n  raise Error(x)\n>KeyboardInterrupt",
            ">RuntimeError: HIP error: invalid device\nHIP kernel errors might be reported later",
            ">a.cc:3: Assertion `n > 0' failed.\n    #0 0x1 in on_error\n1 test failed",
            ">a.c:1: error: no x\n1 error generated.\nmake: *** [all] Error 1",
            "warning: cannot pin to a core\n>the matrix is singular",
        ] {
            let right = marked.lines().find_map(|line| line.strip_prefix('>'));
            let text = format!("\n{marked}").replace("\n>", "\n");
            assert_eq!(cause(&text), right.map(str::trim));
        }
        assert_eq!(cause(" \n"), None);
    }
}
