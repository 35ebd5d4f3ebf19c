//! The grammar of names, and properties of each parser.

use benchforge_ukernel::{IsaTable, Kernel, Name};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn config() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::with_cases(200)
    }
}

#[test]
fn stems() {
    for (head, expected) in [
        ("xnn_f16_f32acc_rdsum2", "xnn|f16 f32acc|rdsum2||"),
        (
            "xnn_qs8_to_qu8_qc4uw_packw_gemm_goi",
            "xnn|qs8 qu8 qc4uw|packw_gemm_goi||",
        ),
        (
            "xnn_generate_qs8_gemm_rndnu",
            "xnn_generate|qs8|gemm||rndnu",
        ),
        (
            "xnn_pf16_f16_igemm_minmax_fp16",
            "xnn|pf16 f16|igemm|minmax|fp16",
        ),
        ("xnn_x8_packq_f32qp8", "xnn|x8 f32qp8|packq||"),
        ("xnn_x32_zip_x2", "xnn|x32|zip_x2||"),
        ("xnn_xx_copy", "xnn|xx|copy||"),
        ("x264_u8_relu", "x264|u8|relu||"),
        ("acme_zip_x2", "acme||zip_x2||"),
    ] {
        let text = format!("{head}_ukernel__scalar");
        let name = Name::parse(&text).unwrap();
        let parts = [
            name.prefix,
            &name.types().collect::<Vec<_>>().join(" "),
            name.operation,
            name.activation.unwrap_or_default(),
            name.requantization.unwrap_or_default(),
        ];
        assert_eq!(parts.join("|"), expected);
    }
}

#[test]
fn tiles() {
    for (rest, expected) in [
        ("gemm_ukernel_4x8s2__a", "mr=4 nr=8 kr=1 sr=2"),
        ("spmm_ukernel_2vx1__a", "mr=2v nr=1 kr=1 sr=1"),
        ("packw_ukernel_x16c4__a", "nr=16 kr=4 sr=1"),
        ("dwconv_ukernel_9p2vc__a", "taps=9 channels=2v"),
        (
            "dwconv_ukernel_1f2m3l4c5s6r__a",
            "first=1 middle=2 last=3 channels=4 subtile=5 round=6",
        ),
        ("rdsum_ukernel_7p5x__a", "primary=7 incremental=5"),
        (
            "dwconv2d_ukernel_3x5p1__a",
            "height=3 width=5 stride=1 padding=1",
        ),
        (
            "conv_ukernel_3x3s2p0p1c3x4v__a",
            "height=3 width=3 stride=2 padding=0 padding_end=1 input_channels=3 output_channels=4v",
        ),
        ("transposec_ukernel__8xv1_a", "rows=8 columns=1v"),
        ("dot_ukernel_wide__a", ""),
    ] {
        let text = format!("xnn_f32_{rest}");
        let tile = Name::parse(&text).unwrap().tile.unwrap();
        let show = |(name, size)| {
            format!(
                "{name}={size}{}",
                if tile.vector() == Some(name) { "v" } else { "" }
            )
        };
        assert_eq!(
            tile.dimensions().map(show).collect::<Vec<_>>().join(" "),
            expected
        );
    }
}

#[test]
fn after_webassembly_x86_is_a_variant() {
    let name = "xnn_f32_vadd_ukernel__wasmsimd_x86_u4v_acc2";
    let kernel = Kernel::parse(name, IsaTable::xnnpack_2026()).unwrap();
    assert_eq!(kernel.target.archs, ["wasmsimd", "wasmrelaxedsimd"]);
    assert_eq!(
        kernel
            .target
            .unroll
            .map(|unroll| (unroll.count, unroll.vector)),
        Some((4, true))
    );
    assert_eq!(kernel.variants().collect::<Vec<_>>(), ["x86", "acc2"]);
}

#[test]
fn malformed_names() {
    for name in [
        "",
        "f32_rsum_ukernel__sse",
        "xnn_f32_ukernel__sse",
        "xnn_f32_rsum__sse",
        "xnn_f32_rsum_ukernel__",
        "xnn_f32_rsum_ukernel___sse",
        "xnn_f32_rsum_ukernel__sse__u4",
        "xnn_f32_gemm_ukernel_1_4__sse",
        "xnn_f32_gemm_ukernel_1x99999999999__sse",
        "xnn_f32_gemm_ukernel_1x4__neonsme_get_mr",
    ] {
        assert!(Name::parse(name).is_err(), "{name}");
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_name_gives_back_the_parts_that_it_was_made_of(
        prefix in "[a-w]{3,5}(_lib)?",
        types in "(f32|qs8|bf16)(_qc4w|_f32acc)?",
        operation in "gemm|conv_hwc|pack_lh",
        activation in proptest::option::of("minmax|relu"),
        (mr, nr, kr) in (1..99_u32, 1..99_u32, 1..9_u32),
        mut words in Just(["asm", "aarch64", "neondot", "cortex_a55", "u8", "ld64"]).prop_shuffle(),
    ) {
        let stem = [Some(&types), Some(&operation), activation.as_ref()];
        let stem = stem.into_iter().flatten().cloned().collect::<Vec<_>>().join("_");
        let text = format!("{prefix}_{stem}_ukernel_{mr}x{nr}c{kr}__{}", words.join("_"));
        let kernel = Kernel::parse(&text, IsaTable::xnnpack_2024())?;
        let Kernel { name, target, .. } = &kernel;
        prop_assert_eq!((name.prefix, name.operation), (&*prefix, &*operation));
        prop_assert_eq!(name.types().collect::<Vec<_>>().join("_"), types);
        prop_assert_eq!(name.activation, activation.as_deref());
        let sizes: Vec<_> = name.tile.as_ref().unwrap().dimensions().map(|d| d.1).collect();
        prop_assert_eq!(sizes, [mr, nr, kr, 1]);
        let mut found = vec![&*target.archs[0], target.isa_name.unwrap(), target.core.unwrap()];
        found.extend(kernel.variants().chain([target.unroll.unwrap().text]));
        found.extend(target.asm.then_some("asm"));
        found.sort();
        words.sort();
        prop_assert_eq!(found, words);
    }

    #[test]
    fn a_jumble_is_refused_or_splits_into_parts_of_itself(
        text in "((xnn|f32|to|x2|xx|f32qp8|relu|fp32|ukernel|é)?_){1,5}ukernel(_[0-9xvcp]{0,5})?\
                 _(_(sse|neon|scalar|asm|cortex|4x4|u4|mstep0|)){1,4}",
    ) {
        if let Ok(kernel) = Kernel::parse(&text, IsaTable::xnnpack_2026()) {
            let name = &kernel.name;
            prop_assert_eq!(format!("{}_{}", name.prefix, name.short()), text.as_str());
            prop_assert!(name.short().starts_with(name.routine));
            prop_assert!(name.routine.contains(name.operation) && !name.operation.is_empty());
            prop_assert_eq!(&serde_json::to_value(&kernel)?["name"], text.as_str());
        }
    }

    #[test]
    fn a_damaged_table_loads_or_names_a_line(cut in 0..900_usize, patch in "[\"{}\\[\\],:a1\n]{0,3}") {
        let mut json = IsaTable::built_in_json("2026").unwrap().to_owned();
        json.replace_range(cut..cut + 1, &patch);
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, &json)?;
        match IsaTable::load(&file) {
            Ok(table) => prop_assert!(table.isas().count() > 40),
            Err(error) => prop_assert!(error.problems.iter().all(|problem| problem.line.is_some())),
        }
    }
}

#[cfg(feature = "generate")]
mod generate {
    use std::fs;

    use benchforge_ukernel::{Job, Manifest};

    use super::*;

    #[test]
    fn a_build_script_learns_every_input() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::create_dir(path("specs")).unwrap();
        fs::write(path("specs/a.yaml"), "- name: a_dot_ukernel__sse").unwrap();
        fs::write(path("t.tera"), "{{ kernels[0].isa }}").unwrap();
        let entry =
            "- {spec: specs/*.yaml, output: '{stem}.cc', template: t.tera, isa-table: 2024}";
        fs::write(path("m.yaml"), entry).unwrap();

        let generated = Manifest::new(path("m.yaml"))
            .output_folder(path("out"))
            .render()
            .unwrap();
        assert_eq!(generated.write().unwrap(), [path("out/a.cc")]);
        assert_eq!(fs::read_to_string(path("out/a.cc")).unwrap(), "sse");
        let line = |name| format!("cargo::rerun-if-changed={}\n", path(name).display());
        let expected = ["m.yaml", "specs", "specs/a.yaml", "t.tera"]
            .map(line)
            .concat();
        assert_eq!(generated.cargo_directives(), expected);
    }

    #[test]
    fn an_error_keeps_what_the_system_said() {
        let error = Job::new("missing.yaml").render().unwrap_err();
        let cause: &std::io::Error = std::error::Error::source(&error)
            .unwrap()
            .downcast_ref()
            .unwrap();
        assert_eq!(cause.kind(), std::io::ErrorKind::NotFound);
    }

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn a_fault_is_reported_on_its_own_line(
            gaps in proptest::collection::vec("(\n|# é\n){0,3}", 1..6),
            bad in any::<prop::sample::Index>(),
            quote in "['\"]?",
            line_end in "\n|\r\n",
        ) {
            let (mut text, mut line) = (String::new(), 0);
            for (number, gap) in gaps.iter().enumerate() {
                text += gap;
                let is_bad = number == bad.index(gaps.len());
                if is_bad {
                    line = text.lines().count() + 1;
                }
                let isa = if is_bad { "nonsense" } else { "sse" };
                text += &format!("- {quote}name{quote}: xnn_u8_rmax_ukernel__{isa}_u{number}\n");
            }
            let file = tempfile::NamedTempFile::new()?;
            fs::write(&file, text.replace('\n', &line_end))?;
            let problems = Job::new(file.path()).render().unwrap_err().problems;
            prop_assert_eq!(problems.iter().map(|p| p.line).collect::<Vec<_>>(), [Some(line)]);
        }

        #[test]
        fn any_yaml_is_a_spec_or_manifest_or_is_refused_with_a_cause(
            text in "(- |\n|  |name: |spec: |output: |<<: |&a |\\*a|[\\[\\]{},'\"#é]|1|!t |\
                     xnn_u8_rmax_ukernel__sse){0,20}",
        ) {
            let folder = tempfile::tempdir()?;
            let path = folder.path().join("a.yaml");
            fs::write(&path, &text)?;
            for result in [Job::new(&path).render(), Manifest::new(&path).render()] {
                if let Err(error) = result {
                    prop_assert!(!error.problems.is_empty());
                    let last = text.lines().count() + 2;
                    prop_assert!(error.problems.iter().all(|p| p.line.is_none_or(|n| n <= last)));
                }
            }
        }
    }
}
