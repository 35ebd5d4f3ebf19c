use serde_json::json;

use super::*;

const KEYS: &str = "status name target what old new";

/// A saved list, from `name target occupancy spills` for each kernel.
pub fn saved(kernels: &[&str]) -> String {
    let row = |kernel: &&str| {
        let words: Vec<_> = kernel.split(' ').collect();
        let [occupancy, spills] = [2, 3].map(|index| words[index].parse::<u32>().ok());
        json!({ "name": words[0], "target": words[1], "occupancy": occupancy, "vgpr_spills": spills })
    };
    Value::from_iter(kernels.iter().map(row)).to_string()
}

#[track_caller]
fn check(old: &[&str], new: &[&str], exit_code: i32, changes: &[&str]) {
    let folder = Scratch::new()
        .with("old", saved(old))
        .with("new", saved(new));
    assert_eq!(folder.rows("diff old new", exit_code, KEYS), changes);
}

#[test]
fn the_gate_fails_on_what_got_worse() {
    let old = ["a gfx942 8 2", "b gfx942 8 0"];
    check(&old, &old, 0, &[]);
    check(
        &old,
        &["a gfx942 8 3", "b gfx942 7 0"],
        3,
        &[
            "regressed a gfx942 vgpr_spills 2 3",
            "regressed b gfx942 occupancy 8 7",
        ],
    );
    check(
        &old,
        &["a gfx942 8 0", old[1], "c gfx942 1 0"],
        0,
        &[
            "improved a gfx942 vgpr_spills 2 0",
            "new c gfx942 kernel 0 1",
        ],
    );
    check(
        &old,
        &[old[0], old[1], "c gfx942 8 1"],
        3,
        &[
            "regressed c gfx942 vgpr_spills null 1",
            "new c gfx942 kernel 0 1",
        ],
    );
    check(&old, &[old[0]], 3, &["lost b gfx942 kernel 1 0"]);
    check(
        &old,
        &["b gfx950 8 0"],
        3,
        &["lost null gfx942 target 2 0", "new null gfx950 target 0 1"],
    );
}

#[test]
fn an_unknown_figure_is_no_pass() {
    check(
        &["a gfx942 8 0"],
        &["a gfx942 8 ?"],
        4,
        &["unconfirmed a gfx942 vgpr_spills 0 null"],
    );
    check(
        &["a gfx942 8 ?"],
        &["a gfx942 8 5"],
        4,
        &["unconfirmed a gfx942 vgpr_spills null 5"],
    );
    check(
        &["a gfx942 8 ?"],
        &["a gfx942 8 0"],
        0,
        &["changed a gfx942 vgpr_spills null 0"],
    );
    let folder = Scratch::new()
        .with("old.s", block("k", 8, ""))
        .with("new.s", block("k", 200, ""));
    assert_eq!(
        folder.rows("diff old.s new.s", 4, "status what"),
        ["unconfirmed occupancy", "changed vgprs"]
    );
    folder.run("diff old.s new.s --target gfx908").exits(3);
}

#[test]
fn registers_that_become_unknown_are_no_pass_without_an_occupancy() {
    let folder = Scratch::new()
        .with("old.s", block("k", 8, ""))
        .with("new.s", block("k", "8 + undefined", ""));
    assert_eq!(
        folder.rows("diff old.s new.s", 4, "status what"),
        ["unconfirmed occupancy", "changed vgprs"]
    );
}

#[test]
fn of_several_copies_without_an_occupancy_the_one_that_grew_is_in_doubt() {
    let folder = Scratch::new()
        .with("old/a.s", block("k", 8, ""))
        .with("old/b.s", block("k", 8, ""))
        .with("new/a.s", block("k", 8, ""))
        .with("new/b.s", block("k", 16, ""));
    assert_eq!(
        folder.rows("diff old new", 4, "status file"),
        ["unconfirmed new/b.s", "changed new/b.s"]
    );
}

#[test]
fn copies_of_a_name_may_come_in_any_order_and_number() {
    let (good, fair, bad) = ("a gfx942 8 0", "a gfx942 8 2", "a gfx942 8 5");
    check(&[good, bad], &[bad, good], 0, &[]);
    check(&[good, bad], &[bad, good, bad], 0, &[]);
    check(&[good, bad], &[bad], 0, &[]);
    check(
        &[good, bad],
        &[bad, fair],
        3,
        &["regressed a gfx942 vgpr_spills 0 2"],
    );
    check(
        &[good, bad],
        &[bad, bad],
        3,
        &["regressed a gfx942 vgpr_spills 0 5"],
    );
    check(
        &[good],
        &[good, fair],
        3,
        &["regressed a gfx942 vgpr_spills 0 2"],
    );
}

#[test]
fn an_allow_list_excuses_only_what_it_names() {
    let old = saved(&[
        "_Z1fIiEvv gfx90a:xnack- 8 0",
        "b gfx90a:xnack- 8 0",
        "b gfx803 8 0",
    ]);
    let new = saved(&["_Z1fIiEvv gfx90a:xnack- 7 1", "b gfx90a:xnack- 8 0"]);
    let with = |list: &str| {
        Scratch::new()
            .with("old", &old)
            .with("new", &new)
            .with("allow", list)
    };
    let diff = "diff old new --allow allow";
    let statuses = with("*f<int>* gfx90a vgpr_spills").rows(diff, 3, "status what");
    assert_eq!(
        statuses,
        ["lost target", "regressed occupancy", "allowed vgpr_spills"]
    );
    with("\u{feff}# known\r\n_Z1fIiEvv  # why\r\n*\tgfx803\r\nb\r\n")
        .run(diff)
        .exits(0)
        .says("allow:4: this line excuses nothing");
    with("*f*<int>*\n?* gfx90a\n*f?<int>*\n*\tgfx803")
        .run(diff)
        .exits(0)
        .says("allow:3: this line excuses nothing");
    for pasted in ["void f<int>()", "void f<int, 3>()", "f(int, float)"] {
        with(pasted).fails(diff, "write a space in a name as `?`");
    }
    with("\nb gfx803 spils").fails(diff, "allow:2: `spils` is none of");
}

#[test]
fn an_allow_list_takes_c_plus_plus_names() {
    let kernels = ["_Z1fPPf gfx942 8 0", "_Z1gPA4_f gfx942 8 0", "h gfx942 8 0"];
    let folder = Scratch::new()
        .with("old", saved(&kernels))
        .with("new", saved(&kernels[2..]))
        .with("allow", "f(float**)\ng(float?(*)?[4])");
    let statuses = folder.rows("diff old new --allow allow", 0, "status");
    assert_eq!(statuses, ["allowed", "allowed"]);
}

#[test]
fn a_saved_list_stands_for_its_files() {
    let folder = Scratch::new().with_data("host.o").with_data("gfx942.hsaco");
    let list = folder.text("list host.o --format json", 0);
    let folder = folder
        .with("base.json", list)
        .with("other.json", r#"[{"name": "x"}]"#)
        .with("none.json", "[]");
    assert!(
        folder
            .text("diff base.json host.o", 0)
            .starts_with("Passed: no change")
    );
    assert!(
        folder
            .text("diff base.json gfx942.hsaco --format markdown", 3)
            .contains("| lost | gfx1100 | target | 8 | 0 | (all) |")
    );
    folder
        .run("diff base.json gfx942.hsaco --target gfx942")
        .exits(0);
    folder.fails(
        "diff base.json host.o --dynamic-lds 4",
        "occupancy cannot be compared",
    );
    folder.fails(
        "diff other.json host.o",
        "other.json:1: not a saved list of kernels",
    );
    folder.fails(
        "diff none.json host.o",
        "none.json holds no kernel to compare with",
    );
    folder.fails("diff base.json absent", "nothing was compared");
}

#[test]
fn no_allow_list_passes_a_build_without_kernels() {
    let folder = Scratch::new()
        .with_data("gfx942.hsaco")
        .with("empty/notes.md", "")
        .with("allow", "*");
    folder.run("diff gfx942.hsaco empty").exits(3);
    folder.fails(
        "diff gfx942.hsaco empty --allow allow",
        "nothing was checked",
    );
    folder.fails("diff empty empty", "holds no kernel to compare with");
}

#[test]
fn a_kernel_without_launch_bounds_is_judged_at_256_too() {
    let changes = |old: &str, new: &str, flags: &str, exit_code| {
        let folder = Scratch::new()
            .with("old.s", gfx942("k", 72, old))
            .with("new.s", gfx942("k", 96, new));
        let rows = folder.rows(
            &format!("diff old.s new.s{flags}"),
            exit_code,
            "what old new workgroup_size",
        );
        rows[0].clone()
    };
    let unbounded = ".max_flat_workgroup_size: 1024";
    assert_eq!(changes(unbounded, unbounded, "", 3), "occupancy 7 5 256");
    assert_eq!(
        changes(unbounded, ".max_flat_workgroup_size: 256", "", 3),
        "occupancy 7 5 256"
    );
    // Either way, one workgroup of 1024 fits.
    let required = ".reqd_workgroup_size: [32, 32, 1]";
    assert_eq!(changes(required, required, "", 0), "vgprs 72 96 null");
    assert_eq!(
        changes(unbounded, unbounded, " --workgroup-size 1024", 0),
        "vgprs 72 96 null"
    );
}

#[test]
fn one_library_s_gain_hides_no_other_s_loss() {
    let spills = |count| gfx942("k", 8, &format!(".vgpr_spill_count: {count}"));
    let folder = Scratch::new()
        .with("old/a.s", spills(0))
        .with("old/b.s", spills(9))
        .with("new/a.s", spills(9))
        .with("new/b.s", spills(0));
    assert_eq!(
        folder.rows("diff old new", 3, "status file"),
        ["regressed new/a.s", "improved new/b.s"]
    );
    folder.run("diff old new").prints("k       new/a.s");
}

#[test]
fn new_and_lost_kernels_show_their_figures() {
    let folder = Scratch::new()
        .with("old.s", gfx942("a", 128, ""))
        .with("new.s", gfx942("b", 200, ""));
    let rows = folder.json("diff old.s new.s", 3);
    assert_eq!([&rows[0]["file"], &rows[1]["file"]], ["old.s", "new.s"]);
    assert_eq!(
        [&rows[0]["figures"]["vgprs"], &rows[1]["figures"]["vgprs"]],
        [128, 200]
    );
    folder
        .run("diff old.s new.s")
        .prints("a: occupancy 4, vgprs 128")
        .prints("b: occupancy 2, vgprs 200");
}

#[test]
fn harmless_changes_are_counted_and_listed_on_request() {
    let folder = Scratch::new()
        .with("old.s", gfx942("k", 8, ""))
        .with("new.s", gfx942("k", 9, ""))
        .with("worse.s", gfx942("k", 99, ""));
    let brief = folder.text("diff old.s new.s", 0);
    assert!(
        brief.starts_with("Passed: 2 changed") && brief.contains("--all"),
        "{brief}"
    );
    folder
        .run("diff old.s new.s --all")
        .prints("changed  gfx942  vgprs");
    folder
        .run("diff old.s worse.s")
        .prints("vgprs        8   99");
}

#[test]
fn markdown_fits_in_a_comment_and_starts_with_the_gravest() {
    let list = |spills: u32, skipped| {
        let kernels = Vec::from_iter(
            (skipped..3000)
                .map(|number| format!("{}{number} gfx942 8 {spills}", "k<*>".repeat(20))),
        );
        saved(&Vec::from_iter(kernels.iter().map(String::as_str)))
    };
    let folder = Scratch::new()
        .with("old", list(0, 0))
        .with("new", list(1, 1));
    let text = folder.text("diff old new --format markdown", 3);
    assert!(text.len() < 65_536, "{}", text.len());
    assert!(text.lines().nth(2).unwrap().starts_with("| lost"));
    assert!(
        text.contains("more rows do not fit") && text.contains("Failed: 1 lost, 2999 regressed.")
    );
}

#[test]
fn a_name_narrows_the_gate() {
    let folder = Scratch::new()
        .with(
            "old",
            saved(&["a gfx942 8 0", "_Z1bPf gfx942 8 0", "c gfx942 8 0"]),
        )
        .with("new", saved(&["a gfx942 8 0", "_Z1bPfi gfx942 8 1"]));
    folder
        .run("diff old new --name ^a")
        .exits(0)
        .prints("1 kernel before, 1 now");
    assert_eq!(
        folder.rows(r"diff old new --name b\(float\*\)", 3, "what"),
        ["vgpr_spills", "name"]
    );
    assert_eq!(
        folder.rows("diff old new --name ^c", 3, "status what"),
        ["lost kernel"]
    );
    folder.fails("diff old new --name absent", "nothing was checked");
}
