//! The text that the two built-in templates give.

use crate::{RMAX, Scratch, assert_has, generate};

#[test]
fn reduce_blocks_have_their_guards_checks_and_spacing() {
    let text = generate(
        "- name: xnn_qs8_rdsum_minmax_fp32_ukernel_5p5x__scalar_c3\n  init: ''\n\
         - name: xnn_s8_rminmax_ukernel__asm_neon_prfm\n  init: demo_init\n\
         - name: my_lib_bf16_rmax_ukernel__asm_amd64_sse2_u8\n  cpp-check: A && B\n",
    );
    let (_, blocks) = text.split_once("microparams-init.h\"\n").unwrap();
    let expected = "

BENCHMARK_CAPTURE(qs8_rdsum, scalar_c3,
                  xnn_qs8_rdsum_minmax_fp32_ukernel_5p5x__scalar_c3,
                  /*init_params=*/nullptr)
  ->Apply(BenchmarkRDSUM)
  ->UseRealTime();

#if (XNN_ARCH_ARM || XNN_ARCH_ARM64) && XNN_ENABLE_ASSEMBLY
  BENCHMARK_CAPTURE(s8_rminmax, asm_neon_prfm,
                    xnn_s8_rminmax_ukernel__asm_neon_prfm,
                    demo_init,
                    benchmark::utils::CheckNEON)
    ->Apply(BenchmarkRMINMAX)
    ->UseRealTime();
#endif  // (XNN_ARCH_ARM || XNN_ARCH_ARM64) && XNN_ENABLE_ASSEMBLY


#if XNN_ARCH_X86_64 && XNN_ENABLE_ASSEMBLY
  #if A && B
  BENCHMARK_CAPTURE(bf16_rmax, asm_amd64_sse2_u8,
                    my_lib_bf16_rmax_ukernel__asm_amd64_sse2_u8,
                    /*init_params=*/nullptr)
    ->Apply(BenchmarkRMAX)
    ->UseRealTime();
  #endif  // A && B
#endif  // XNN_ARCH_X86_64 && XNN_ENABLE_ASSEMBLY


#ifndef XNNPACK_BENCHMARK_NO_MAIN
BENCHMARK_MAIN();
#endif
";
    assert_eq!(blocks, expected);
}

#[test]
fn an_empty_list_gives_includes_and_footer() {
    assert_has(
        &generate("[]"),
        "microparams-init.h\"\n\n\n#ifndef XNNPACK_BENCHMARK_NO_MAIN\n",
    );
}

#[test]
fn the_banner_is_the_leading_comment_and_a_notice() {
    let spec = format!("\n# Mine.\n#\n#  All mine.\n\n# A heading\n{RMAX}");
    let text = Scratch::of(&[("a\\b.yaml", &spec)])
        .run("-s a\\b.yaml", 0)
        .stdout;
    let expected = "// Mine.\n//\n//  All mine.\n//\n// Auto-generated file. Do not edit!\n\
                    //   Specification: a/b.yaml\n//   Generator: generate-ukernel-benchmark\n\n";
    assert_eq!(text.split("#include").next(), Some(expected));
    assert!(generate(RMAX).starts_with("// Auto-generated"));
}

#[test]
fn a_spec_path_stays_in_its_comment() {
    let name = "a\n#error b.yaml";
    let tree = Scratch::of(&[(name, RMAX)]);
    let ran = crate::Ran::of(tree.program(crate::PROGRAM).args(["-s", name]));
    let text = ran.exits(0).stdout;
    assert_has(&text, "//   Specification: a?#error b.yaml\n");
}

#[test]
fn gemm_kernels_are_ranked_and_share_guards() {
    let text = generate(
        "- {name: xnn_f32_gemm_ukernel_3x2__scalar, k-block: 1, arch-flags: a | b}\n\
         - {name: xnn_qp8_f32_igemm_ukernel_9x2c4s2__neon_mstep4, k-block: 8, cpp-check: C}\n\
         - {name: xnn_f32_ppmm_ukernel_3x4__neon, k-block: 1, cpp-check: C, arch-flags: 0,\n   \
            packed-stride: stride, pack: pack, init: init}\n",
    );
    assert_has(&text, "#include \"src/xnnpack/igemm.h\"\n");
    let expected = "namespace {



#if XNN_ARCH_ARM || XNN_ARCH_ARM64
  #if C
  static void qp8_f32_igemm_ukernel_9x2c4s2__neon_mstep4(benchmark::State& state) {
    IGEMMBenchmark(state,
      xnn_qp8_f32_igemm_ukernel_9x2c4s2__neon_mstep4,
      /*mr=*/9, /*nr=*/2, /*kr=*/4, /*sr=*/2,
      /*mr_packed=*/2,
      /*arch_flags=*/xnn_arch_arm_neon);
  }

  BENCHMARK_CONV(qp8_f32_igemm_ukernel_9x2c4s2__neon_mstep4)

  static void f32_ppmm_ukernel_3x4__neon(benchmark::State& state) {
    GEMMBenchmark(state,
      xnn_f32_ppmm_ukernel_3x4__neon,
      init,
      pack,
      stride,
      /*mr=*/3, /*nr=*/4, /*kr=*/1, /*sr=*/1,
      /*arch_flags=*/0);
  }

  BENCHMARK_GEMM(f32_ppmm_ukernel_3x4__neon)
  #endif  // C
#endif  // XNN_ARCH_ARM || XNN_ARCH_ARM64


static void f32_gemm_ukernel_3x2__scalar(benchmark::State& state) {
  GEMMBenchmark(state,
    xnn_f32_gemm_ukernel_3x2__scalar,
    /*mr=*/3, /*nr=*/2, /*kr=*/1, /*sr=*/1,
    /*arch_flags=*/a | b);
}

BENCHMARK_GEMM(f32_gemm_ukernel_3x2__scalar)

}  // namespace
";
    assert_has(&text, expected);
}

#[test]
fn vector_and_sme_tiles_are_measured_at_run_time() {
    let text = generate(
        "- {name: xnn_qd8_f16_gemm_ukernel_3x2v__rvv, k-block: 1, init: my_lib_init_f16_params}\n\
         - {name: xnn_pf32_gemm_ukernel_3x5__neonsme2, k-block: 1}\n",
    );
    assert_has(
        &text,
        "/*nr=*/2 * xnn_init_hardware_config()->vlenb / sizeof(xnn_float16), /*kr",
    );
    assert_has(
        &text,
        "arch_flags & xnn_arch_arm_sme2) == xnn_arch_arm_sme2) {\n",
    );
    assert_eq!(text.matches("__neonsme2_get_mr();").count(), 2);
    assert_eq!(text.matches("__neonsme2_get_nr();").count(), 1);
    assert!(!text.contains("igemm.h"));
}

#[test]
fn the_table_follows_the_family_unless_a_flag_says_otherwise() {
    let tree = Scratch::of(&[("spec.yaml", "- name: xnn_u8_rmax_ukernel__avx2_u32")]);
    assert_has(&tree.run("-s spec.yaml", 0).stdout, "#if XNN_ARCH_X86 ||");
    let newer = tree.run("-s spec.yaml --isa-table 2026", 0);
    assert_has(&newer.stdout, "#if XNN_ENABLE_AVX2 && (XNN_ARCH_X86 ||");
    assert_has(
        &newer.stderr,
        "warning: spec.yaml:1: this kernel has no run-time check",
    );
}

#[test]
fn a_float_sum_without_init_is_warned_of() {
    let tree = Scratch::of(&[("spec.yaml", "\n- name: xnn_f32_rsum_ukernel__scalar_u1")]);
    assert_has(
        &tree.run("-s spec.yaml", 0).stderr,
        "spec.yaml:2: this kernel has no `init`",
    );
}

#[test]
fn a_mistyped_isa_beside_an_architecture_is_warned_of() {
    let spec = "- name: xnn_u8_rmax_ukernel__asm_aarch32_vfp_ld64\n\
                - name: xnn_u8_rmax_ukernel__asm_amd64_avx512_u16";
    let stderr = Scratch::of(&[("spec.yaml", spec)])
        .run("-s spec.yaml", 0)
        .stderr;
    assert_has(&stderr, "spec.yaml:2: this kernel has no run-time check");
}
