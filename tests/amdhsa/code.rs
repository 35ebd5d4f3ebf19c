use super::*;

fn builds() -> Scratch {
    Scratch::new()
        .with_data("moving.co")
        .with_data("moved.co")
        .with_data("edited.co")
}

#[test]
fn a_kernel_that_only_moves_keeps_its_hash() {
    let rows = builds().rows("diff moving.co moved.co", 0, "status name");
    assert_eq!(rows, ["new added"; 6]);
}

#[test]
fn diff_names_the_kernels_whose_own_or_called_code_changed() {
    let folder = builds();
    let folder = builds().with("saved.json", folder.text("list moved.co --format json", 0));
    let rows = folder.rows("diff saved.json edited.co", 0, "name what");
    assert_eq!(
        rows,
        [["calls code_hash"; 6], ["scales code_hash"; 6]].concat()
    );
    folder
        .run("diff moved.co edited.co")
        .prints("The code of 12 kernels changed");
}

#[test]
fn only_built_code_has_a_size_and_a_hash() {
    let folder = builds().with("k.s", gfx942("k", 8, ""));
    let kernel = &folder.json("list moving.co --target gfx942 --name scales", 0)[0];
    // As llvm-readelf gives the symbol's size.
    assert_eq!(kernel["code_bytes"], 52);
    assert_eq!(
        kernel["code_hash"], "d2f5e0af7adb8119",
        "saved lists hold hashes"
    );
    assert_eq!(
        folder.rows("list k.s", 0, "code_bytes code_hash"),
        ["null null"]
    );
    folder
        .run("diff k.s k.s")
        .prints("The code of 1 kernel was not compared");
}
