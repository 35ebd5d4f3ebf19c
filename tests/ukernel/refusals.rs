//! Bad specs: every fault is reported, with its line.

use crate::{GEMM, Scratch, assert_has};

#[track_caller]
fn errors(spec: &str) -> String {
    let tree = Scratch::of(&[("s.yaml", spec), ("out.cc", "old")]);
    let run = tree.run("-s s.yaml -b out.cc", 1);
    assert_eq!(
        (tree.read("out.cc").as_str(), run.stdout.as_str()),
        ("old", "")
    );
    run.stderr
}

/// Each line of the spec comes with part of its error, or with "" if it has none.
#[track_caller]
fn assert_errors(lines: &[(&str, &str)]) {
    let stderr = errors(
        &lines
            .iter()
            .flat_map(|(line, _)| [line, "\n"])
            .collect::<String>(),
    );
    let expected: Vec<_> = (1..)
        .zip(lines)
        .filter(|(_, (_, cause))| !cause.is_empty())
        .collect();
    assert_eq!(stderr.lines().count(), expected.len(), "{stderr}");
    for (error, (number, (_, cause))) in stderr.lines().zip(expected) {
        assert_has(error, &format!("error: s.yaml:{number}: "));
        assert_has(error, cause);
    }
}

#[test]
fn all_faults_of_a_reduce_spec_come_in_one_go() {
    assert_errors(&[
        ("# A comment", ""),
        ("- name: xnn_u8_rdsum_ukernel_7p7x__sse2_c4", ""),
        ("  int: f", "unknown key `int`; did you mean `init`?"),
        ("  pipelined: true", ""),
        ("  prototype: true", ""),
        (
            "- name: xnn_u8_rdsum_ukernel_7p7x__sse2_c4",
            "repeated kernel",
        ),
        (
            "  init: 7",
            "`init` must be a C identifier, not the number 7",
        ),
        (
            "- name: xnn_u8_rdsum_ukernel_3p3x__sse2_c4",
            "repeated label `u8_rdsum/sse2_c4`",
        ),
        ("  init: [f]", "not a list"),
        (
            "  name: xnn_u8_rsum_ukernel__sse2",
            "repeated key `name`, first given on line 8",
        ),
        (
            "- name: xnn_u8_rsum_ukernel__avx512_u4",
            "did you mean `avx512f`?",
        ),
        ("  init: f); evil(", "must be a C identifier"),
        (
            "- name: xnn_u8_rsum_ukernel__avx512bf16",
            "is in the 2026 ISA table",
        ),
        (
            "- name: xnn_u8_rsum_ukernel__aarch64_avx2",
            "`aarch64` and `avx2` share no",
        ),
        ("- name: xnn_u8_rsum_ukernel__amd64_neon", "contradictory"),
        ("- name: xnn_u8_rsum_ukernel__neon_avx", "contradictory"),
        ("- name: xnn_u8_rsum_ukernel__amd64_avx2", ""),
        ("  cpp-check: \"A\\n#error\"", "must be one line"),
        (
            "- name: xnn_u8_rsum_ukernel_neon",
            "expected two underscores",
        ),
        (
            "- name: xnn_u8_rsum_ukernel__neon;",
            "only lower-case letters",
        ),
        ("- name: xnn_rsum_ukernel__neon", "has no data type"),
        ("- name: 3", "must be a kernel's name"),
        ("- init: f", "has no `name`"),
        (
            "- xnn_u8_rsum_ukernel__neon",
            "expected keys, as in `- name: KERNEL`",
        ),
    ]);
}

#[test]
fn all_faults_of_a_gemm_spec_come_in_one_go() {
    assert_errors(&[
        ("- name: xnn_f32_gemm_ukernel_1x4__sse", "needs a `k-block`"),
        ("- name: xnn_f32_gemm_ukernel_1x4c2s4__sse", ""),
        ("  k-block: 4", "at least kr * sr = 8"),
        (
            "- {name: xnn_f32_gemm_ukernel__sse, k-block: 1}",
            "needs a tile",
        ),
        (
            "- {name: xnn_f32_gemm_ukernel_0x4__sse, k-block: 1}",
            "needs a tile",
        ),
        (
            "- {name: xnn_f32_gemm_ukernel_1x4v__sse, k-block: 1}",
            "only RISC-V",
        ),
        (
            "- {name: xnn_qd8_gemm_ukernel_1x4v__rvv, k-block: 1}",
            "must be f32, f16, qs8 or qu8",
        ),
        (
            "- {name: xnn_qp8_gemm_ukernel_1x4__sse_mstep0, k-block: 1}",
            "`mstep` of 0",
        ),
        (
            "- {name: xnn_f32_gemm_ukernel_2x4__sse, k-block: 1, pack-lh-fn: f}",
            "or neither",
        ),
        (
            "- {name: xnn_f32_gemm_ukernel_3x4__sse, k-block: 1, arch-flags: a /* b}",
            "one line",
        ),
        (
            "- {name: my_f32_gemm_ukernel_3x4__sse, k-block: 1}",
            "repeated label",
        ),
    ]);
}

#[test]
fn a_family_without_a_template_is_told_how_to_get_one() {
    let stderr = errors("- name: xnn_f32_vadd_ukernel__sse\n- name: xnn_f32_vadd_ukernel__avx");
    assert_has(
        &stderr,
        "s.yaml:1: there is no built-in template for `vadd` kernels\nhelp:",
    );
    assert_has(&stderr, "--template FILE");
    let mixed = errors(&format!("{GEMM}- name: xnn_u8_rmax_ukernel__sse"));
    assert_has(
        &mixed,
        "s.yaml:3: no built-in template takes `rmax` kernels together with gemm",
    );
}

#[test]
fn a_file_that_is_no_list_is_named() {
    assert_has(
        &errors("# Nothing\n"),
        "s.yaml:1: expected a list of entries",
    );
    assert_has(&errors("\nname: a"), "s.yaml:2: expected a list of entries");
    assert_has(&errors("- name: a\n- name: [b\n"), "bad YAML");
    assert_has(&errors("- name: a\n\tinit: f"), "not tabs");
    for check in ["!IOS", "!IOS && ARM"] {
        assert_has(
            &errors(&format!("- name: a\n  cpp-check: {check}")),
            "`!` needs quotes",
        );
    }
    assert_has(&errors("- name: a\n\n- name: b\0"), "s.yaml:3: bad YAML");
    assert_has(
        &Scratch::new().run("-s none.yaml", 1).stderr,
        "none.yaml: cannot read it",
    );
}

#[test]
fn text_pasted_from_a_page_has_its_cause_named() {
    let spec = "- name:\u{a0}xnn_u8_rmax_ukernel__sse2_u16\n  init: f\n";
    assert_has(&errors(spec), "the line before has a no-break space");

    let tree = Scratch::of(&[("s.yaml", GEMM), ("isa.json", "\n// ours\n{}")]);
    tree.run("-s s.yaml --isa-table isa.json", 1)
        .says("isa.json:2: not JSON: expected value")
        .says("\n    // ours\n");
}

#[test]
fn an_entry_without_text_is_named_on_its_own_line() {
    let good = ("- name: xnn_u8_rmax_ukernel__sse2", "");
    assert_errors(&[
        good,
        ("", ""),
        ("- 5", "entry 2 is a bare value"),
        ("# A comment", ""),
        ("-", "entry 3 is a bare value"),
        ("- true", "entry 4 is a bare value"),
        ("- \"n\\x61me\": 1.5", "not the number 1.5"),
        ("  7: 8", "unknown key `7`"),
    ]);
    for entry in ["- {}", "- []", "- [1]", "- !tag 1"] {
        assert_errors(&[good, ("", ""), (entry, "expected an entry's keys")]);
    }
}

#[test]
fn merged_keys_are_checked_where_they_are_merged() {
    assert_errors(&[
        (
            "- &a {name: xnn_u8_rmax_ukernel__sse2_u1, planes: {1.5: 2}}",
            "a key must be text",
        ),
        ("- name: xnn_u8_rmax_ukernel__sse2_u2", ""),
        ("  <<: {<<: {init: 7}}", "must be a C identifier"),
        (
            "- {name: xnn_u8_rmax_ukernel__sse2_u3, <<: 1}",
            "`<<` merges mappings",
        ),
    ]);
}
