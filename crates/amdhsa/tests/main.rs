//! The library alone: its index, bundles that clang no longer writes, and generated input.
#![cfg(all(feature = "built-code", feature = "yaml"))]

use std::fs;
use std::io::Write;

use benchforge_amdhsa::{
    AllowList, Error, Index, Inventory, Options, Processor, Target, Usage, demangle, diff, lint,
};
use proptest::array::uniform3;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index as Position, select};
use proptest::test_runner::RngSeed;

fn data(name: &str) -> Vec<u8> {
    fs::read(format!(
        "{}/../../tests/data/amdhsa/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn read(bytes: &[u8]) -> Result<Inventory, Error> {
    Inventory::from_bytes("input", bytes, &Options::default())
}

fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = [
        &b"__CLANG_OFFLOAD_BUNDLE__"[..],
        &(entries.len() as u64).to_le_bytes(),
    ]
    .concat();
    let mut contents = Vec::new();
    for (id, entry) in entries {
        let numbers = [1024 + contents.len(), entry.len(), id.len()];
        bytes.extend(
            numbers
                .iter()
                .flat_map(|&number| (number as u64).to_le_bytes())
                .chain(id.bytes()),
        );
        contents.extend_from_slice(entry);
    }
    bytes.resize(1024, 0);
    [bytes, contents].concat()
}

fn plain_bundle() -> Vec<u8> {
    bundle(&[
        ("host-x86_64-unknown-linux-gnu-", b""),
        ("hipv4-amdgcn-amd-amdhsa--gfx942", &data("gfx942.hsaco")),
    ])
}

fn compressed(plain: &[u8], version: u8, method: u8) -> Vec<u8> {
    let payload = if method == 0 {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(plain).unwrap();
        encoder.finish().unwrap()
    } else {
        zstd::encode_all(plain, 1).unwrap()
    };
    let (sizes, width) = match version {
        1 => (vec![plain.len()], 4),
        2 => (vec![24 + payload.len(), plain.len()], 4),
        _ => (vec![32 + payload.len(), plain.len()], 8),
    };
    let sizes = sizes
        .into_iter()
        .flat_map(|size| (size as u64).to_le_bytes().into_iter().take(width));
    b"CCOB"
        .iter()
        .copied()
        .chain([version, 0, method, 0])
        .chain(sizes)
        .chain([0; 8])
        .chain(payload)
        .collect()
}

#[test]
fn the_index_is_built_once_on_first_use() {
    let folder = tempfile::tempdir().unwrap();
    let (index, empty) = (Index::new(folder.path()), Index::new(folder.path()));
    assert_eq!(empty.get("k").unwrap(), None);
    let path = folder.path().join("k.txt");
    fs::write(&path, ".amdhsa_kernel k").unwrap();
    assert_eq!(index.get("k").unwrap(), Some(&*path));
    assert_eq!(empty.get("k").unwrap(), None);
    fs::remove_file(&path).unwrap();
    assert_eq!(index.get("k").unwrap(), Some(&*path));
}

#[test]
fn an_index_error_works_with_a_question_mark_and_keeps_its_source() {
    let find = || -> Result<bool, Box<dyn std::error::Error>> {
        Ok(Index::new("no such folder").get("k")?.is_some())
    };
    let error = find().unwrap_err();
    let source = error.source().unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(source.unwrap().kind(), std::io::ErrorKind::NotFound);
}

#[test]
fn a_long_allow_list_knows_each_of_its_lines() {
    let saved = |names: &[&str]| {
        let rows = names
            .iter()
            .map(|name| serde_json::json!({ "name": name, "occupancy": 1 }));
        read(serde_json::Value::from_iter(rows).to_string().as_bytes()).unwrap()
    };
    let mut changes = diff(
        &saved(&["kept", "k_150_x", r"a{b,c}\d[*]"]),
        &saved(&["kept"]),
    )
    .unwrap();
    let lines = String::from_iter((1..=200).map(|line| format!("*_{line}_*\n"))) + r"?{b,c}\d[*]";
    let unused = AllowList::parse("list", &lines)
        .unwrap()
        .excuse(&mut changes);
    assert_eq!(
        unused,
        Vec::from_iter((1..=200).filter(|&line| line != 150))
    );
}

#[test]
fn bundles_of_every_version_and_method_follow_each_other() {
    let plain = plain_bundle();
    let kinds = [(1, 0), (1, 1), (2, 0), (2, 1), (3, 0), (3, 1)];
    let packed = kinds.map(|(version, method)| compressed(&plain, version, method));
    let all = [packed.concat(), plain.clone(), packed.join(&[0; 5000][..])].concat();
    let inventory = read(&all).unwrap();
    assert_eq!(inventory.units.len(), 13);
    let alone = read(&data("gfx942.hsaco")).unwrap();
    assert!(
        inventory
            .units
            .iter()
            .all(|unit| unit.kernels == alone.units[0].kernels)
    );
}

#[test]
fn an_entry_is_read_under_each_name_of_the_architecture() {
    let object = data("gfx942.hsaco");
    for (triple, kernels) in [
        ("amdgcn-amd-amdhsa-", 8),
        ("amdgpu-amd-amdhsa-", 8),
        ("amdgpu9.42-amd-amdhsa-unknown", 8),
        ("nvptx64-nvidia-cuda-", 0),
    ] {
        let inventory = read(&bundle(&[(&format!("hip-{triple}-gfx942"), &object)])).unwrap();
        assert_eq!(inventory.kernels().count(), kernels, "{triple}");
    }
}

#[test]
fn an_entry_must_be_what_its_id_says() {
    let object = data("gfx942.hsaco");
    for (id, entry, message) in [
        (
            "hipv4-amdgcn-amd-amdhsa--gfx908",
            &object[..],
            "it holds code for gfx942",
        ),
        (
            "hipv4-amdgcn-amd-amdhsa--gfx942",
            &[0; 5000],
            "truncated or damaged",
        ),
        (
            "hip-amdgcn-amd-amdhsa--gfx942",
            b"BC\xc0\xde....",
            "elsewhere",
        ),
        (
            "hip-spirv64-amd-amdhsa--amdgcnspirv",
            b"\x03\x02\x23\x07",
            "SPIR-V",
        ),
    ] {
        let plain = bundle(&[(id, entry)]);
        for bytes in [compressed(&plain, 3, 1), plain] {
            let error = read(&bytes).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}

/// An expression in full brackets, and its value.
fn expression() -> impl Strategy<Value = (String, i64)> {
    let leaf = (0..1000_i64, 0..4_usize).prop_map(|(n, base)| {
        (
            [
                format!("{n}"),
                format!("{n:#x}"),
                format!("0{n:o}"),
                format!("{n:#b}"),
            ][base]
                .clone(),
            n,
        )
    });
    leaf.prop_recursive(4, 16, 2, |inner| {
        (
            inner.clone(),
            select(&["+", "-", "*", "&", "|", "^", "<", "&&"][..]),
            inner,
        )
            .prop_map(|((left, a), operator, (right, b))| {
                let value = match operator {
                    "+" => a.wrapping_add(b),
                    "-" => a.wrapping_sub(b),
                    "*" => a.wrapping_mul(b),
                    "&" => a & b,
                    "|" => a | b,
                    "^" => a ^ b,
                    "<" => -i64::from(a < b),
                    _ => i64::from(a != 0 && b != 0),
                };
                (format!("({left} {operator} /* ; */ {right})"), value)
            })
    })
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n", "\n", " ", ",", "a", "1", "m", "é", "\\", "\\a", "\\()", "\\@", "\"", "'", ";", "/*",
    "*/", "//", "#", ":", "=", "(", ")", "<", ">", "%", "!", "&", "v[", "0x", "1e", "\n.macro m a",
    "\n.endm", "\n.rept 2", "\n.irp a,", "\n.irpc a,", "\n.endr", "\n.if ", "\n.ifc ", "\n.else",
    "\n.endif", "\n.exitm", "\n.altmacro", "\n.end", "\n.set a,", ".amdgcn.next_free_vgpr",
    "\n.amdhsa_kernel k", "\n.amdhsa_next_free_vgpr ", "\n.end_amdhsa_kernel", "\n.amdgpu_metadata",
    "\n.end_amdgpu_metadata",
];

/// Whatever is read can be linted, and is the same as itself.
fn survives(bytes: &[u8]) {
    match read(bytes) {
        Ok(inventory) => {
            lint(&inventory);
            assert_eq!(diff(&inventory, &inventory).unwrap(), []);
        }
        Err(error) => assert!(error.to_string().starts_with("input:"), "{error}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn expressions_keep_their_value_through_a_macro_and_a_later_symbol((text, value) in expression()) {
        let source = format!(
            ".amdhsa_kernel k\n.amdhsa_group_segment_fixed_size x & 0xffffffff\n\
             .macro m a\nx = \\a\n.endm\nm {text}"
        );
        let inventory = read(source.as_bytes()).unwrap();
        prop_assert_eq!(inventory.units[0].kernels[0].lds_bytes, Some(value as u32));
    }

    #[test]
    fn any_text_is_read_or_refused(pieces in vec(select(PIECES), 0..40)) {
        survives(pieces.concat().as_bytes());
    }

    #[test]
    fn damaged_assembly_is_read_or_refused(edits in vec((any::<Position>(), select(PIECES)), 1..4)) {
        let mut bytes = data("syntax.s");
        for (position, piece) in edits {
            let at = position.index(bytes.len());
            bytes.splice(at..=at, piece.bytes());
        }
        survives(&bytes);
    }

    #[test]
    fn damaged_built_code_is_read_or_refused(form in 0..3, edits in vec(any::<(Position, u8)>(), 1..30)) {
        let mut bytes = if form == 0 { data("host.o") } else { plain_bundle() };
        for (position, byte) in edits {
            *position.get_mut(&mut bytes) = byte;
        }
        survives(&if form == 2 { compressed(&bytes, 3, 1) } else { bytes });
    }

    #[test]
    fn any_usage_has_an_occupancy(processor in select(Vec::from_iter(Processor::all())), numbers in uniform3(select(&[0, 1, 32, 64, 300, 5000, u32::MAX][..])), wgp_mode: bool) {
        let [a, b, c] = numbers;
        let usage = Usage { vgprs: a, sgprs: b, lds_bytes: c, wave_size: a, wgp_mode, workgroup_size: b..=c };
        prop_assert!((1..=20).contains(&processor.occupancy(&usage).waves));
    }

    #[test]
    fn a_target_reads_back_as_itself(text in "(x-amdhsa-{1,2})?(gfx)?[0-9aé-]{0,3}([:+](xnack|é|)[+-]?){0,2}") {
        if let Ok(target) = text.parse::<Target>() {
            prop_assert!(target.matches(&target) || target.as_str().matches("xnack").count() > 1);
            prop_assert_eq!(target.as_str().parse::<Target>().unwrap(), target);
        }
    }

    #[test]
    fn names_and_allow_lists_never_panic(name in "_Z[0-9A-Za-z_]{0,30}", list in "[a*?\\[\\] #\n]{0,20}") {
        prop_assert!(!demangle(&name).is_empty());
        if let Ok(list) = AllowList::parse("list", &list) {
            prop_assert!(list.excuse(&mut []).is_sorted());
        }
    }
}
