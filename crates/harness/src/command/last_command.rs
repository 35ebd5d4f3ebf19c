//! Letting a script's last command take the shell's place.
//!
//! Linux tells how long a process waited for a core, but not how long its children did. So
//! `N=1 ./app > out` is only measured well on a busy machine as `N=1 exec ./app > out`.

use std::sync::LazyLock;

use regex::Regex;

/// Commands that the shell runs itself, although some are programs too, and words that end a block.
const BUILT_IN: &str = ". : ! [ alias break cd command continue done echo esac eval exec exit export \
                        false fi kill printf pwd read return set shift test true ulimit umask unset wait";

/// Puts `exec` before the last command, if the script is a plain list and that changes nothing else.
pub(super) fn exec(script: &mut String) {
    static LIST: LazyLock<Regex> = LazyLock::new(|| {
        let word = r#"(?:[^[:space:];&|(){}`#'"\\]|[<>]&|\$\{[[:word:]]+\}|'[^']*'|"[^"\\`]*")+"#;
        let earlier = format!(r"(?:(?: *{word})+ *(?:;|&&))*");
        let list = format!(r"^{earlier} *(?:[[:word:]]+=(?:{word})? +)*({word})(?: +{word})* *$");
        Regex::new(&list).expect("a valid expression")
    });
    let Some(program) = LIST.captures(script).and_then(|groups| groups.get(1)) else {
        return;
    };
    let (name, start) = (program.as_str(), program.start());
    let is_program = !name.contains(['<', '>', '='])
        && (name.contains('/') || !name.contains(['$', '\'', '"']))
        && !BUILT_IN.split_whitespace().any(|word| word == name);
    if is_program && !script.split([' ', ';', '&']).any(|word| word == "trap") {
        script.insert_str(start, "exec ");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_program_at_the_end_of_a_plain_list_replaces_the_shell() {
        for expected in [
            "exec ./app > out 2>&1",
            "N=1 M='a b' exec app \"$1\"",
            "cd 'a;b' && N= exec ${PWD}/app *.csr",
            "echo 1 > out",
            "N=1",
            "./app &",
            "./a || ./b",
            "< in ./app",
            "$APP x",
            "for i in 1 2; do ./app; done",
            "trap 'rm x' EXIT; ./app",
            "f() { :; }; f",
        ] {
            let mut script = expected.replace("exec ", "");
            super::exec(&mut script);
            assert_eq!(script, expected);
        }
    }
}
