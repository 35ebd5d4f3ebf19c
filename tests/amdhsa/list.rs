use super::*;

#[test]
fn it_filters_and_sorts() {
    let folder = Scratch::new().with_data("host.o");
    let names = |flags: &str| folder.rows(&format!("list host.o {flags}"), 0, "name target");
    assert_eq!(
        names("--spills --sort spills"),
        ["spilling gfx1100", "spilling gfx942"]
    );
    assert_eq!(
        names("--scratch --target gfx942:xnack- --sort name"),
        ["indirect gfx942", "spilling gfx942"]
    );
    assert_eq!(
        names("--name tile<3 --sort occupancy"),
        ["_Z4tileILi3000EEvPf gfx942", "_Z4tileILi3000EEvPf gfx1100"]
    );
    assert_eq!(
        names("--name ^many --sort target,sgprs")[..2],
        ["many_sgprs gfx1100", "many_vgprs gfx1100"]
    );
    folder
        .run("list host.o --target gfx900")
        .exits(0)
        .says("no kernel is for gfx900");
}

#[test]
fn tables_demangle_and_name_the_model() {
    let folder = Scratch::new().with_data("gfx942.hsaco");
    let table = folder.text("list gfx942.hsaco --dynamic-lds 16", 0);
    assert!(
        table.contains("void tile<3000>(float*)")
            && table.contains("model: hardware, dynamic LDS 16"),
        "{table}"
    );
    assert!(
        folder
            .text("list gfx942.hsaco --no-demangle", 0)
            .contains("_Z4tile")
    );
    assert_eq!(
        folder.rows("list gfx942.hsaco --name tile --demangle", 0, "demangled"),
        ["void tile<3000>(float*)"]
    );
}

#[test]
fn the_launch_changes_occupancy() {
    let folder = Scratch::new().with_data("gfx942.hsaco");
    for (flags, expected) in [
        ("--dynamic-lds 20000", "3 lds"),
        ("--dynamic-lds 20000 --workgroup-size 64", "1 lds"),
        ("--dynamic-lds 20000 --workgroup-size 64-512", "6 lds"),
        ("--workgroup-size 768", "6 workgroup_size"),
    ] {
        assert_eq!(
            folder.rows(
                &format!("list gfx942.hsaco --name scale {flags}"),
                0,
                "occupancy limited_by"
            ),
            [expected]
        );
    }
    folder.run("list gfx942.hsaco --workgroup-size 0").exits(2);
}

#[test]
fn names_stay_text() {
    let folder = Scratch::new().with(
        "k.s",
        block("\"=1+1\"", 8, "") + &block("\"a|b</script>\x1b\"", 8, ""),
    );
    assert!(
        folder
            .text("list k.s --format csv", 0)
            .contains("k.s,'=1+1,")
    );
    assert!(
        folder
            .text("list k.s --format markdown", 0)
            .contains(r"a\|b&lt;/script&gt;")
    );
    assert!(!folder.text("list k.s", 0).contains('\x1b'));
}

#[test]
fn a_folder_is_read_whole_and_a_broken_file_hides_no_other() {
    let folder = Scratch::new()
        .with("sub/a.s", block("a", 8, ""))
        .with("sub/deeper/b.s.txt", block("b", 8, ""))
        .with("sub/CMakeLists.txt", "project(x)")
        .with("sub/host.s", ".intel_syntax noprefix")
        .with("sub/broken.s", ".amdhsa_bogus")
        .with("sub/libk.so.1", fs::read(data("gfx942.hsaco")).unwrap());
    std::os::unix::fs::symlink("libk.so.1", folder.path("sub/libk.so")).unwrap();
    assert_eq!(folder.json("list sub sub/a.s", 1).len(), 10);
    folder.fails(
        "list sub",
        "sub/broken.s:1: unknown directive .amdhsa_bogus",
    );
    folder.fails("list sub", "files without AMD GPU code: 2");
}

#[test]
fn a_saved_list_reads_back_the_same() {
    let folder = Scratch::new()
        .with_data("host.o")
        .with_data("edge/metadata_custom_config.s");
    let saved = folder.text("list . --format json", 0);
    let folder = folder.with("saved.json", &saved);
    assert_eq!(folder.text("list saved.json --format json", 0), saved);
    folder
        .run("list saved.json --dynamic-lds 4")
        .says("saved.json: its occupancy is as it was saved");
}

#[test]
fn an_included_file_is_not_also_read_alone() {
    let folder = Scratch::new()
        .with(
            "src/all.s",
            ".macro .clear\n.endm\n.include \"parts/../tile.s\"",
        )
        .with("src/parts/notes.md", "")
        .with("src/tile.s", ".clear\n".to_owned() + &block("tile", 8, ""));
    for words in ["list src", "list src/all.s src/tile.s"] {
        assert_eq!(folder.rows(words, 0, "file name"), ["src/all.s tile"]);
    }
    folder
        .run("find --ext s src tile")
        .exits(0)
        .prints("src/all.s");

    let guarded = |own: &str, other: &str| {
        format!(
            ".ifndef {own}\n{own} = 1\n.include \"{other}.s\"\n{}.endif",
            block(&format!("k{own}"), 8, "")
        )
    };
    let circle = Scratch::new()
        .with("a.s", guarded("a", "b"))
        .with("b.s", guarded("b", "a"));
    assert_eq!(circle.json("list .", 0).len(), 4);
}

#[test]
fn a_target_that_only_the_metadata_names_counts() {
    let named = metadata("k", "").replace(
        "amdhsa.kernels",
        "amdhsa.target: 'amdgcn-amd-amdhsa--gfx906:xnack-'\namdhsa.kernels",
    );
    let folder = Scratch::new()
        .with("plain.s", block("k", 128, "") + &named)
        .with(
            "asks.s",
            format!(
                ".if .amdgcn.gfx_generation_number == 9\n{}.endif\n{named}",
                block("k", 128, "")
            ),
        )
        .with(
            "unused.s",
            format!("{}.if 0\n{named}.endif", block("k", 128, "")),
        );
    assert_eq!(
        folder.rows("list .", 0, "target occupancy"),
        ["gfx906:xnack- 2", "gfx906:xnack- 2", "null null"]
    );
    assert_eq!(
        folder.rows("list . --target gfx908", 0, "file"),
        ["./unused.s"]
    );
}
