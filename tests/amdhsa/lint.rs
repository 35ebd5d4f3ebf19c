use super::*;

fn rules(text: String) -> Vec<String> {
    let folder = Scratch::new().with("k.s", GFX908.to_owned() + &text);
    let is_clean = folder.run("lint k.s").code == Some(0);
    folder.rows("lint k.s", if is_clean { 0 } else { 3 }, "rule")
}

#[test]
fn metadata_is_held_to_its_descriptor() {
    let with = |vgprs: u32, keys: &str| rules(block("k", vgprs, "") + &metadata("k", keys));
    assert_eq!(
        with(
            8,
            ".group_segment_fixed_size: 4, .private_segment_fixed_size: 4"
        ),
        ["lds-mismatch", "scratch-mismatch"]
    );
    assert_eq!(with(64, ".vgpr_count: 8"), ["vgpr-mismatch"]);
    assert_eq!(with(8, ".vgpr_count: 64"), ["vgpr-mismatch"]);
    assert!(with(64, ".vgpr_count: 52").is_empty(), "both give 4 waves");
    assert!(with(64, ".vgpr_count: 8, .agpr_count: 64").is_empty());
    assert_eq!(
        rules(block("k", 8, "") + &metadata("old", "")),
        ["no-descriptor"]
    );
}

#[test]
fn only_a_compiler_s_own_padding_is_excused() {
    let compiled = metadata("k", ".vgpr_count: 8")
        .replace("amdhsa.kernels", "amdhsa.target: t\namdhsa.kernels");
    assert!(rules(block("k", 85, "") + &compiled).is_empty());
    assert_eq!(rules(block("k", 128, "") + &compiled), ["vgpr-mismatch"]);
    assert_eq!(
        rules(block("k", 85, "") + &metadata("k", ".vgpr_count: 8")),
        ["vgpr-mismatch"]
    );
}

#[test]
fn a_custom_kernel_is_named_after_its_file() {
    let custom = |name| {
        block(name, 8, "")
            + &metadata(name, "").replace("amdhsa.kernels", "custom.config: {}\namdhsa.kernels")
    };
    assert!(rules(custom("k")).is_empty());
    assert_eq!(rules(custom("other")), ["custom-name"]);
}

#[test]
fn duplicates_are_of_one_name_and_target() {
    let template = format!(
        "{GFX908}.section .text.t,\"axG\",@progbits,t,comdat\n{}",
        block("t", 8, "")
    );
    let folder = Scratch::new()
        .with("a.s", template.clone() + &block("k", 8, ""))
        .with("b.s", GFX908.replace("908", "906") + &block("k", 8, ""))
        .with("c.s", template + &block("k", 8, ""))
        .with_data("host.o")
        .with_data("gfx942.hsaco");
    assert_eq!(
        folder.text("lint .", 3),
        "./c.s:8: duplicate: k (gfx908): also defined in ./a.s\n1 finding in 29 kernels\n"
    );
}

#[test]
fn a_lint_of_no_kernels_is_no_pass() {
    let folder = Scratch::new()
        .with("empty/notes.md", "")
        .with("host.s", "s_nop 0")
        .with_data("gfx942.hsaco");
    for words in ["empty", "host.s", "gfx942.hsaco --target gfx90a"] {
        folder.fails(&format!("lint {words}"), "nothing was checked");
    }
}
