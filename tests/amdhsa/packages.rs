//! Python's standard library writes these packages, so that the writer is not our reader's twin.

use super::*;

const PRELUDE: &str = r#"
import bz2, gzip, io, lzma, tarfile, zipfile
kernels = open("gfx942.hsaco", "rb").read()
def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()
def tarred(files):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
        for name, data in files.items():
            (entry := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()
def deb(data):
    members = {"debian-binary": b"2.0\n", "control.tar": tarred({}), "data.tar.xz": data}
    return b"!<arch>\n" + b"".join(f"{name:48}{len(data):<10}`\n".encode() + data for name, data in members.items())
lib = {"./lib/k": kernels, "README": b"text"}
"#;

/// A folder with `in/p`, which holds the value of this expression.
fn package(expression: &str) -> Scratch {
    let script = format!("{PRELUDE}open('in/p', 'wb').write({expression})");
    let folder = Scratch::new()
        .with_data("gfx942.hsaco")
        .with("in/p", "")
        .with("pack.py", script);
    folder.shell("python3 pack.py").exits(0);
    folder
}

const PACKAGES: [(&str, &str); 11] = [
    ("zipped(lib)", "/lib/k"),
    ("zipped(lib, zipfile.ZIP_BZIP2)", "/lib/k"),
    ("zipped(lib, zipfile.ZIP_LZMA)", "/lib/k"),
    ("tarred(lib)", "/lib/k"),
    ("gzip.compress(tarred(lib))", "/lib/k"),
    ("bz2.compress(tarred(lib))", "/lib/k"),
    ("deb(lzma.compress(tarred(lib)))", "/lib/k"),
    ("lzma.compress(kernels)", ""),
    (
        "tarred({'../../a.whl': zipped({'/k': kernels})})",
        "/a.whl/k",
    ),
    (
        "zipped({'module.fb': b'', 'k.fb': b'\\x01\\x7fELF' + kernels + bytes(9)}, 0)",
        "/k.fb",
    ),
    ("bytes(8) + b'IREE' + kernels", ""),
];

#[test]
fn each_package_has_the_kernels_that_went_in() {
    for (expression, member) in PACKAGES {
        let folder = package(expression);
        assert_eq!(
            folder.rows("list in", 0, "file"),
            vec![format!("in/p{member}"); 8],
            "{expression}"
        );
        folder
            .run("diff gfx942.hsaco in/p")
            .exits(0)
            .prints("no change");
    }
}

#[test]
fn a_tar_archive_needs_no_magic_number() {
    let folder = Scratch::new().with_data("gfx942.hsaco").with("in/p", "");
    folder
        .shell("tar --format=v7 -cf in/p gfx942.hsaco")
        .exits(0);
    assert_eq!(folder.json("list in", 0).len(), 8);
}

#[test]
fn a_truncated_package_is_an_error() {
    for (expression, _) in PACKAGES {
        let folder = package(expression);
        let whole = fs::read(folder.path("in/p")).unwrap();
        folder.write("in/p", &whole[..whole.len() / 4]);
        folder.fails("list in", "in/p");
    }
    package("tarred({'a': b'x', 'k': kernels})[:1024]").fails("list in", "it ends early");
    package("tarred({'GNUSparseFile.0/k': b'1' + kernels})").fails("list in", "sparse files");
    package("zipped(lib, 0).replace(b'clang', b'gnalc')")
        .fails("list in", "cannot unpack in/p/lib/k");
    Scratch::new()
        .with("k.whl", "")
        .fails("list .", "not the package that its name says");
}

#[test]
fn a_broken_member_hides_no_other() {
    let folder = package("zipped({'a.so': kernels[:900], 'b.so': kernels})");
    assert_eq!(folder.json("list in/p", 1).len(), 8);
    folder.fails("lint in/p", "in/p/a.so: ");
}

#[test]
fn assembly_includes_files_of_its_package() {
    let main = r#"b'.include "../n.inc"\n.include "part.s"'"#;
    let part = format!("b{:?}", block("k", "N", ""));
    let folder = package(&format!(
        "tarred({{'s/main.s': {main}, 's/part.s': {part}, 'n.inc': b'N = 24'}})"
    ));
    assert_eq!(
        folder.rows("list in", 0, "file vgprs"),
        ["in/p/s/main.s 24"]
    );
}

#[test]
fn bombs_are_refused_in_little_memory() {
    let huge =
        "(lambda entry: setattr(entry, 'size', 1 << 40) or entry.tobuf())(tarfile.TarInfo('k'))";
    for (expression, message) in [
        (
            "zipped({'k': kernels}).replace(len(kernels).to_bytes(4, 'little'), b'\\0\\0\\0\\x7f')",
            "more than the limit of 256 MiB",
        ),
        (
            &format!("gzip.compress({huge})"),
            "more than the limit of 256 MiB",
        ),
        (
            "__import__('functools').reduce(lambda data, _: zipped({'z': data}), range(9), kernels)",
            "nest deeper than the limit of 8",
        ),
    ] {
        package(expression)
            .shell("ulimit -v 262144; RAYON_NUM_THREADS=2 amdhsa-kernels list in/p")
            .exits(1)
            .says(message);
    }
}

#[test]
fn what_is_not_checked_is_named() {
    let host = fs::read(data("host.o")).unwrap();
    let name = host
        .windows(11)
        .position(|window| window == b".hip_fatbin")
        .unwrap();
    let cuda = [&host[..name], b".nv_fatbin\0", &host[name + 11..]].concat();
    let folder = Scratch::new()
        .with_data("gfx942.hsaco")
        .with("cuda.so", cuda)
        .with("k.ptx", "")
        .with("k.rpm", b"\xed\xab\xee\xdb");
    for words in ["list .", "lint .", "targets .", "diff . ."] {
        folder
            .run(words)
            .exits(0)
            .prints("CUDA code was found in 2 files, and not checked")
            .says("RPM packages are not read");
    }
    folder
        .run("list . --format json")
        .says("CUDA code was found");
    folder.fails("lint cuda.so", "CUDA code is not checked");
    folder.fails("list k.rpm", "RPM packages are not read");
}
