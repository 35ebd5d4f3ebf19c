//! Input past the limits is refused within little memory and CPU time.

use crate::{Scratch, assert_has};

#[track_caller]
fn refusal(file: &str, spec: &str) -> String {
    let capped = "ulimit -v 200000; ulimit -t 1; RAYON_NUM_THREADS=2 exec";
    let ran = Scratch::of(&[("s.yaml", spec)])
        .shell(&format!("{capped} generate-ukernel-benchmark -s {file}"));
    ran.exits(1).stderr
}

#[test]
fn alias_bombs() {
    let nested = (0..25).map(|n| format!("- &a{} [{}]\n", n + 1, format!("*a{n}, ").repeat(9)));
    let nested = format!("- &a0 x\n{}", nested.collect::<String>());
    let merged =
        (0..12).map(|n| format!("- &a{} {{<<: [{}]}}\n", n + 1, format!("*a{n},").repeat(9)));
    let merged = format!("- &a0 {{name: x}}\n{}", merged.collect::<String>());
    let wide = format!("- &a [{}]\n{}", "x,".repeat(2000), "- *a\n".repeat(2000));
    let long = format!(
        "- &a \"\\t{}\"\n{}",
        "x".repeat(50_000),
        "- *a\n".repeat(5000)
    );
    for bomb in [nested, merged, wide, long] {
        assert_has(&refusal("s.yaml", &bomb), "with its aliases expanded");
    }
}

#[test]
fn deep_nesting() {
    let hidden = ["[\"]\",", "[']',", "[ # ]\n", "[\n- "].map(|level| level.repeat(20_000));
    let below_a_key = |value: &str| format!("- planes:\n    {value}");
    let plain = [
        "[".repeat(1_000_000),
        below_a_key(&"- ".repeat(20_000)),
        "&a [*a]".into(),
    ];
    for spec in hidden[..3].iter().chain(&plain) {
        assert_has(&refusal("s.yaml", spec), "nested more than 128 levels deep");
    }
    assert_has(&refusal("s.yaml", &hidden[3]), "s.yaml:");
}

#[test]
fn an_endless_file() {
    assert_has(&refusal("/dev/zero", ""), "larger than the limit of 16 MiB");
}

#[test]
fn brackets_in_comments_and_strings_are_not_nesting() {
    let entry = |n| format!("- name: xnn_u8_rmax_ukernel__sse_u{n}  # [0, 1)\n  planes: '['\n");
    let text = crate::generate(&(0..300).map(entry).collect::<String>());
    assert_eq!(text.matches("BENCHMARK_CAPTURE").count(), 300);
}
