use super::*;

const KEYS: &str = "name target vgprs vgprs_allocated sgprs lds_bytes scratch_bytes vgpr_spills occupancy limited_by";

/// The counts are as clang's metadata has them.
const GFX942: [&str; 8] = [
    "scale gfx942 2 8 11 0 0 0 8 max_waves",
    "many_vgprs gfx942 100 104 8 0 0 0 4 vgprs",
    "many_sgprs gfx942 2 8 96 0 0 0 7 sgprs",
    "odd_size gfx942 2 8 8 0 0 0 8 max_waves",
    "throttled gfx942 2 176 8 0 0 0 2 vgprs",
    "_Z4tileILi3000EEvPf gfx942 2 136 9 12000 0 0 3 lds",
    "spilling gfx942 48 48 8 0 48 11 8 max_waves",
    "indirect gfx942 41 48 46 0 0 0 8 max_waves",
];

fn position(bytes: &[u8], wanted: &[u8]) -> usize {
    bytes
        .windows(wanted.len())
        .position(|window| window == wanted)
        .unwrap()
}

/// The compressed bundle inside `host.o`.
pub fn compressed_bundle() -> Vec<u8> {
    let host = fs::read(data("host.o")).unwrap();
    let bundle = &host[position(&host, b"CCOB")..];
    bundle[..u64::from_le_bytes(bundle[8..16].try_into().unwrap()) as usize].to_vec()
}

#[test]
fn each_form_gives_the_compiler_s_figures() {
    let host = fs::read(data("host.o")).unwrap();
    let header = format!("!<arch>\n{:<48}{:<10}`\n", "host.o/", host.len());
    let folder = Scratch::new()
        .with_data("gfx942.hsaco")
        .with_data("host.o")
        .with("bundle.co", compressed_bundle())
        .with("library.a", [header.as_bytes(), &host].concat());
    for file in ["gfx942.hsaco", "host.o", "bundle.co", "library.a"] {
        assert_eq!(
            folder.rows(&format!("list --target gfx942 {file}"), 0, KEYS),
            GFX942
        );
        folder.run(&format!("lint {file}")).exits(0);
    }
    let targets = folder.rows(
        "targets host.o bundle.co",
        0,
        "target kernels unique_names code_objects bytes with_spills with_scratch",
    );
    assert_eq!(
        targets,
        ["gfx942 16 8 2 31920 2 4", "gfx1100 16 8 2 29088 2 4"]
    );
}

#[test]
fn a_pipe_is_read_too() {
    Scratch::new()
        .with("bundle", compressed_bundle())
        .shell("cat bundle | amdhsa-kernels targets /dev/stdin")
        .exits(0)
        .prints("16 kernels for 2 targets");
}

#[test]
fn a_truncated_file_is_an_error() {
    for bytes in [
        fs::read(data("gfx942.hsaco")).unwrap(),
        fs::read(data("host.o")).unwrap(),
        compressed_bundle(),
    ] {
        for length in [3, 5, 20, 100, bytes.len() / 2, bytes.len() - 1] {
            Scratch::new()
                .with("cut", &bytes[..length])
                .fails("list cut", "truncated");
        }
    }
    Scratch::new()
        .with("empty.co", "")
        .fails("list .", "neither a code object nor");
}

#[test]
fn a_library_without_its_code_says_so() {
    let mut host = fs::read(data("host.o")).unwrap();
    let start = position(&host, b"CCOB");
    host[start..][..compressed_bundle().len()].fill(0);
    let folder = Scratch::new()
        .with("split.so", host)
        .with_data("gfx942.hsaco");
    folder.fails("list split.so", "split.so: its GPU code is elsewhere");
    folder
        .run("list .")
        .exits(0)
        .says("warning: ./split.so: its GPU code is elsewhere");
}

#[test]
fn an_unknown_processor_has_no_occupancy() {
    let mut object = fs::read(data("gfx942.hsaco")).unwrap();
    object[48] = 0xfe;
    let name = position(&object, b"--gfx942");
    object[name..][..8].copy_from_slice(b"--gfx999");
    let rows = Scratch::new()
        .with("k.co", object)
        .rows("list k.co --name many_vgprs", 0, KEYS);
    assert_eq!(rows, ["many_vgprs gfx999 100 null 8 0 0 0 null null"]);
}
