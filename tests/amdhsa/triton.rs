use super::*;

/// A cache's folder for one configuration of `mm`.
fn config(folder: &Scratch, path: &str, stages: u32, tile: &str, vgprs: u32, shared: u32) {
    folder.write(
        &format!("{path}/mm.amdgcn"),
        gfx942(
            "mm",
            vgprs,
            ".max_flat_workgroup_size: 256, .group_segment_fixed_size: 0",
        ),
    );
    folder.write(
        &format!("{path}/mm.json"),
        format!(
            r#"{{"num_warps": 4, "num_stages": {stages}, "waves_per_eu": 0, "shared": {shared}}}"#
        ),
    );
    folder.write(
        &format!("{path}/mm.ttir"),
        format!("tensor<64x1x!tt.ptr<f16>> -> tensor<{tile}x!tt.ptr<f16>>, tensor<8x8xi32>"),
    );
}

#[test]
fn the_lds_of_the_json_counts() {
    let folder = Scratch::new();
    config(&folder, "old/A", 2, "64x32", 136, 16384);
    config(&folder, "new/B", 3, "64x64", 128, 49152);
    assert_eq!(
        folder.rows("list old new", 0, "lds_bytes occupancy limited_by"),
        ["16384 3 vgprs", "49152 1 lds"]
    );
    assert_eq!(
        folder.rows("diff old new", 3, "status what old new")[0],
        "regressed occupancy 3 1"
    );
    folder
        .run("list new/B/mm.amdgcn")
        .prints("mm [num_warps=4 num_stages=3 tiles=64x64xf16]");
    folder
        .shell("tar czf new.tgz new && amdhsa-kernels diff old new.tgz")
        .exits(3)
        .prints("occupancy      3      1");
}

#[test]
fn each_configuration_is_held_to_its_own_past() {
    let folder = Scratch::new();
    config(&folder, "old/A", 2, "64x32", 64, 16384);
    config(&folder, "old/B", 2, "64x64", 64, 32768);
    config(&folder, "old/C", 3, "64x64", 64, 65536);
    // The first two swap their figures, and every folder has another name.
    config(&folder, "new/F", 2, "64x32", 64, 32768);
    config(&folder, "new/E", 2, "64x64", 64, 16384);
    config(&folder, "new/D", 3, "64x64", 64, 65536);
    folder.run("lint old").exits(0);
    folder.write("old.json", folder.text("list old --format json", 0));
    assert_eq!(
        folder.rows("diff old.json new", 3, "status config file")[..2],
        [
            "regressed num_warps=4 num_stages=2 tiles=64x32xf16 new/F/mm.amdgcn",
            "improved num_warps=4 num_stages=2 tiles=64x64xf16 new/E/mm.amdgcn"
        ]
    );
    assert_eq!(folder.rows("diff old/A old", 0, "status"), ["new", "new"]);
    assert_eq!(
        folder.rows("diff old old/A", 3, "status file"),
        ["lost old/B/mm.amdgcn", "lost old/C/mm.amdgcn"]
    );
}

#[test]
fn source_and_code_object_count_once() {
    let folder = Scratch::new().with("c/mm.hsaco", fs::read(data("gfx942.hsaco")).unwrap());
    config(&folder, "c", 2, "64", 8, 0);
    assert_eq!(folder.rows("list c", 0, "file"), ["c/mm.hsaco"; 8]);
}

#[test]
fn a_gluon_kernel_and_a_cache_of_binaries_have_their_ir_under_other_names() {
    for ending in ["glir", "source"] {
        let folder = Scratch::new();
        config(&folder, "c", 2, "64", 8, 0);
        let ir = folder.path("c/mm.ttir");
        fs::rename(&ir, ir.with_extension(ending)).unwrap();
        folder.run("list c").prints("tiles=64xf16");
        fs::remove_file(folder.path("c/mm.json")).unwrap();
        folder.run("diff c c").exits(4);
    }
}

#[test]
fn a_missing_or_broken_json_is_no_pass() {
    let folder = Scratch::new();
    config(&folder, "old", 2, "64", 8, 0);
    config(&folder, "new", 2, "64", 8, 0);
    folder.write("new/mm.json", r#"{"num_warps": 4, "sha"#);
    folder.fails("diff old new", "new/mm.json:1: not Triton's record");
    fs::remove_file(folder.path("new/mm.json")).unwrap();
    folder.run("diff old new").exits(4);
    // Without Triton's IR, JSON of another kind is none of our business.
    fs::remove_file(folder.path("new/mm.ttir")).unwrap();
    folder.write("new/mm.json", r#"{"shared": true}"#);
    assert_eq!(folder.rows("list new", 0, "occupancy"), ["8"]);
}
