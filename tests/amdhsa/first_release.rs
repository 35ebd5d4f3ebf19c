//! `first_release/list.json` is what version 0.1.0 listed for the folder `build` and for `host.o`.

use super::*;

fn baseline() -> Scratch {
    let folder = Scratch::new().with(
        "list.json",
        fs::read(data("first_release/list.json")).unwrap(),
    );
    let (build, host) = (data("first_release/build"), data("host.o"));
    folder
        .shell(&format!(
            "cp -r '{}' . && cp '{}' build",
            build.display(),
            host.display()
        ))
        .exits(0);
    folder
}

#[test]
fn an_old_list_shows_no_false_change() {
    let folder = baseline();
    for words in ["list.json build", "build list.json", "list.json list.json"] {
        folder
            .run(&format!("diff {words}"))
            .exits(0)
            .prints("Passed: no change")
            .says("saved by an earlier release");
    }
    assert_eq!(
        folder.rows("list list.json --name whole", 0, "occupancy model"),
        ["3 clang-22"]
    );
    folder.fails(
        "diff list.json build --workgroup-size 64",
        "occupancy cannot be compared",
    );
}

#[test]
fn an_old_list_shows_real_drops() {
    for (file, before, after, change) in [
        ("cdna.s", "21504", "21760", "near 3 2"),
        ("cdna.s", "vgpr 72", "vgpr 96", "unbounded 7 5"),
        ("rdna.s", "size32 1", "size32 0", "narrow 12 6"),
    ] {
        let (folder, file) = (baseline(), format!("build/{file}"));
        folder.write(&file, folder.read(&file).replace(before, after));
        assert_eq!(
            folder.rows("diff list.json build", 3, "name old new")[0],
            change
        );
    }
}

#[test]
fn an_old_list_cannot_vouch_for_a_triton_kernel_that_was_compiled_anew() {
    let folder = baseline();
    folder.shell("mv build/cache/A build/cache/C").exits(0);
    assert_eq!(
        folder.rows("diff list.json build", 4, "what file"),
        ["occupancy build/cache/C/mm.amdgcn"]
    );
}

#[test]
fn an_old_list_has_each_triton_kernel_twice() {
    let folder = Scratch::new()
        .with("cache/A/k.hsaco", fs::read(data("gfx942.hsaco")).unwrap())
        .with("cache/A/k.json", r#"{"num_warps": 4, "shared": 32768}"#);
    let rows: Vec<Value> =
        serde_json::from_slice(&fs::read(data("first_release/list.json")).unwrap()).unwrap();
    let scale = rows
        .iter()
        .find(|row| row["name"] == "scale" && row["target"] == "gfx942")
        .unwrap();
    let twice = ["old/A/k.amdgcn", "old/A/k.hsaco"].map(|file| {
        let mut row = scale.clone();
        row["file"] = file.into();
        row
    });
    folder.write("list.json", Value::from_iter(twice).to_string());
    folder
        .run("diff list.json cache --name scale")
        .exits(0)
        .prints("no change\n1 kernel before, 1 now");
}
