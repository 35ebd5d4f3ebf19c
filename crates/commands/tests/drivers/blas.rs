use benchforge_commands::{Problem, Reader, Source};

use crate::{command, problem};

pub const LATER: &str = "hipblaslt-bench --api_method c -m 96 -n 32 -k 64 --lda 64 --ldb 64 --ldc 96 --ldd 96  \
    --stride_a 0 --stride_b 0 --stride_c 0 --stride_d 0  --alpha 1.000000 --beta 0.000000 \
    --transA T --transB N --batch_count 1 --scaleA 0 --scaleB 0  --a_type bf16_r --b_type bf16_r \
    --c_type bf16_r --d_type bf16_r --scale_type f32_r --bias_type f32_r   --compute_type f32_r \
    --algo_method index --solution_index -7 --activation_type none --any_stride --rotating 0 \
    --cold_iters 0 --iters 0 ";
pub const GROUPED: &str = "hipblaslt-bench --api_method cpp --grouped_gemm  \
    -m 16 -n 3 -k 8 --lda 8 --ldb 8 --ldc 16 --ldd 16 --stride_a 0 \
    -m 16 -n 5 -k 4 --lda 4 --ldb 4 --ldc 16 --ldd 16 --stride_a 0 --alpha 1.000000 \
    --beta 0.000000 --transA T --transB N --batch_count 1 --a_type f16_r --b_type f16_r \
    --c_type f16_r --d_type f16_r --scale_type f32_r --bias_type f32_r --compute_type f32_r ";
pub const EX: &str = "./rocblas-bench -f gemm_ex --transposeA T --transposeB N -m 1000 -n 8 \
    -k 500 --alpha 1 --a_type f16_r --lda 500 --b_type f16_r --ldb 500 --beta 0 --c_type f16_r \
    --ldc 1000 --d_type f16_r --ldd 1000 --compute_type f32_r --algo 0 --solution_index 0 \
    --flags 0 --atomics_not_allowed";
pub const BATCHED: &str = "./rocblas-bench -f gemm_strided_batched -r f32_r --transposeA N \
    --transposeB N -m 200 -n 300 -k 400 --alpha 1 --lda 200 --stride_a 0 --ldb 400 \
    --stride_b 120000 --beta 0 --ldc 200 --stride_c 60000 --batch_count 32";

fn name(line: &str) -> String {
    match problem(line) {
        Problem::Blas(blas) => blas.name.to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn work_follows_sizes_types_batch_and_beta() {
    for (line, flops, bytes) in [
        (LATER, 2 * 96 * 32 * 64, 2 * (96 * 64 + 64 * 32 + 96 * 32)),
        (
            GROUPED,
            2 * 16 * (3 * 8 + 5 * 4),
            2 * (128 + 24 + 48 + 64 + 20 + 80),
        ),
        (
            BATCHED,
            2 * 200 * 300 * 400 * 32,
            4 * (80_000 + 32 * (120_000 + 60_000)),
        ),
        (
            "rocblas-bench --api 1 -f gemm -r z --sizem 2 -n 3 -k 5 --betai -0.5",
            8 * 30,
            16 * (10 + 15 + 12),
        ),
        (
            "rocblas-bench -f gemm -m 2 -n 3 -k 5 --batch_count 9",
            60,
            4 * 31,
        ),
        (
            "rocblas-bench -f gemv -r h --transposeA T -m 2 -n 3 --beta -nan",
            12,
            2 * (6 + 2 + 6),
        ),
        ("hipblaslt-bench -m 2 -n 3 -k 0", 0, 12),
        (
            "hipblaslt-bench -m 2 -n 3 -k 4 -r f4_r --d_type f32_r --batch_count 2",
            96,
            2 * (4 + 6 + 24),
        ),
    ] {
        let cost = problem(line).cost().unwrap();
        assert_eq!((cost.flops, cost.bytes), (flops, bytes), "{line}");
    }
    for flags in ["gemmt -n 8", "gemm_grouped_batched --group_count 3"] {
        assert_eq!(problem(&format!("rocblas-bench -f {flags}")).cost(), None);
    }
}

#[test]
fn a_name_is_short_and_states_its_problem() {
    assert_eq!(
        name(LATER),
        "hipblaslt-bench -m 96 -n 32 -k 64 --transA T -r bf16_r"
    );
    for line in [
        LATER,
        GROUPED,
        EX,
        BATCHED,
        &LATER.replace("count 1", "count 4"),
        "rocblas-bench -f trsm --side R -m 4",
    ] {
        assert_eq!(problem(&name(line)), problem(line), "{line}");
    }
}

#[test]
fn only_what_changes_the_work_keeps_problems_apart() {
    for (line, from, to, is_same) in [
        (LATER, "index -7", "index 12", true),
        (LATER, "--api_method c", "--api_method cpp", true),
        (
            LATER,
            "--alpha 1.000000",
            "--alpha 0.125 --alphai 0.000000",
            true,
        ),
        (LATER, "--bias_type f32_r", "--bias_type f16_r", true),
        (LATER, "--rotating 0", "--rotating 512 --flush -v", true),
        (LATER, "--stride_a 0", "--stride_a 9000", true),
        (LATER, "--beta 0.000000", "--beta 0.5", false),
        (LATER, "--lda 64", "--lda 128", false),
        (LATER, "--transB N", "--transB T", false),
        (LATER, "--scaleA 0", "--scaleA 1", false),
        (LATER, "--d_type bf16_r", "--d_type f32_r", false),
        (
            LATER,
            "--compute_type f32_r",
            "--compute_type xf32_r",
            false,
        ),
        (LATER, "none", "gelu", false),
        (LATER, "--bias_type", "--bias_vector --bias_type", false),
        (LATER, "--any_stride", "--swizzleA", false),
        (GROUPED, "-n 3", "-n 4", false),
        (
            EX,
            "--algo 0 --solution_index 0",
            "--algo 1 --solution_index 5",
            true,
        ),
        (EX, "-m 1000", "--sizem 1000", true),
        (
            EX,
            "--atomics_not_allowed",
            "--atomics_not_allowed # source=rocblas_trsm",
            true,
        ),
        (EX, "--atomics_not_allowed", "", false),
        (BATCHED, "--alpha", "--atomics_allowed --alpha", false),
        (BATCHED, "--batch_count", "--batch", true),
        (BATCHED, "--stride_a 0", "--stride_a 80000", false),
    ] {
        assert!(line.contains(from), "{from}");
        assert_eq!(
            problem(line) == problem(&line.replace(from, to)),
            is_same,
            "{to}"
        );
    }
    let group = |sizes| problem(&format!("hipblaslt-bench --grouped_gemm {sizes}"));
    assert_ne!(group("-m 1 -n 2 -m 3 -n 4"), group("-m 1 -n 4 -m 3 -n 2"));
}

#[test]
fn a_malformed_command_is_refused_with_its_cause() {
    for (line, cause) in [
        ("rocblas-bench -m 8", "needs -f"),
        ("rocblas-bench --yaml a.yaml", "in a file that is not read"),
        ("hipblaslt-bench -m -8", "-m must be a whole number"),
        ("hipblaslt-bench -m 8 -n", "-n needs a value"),
        ("hipblaslt-bench -r float", "-r must be a type"),
        ("hipblaslt-bench --transA X", "N, T or C"),
        (
            "hipblaslt-bench -m 8 hipblaslt-bench -m 9",
            "where a flag is due",
        ),
        ("hipblaslt-bench -m 4294967296 -n 4294967296", "too large"),
    ] {
        let error = Problem::parse(&command(line)).unwrap_err().to_string();
        assert!(error.contains(cause), "{line}: {error}");
    }
}

#[test]
fn a_call_counts_once_whatever_stands_in_front() {
    let flags = LATER.strip_prefix("hipblaslt-bench").unwrap();
    for (prefix, calls) in [
        ("[rank3]: hipblaslt-bench", Some(1)),
        ("12 [rank3]: hipblaslt-bench", Some(1)),
        (" 50%| ### | 1/2hipblaslt-bench", Some(1)),
        (r"C:\rocblas-bench\hipblaslt-bench.exe", Some(1)),
        ("     12 hipblaslt-bench", Some(12)),
        ("12 ./hipblaslt-bench", Some(12)),
        ("# hipblaslt-bench", None),
        ("hipblaslt-bench INFO:", None),
    ] {
        let mut found = None;
        let text = format!("{prefix}{flags}\n");
        let visit = |line: benchforge_commands::Line| {
            found = (line.command().ok())
                .filter(|it| *it == command(LATER))
                .map(|_| line.calls);
        };
        Reader::default()
            .tally(Source::new("log", text.as_bytes()), visit)
            .unwrap();
        assert_eq!(found, calls, "{prefix}");
    }
}
