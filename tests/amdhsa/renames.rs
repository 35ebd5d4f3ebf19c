use super::diff::saved;
use super::*;

/// `names` are mangled, each with its number of spills.
fn sides(old: &[&str], new: &[&str]) -> Scratch {
    let list = |names: &[&str]| {
        let kernels = Vec::from_iter(names.iter().map(|name| name.replace(' ', " gfx942 8 ")));
        saved(&Vec::from_iter(kernels.iter().map(String::as_str)))
    };
    Scratch::new().with("old", list(old)).with("new", list(new))
}

/// The pairs that `diff` finds, as indices into the names.
fn pairs(old: &[&str], new: &[&str], flags: &str) -> Vec<(usize, usize)> {
    let [old_rows, new_rows] =
        [old, new].map(|names| Vec::from_iter(names.iter().map(|name| format!("{name} 0"))));
    let [old_rows, new_rows] =
        [&old_rows, &new_rows].map(|rows| Vec::from_iter(rows.iter().map(String::as_str)));
    let rows = sides(&old_rows, &new_rows)
        .run(&format!("diff old new --format json{flags}"))
        .rows();
    let index = |names: &[&str], name: &Value| names.iter().position(|own| name == own).unwrap();
    let renamed = rows.iter().filter(|row| row["what"] == "name");
    let mut pairs =
        Vec::from_iter(renamed.map(|row| (index(old, &row["old_name"]), index(new, &row["name"]))));
    pairs.sort_unstable();
    pairs
}

#[test]
fn a_renamed_kernel_is_judged_by_its_figures() {
    let old = ["_Z7softmaxILi256EEvPf 10"];
    sides(&old, &["_Z7softmaxILi256EEvPfi 10"])
        .run("diff old new")
        .exits(0)
        .prints("The name of 1 kernel changed");
    let worse = sides(&old, &["_Z7softmaxILi256EEvPfi 90"])
        .with("allow", "_Z7softmaxILi256EEvPf * vgpr_spills");
    assert_eq!(
        worse.rows("diff old new", 3, "status what old new"),
        ["regressed vgpr_spills 10 90", "changed name null null"]
    );
    worse
        .run("diff old new")
        .prints("was void softmax<256>(float*)");
    worse.run("diff old new --allow allow").exits(0);
}

#[test]
fn instances_and_overloads_keep_their_own_partners() {
    let straight = [(0, 0), (1, 1)];
    // k<1> and k<2> gain a parameter; a template argument; one in front and a parameter.
    let instances = ["_Z1kILi1EEvPf", "_Z1kILi2EEvPf"];
    assert_eq!(
        pairs(&instances, &["_Z1kILi1EEvPfi", "_Z1kILi2EEvPfi"], ""),
        straight
    );
    assert_eq!(
        pairs(&instances, &["_Z1kILi1ELb1EEvPf", "_Z1kILi2ELb1EEvPf"], ""),
        straight
    );
    assert_eq!(
        pairs(&instances, &["_Z1kIdLi1EEvPfi", "_Z1kIdLi2EEvPfi"], ""),
        straight
    );
    // k<2, 1> could be either k<1> or k<2>, but only one reading explains k<1, 1> too.
    let longer = ["_Z1kILi1ELi1EEvPf", "_Z1kILi2ELi1EEvPf"];
    assert_eq!(pairs(&instances, &longer, ""), straight);
    assert_eq!(pairs(&longer, &instances, ""), straight);
    // k(float*) and k(double*) gain an int.
    assert_eq!(
        pairs(&["_Z1kPf", "_Z1kPd"], &["_Z1kPfi", "_Z1kPdi"], ""),
        straight
    );
    // A function becomes a template, or one of its types changes.
    assert_eq!(pairs(&["_Z1kPf"], &["_Z1kIfEvPT_"], ""), [(0, 0)]);
    assert_eq!(pairs(&["_Z1ki"], &["_Z1kl"], ""), [(0, 0)]);
}

#[test]
fn what_is_in_doubt_is_not_paired() {
    // k<1> is gone and k<2> came.
    assert_eq!(pairs(&["_Z1kILi1EEvPf"], &["_Z1kILi2EEvPf"], ""), []);
    // k<1> became k<1, true> and k<1, false>.
    assert_eq!(
        pairs(
            &["_Z1kILi1EEvPf"],
            &["_Z1kILi1ELb1EEvPf", "_Z1kILi1ELb0EEvPf"],
            ""
        ),
        []
    );
    // k<1, 2> and k<2, 1> fit k<1> and k<2> both ways round.
    assert_eq!(
        pairs(
            &["_Z1kILi1EEvPf", "_Z1kILi2EEvPf"],
            &["_Z1kILi1ELi2EEvPf", "_Z1kILi2ELi1EEvPf"],
            ""
        ),
        []
    );
    // Beside k(int), the overload for float is gone and one for double came.
    assert_eq!(pairs(&["_Z1ki", "_Z1kf"], &["_Z1ki", "_Z1kd"], ""), []);
    assert_eq!(pairs(&["_ZN1a1kEi"], &["_ZN1b1kEi"], ""), []);
}

#[test]
fn rules_pair_the_rest() {
    assert_eq!(
        pairs(
            &["gemm_v1_a", "gemm_v1_b"],
            &["gemm_v2_b", "gemm_v2_a"],
            " --rename v1=v2"
        ),
        [(0, 1), (1, 0)]
    );
    let split = ["_Z1kILi1ELb1EEvPf", "_Z1kILi1ELb0EEvPf"];
    assert_eq!(
        pairs(
            &["_Z1kILi1EEvPf"],
            &split,
            r" --rename k<(\d+)>=k<${1},false>"
        ),
        [(0, 1)]
    );
    // Several rules apply, and a new argument is still followed afterwards.
    assert_eq!(
        pairs(
            &["_Z3oldPf", "a"],
            &["_Z5newerPfi", "b"],
            " --rename old=newer --rename ^a$=b"
        ),
        [(0, 0), (1, 1)]
    );
    assert_eq!(pairs(&["a1", "a2"], &["a"], r" --rename \d="), []);

    let folder = sides(&["a 0"], &["b 4"]);
    assert_eq!(
        folder.rows("diff old new --rename a=b", 3, "what old")[0],
        "vgpr_spills 0"
    );
    folder
        .run("diff old new --rename a=c")
        .exits(3)
        .says("--rename a=c pairs no kernels");
    folder
        .run("diff old new --rename a")
        .exits(2)
        .says("REGEX=REPLACEMENT");
}
