use benchforge_commands::Problem;

use crate::{command, problem};

const SMALL: &str = "conv -n 2 -c 8 -H 11 -W 13 -k 12";

fn cost(line: &str) -> (u64, u64) {
    let cost = problem(line).cost().unwrap();
    (cost.flops, cost.bytes)
}

#[test]
fn convolutions_have_the_right_shapes() {
    for (flags, expected) in [
        ("", "[2, 8, 11, 13] [12, 8, 3, 3] [2, 12, 9, 11]"),
        (
            "-u 2 -j 3 -p 1 -g 4",
            "[2, 8, 11, 13] [12, 2, 3, 3] [2, 12, 6, 7]",
        ),
        (
            "-I NHWC -O CHWN",
            "[2, 11, 13, 8] [12, 8, 3, 3] [12, 9, 11, 2]",
        ),
        ("-_ 1", "[2, 8, 11] [12, 8, 3] [2, 12, 9]"),
        (
            "-I NWC -f NCW -O NCW -x 5",
            "[2, 13, 8] [12, 8, 5] [2, 12, 9]",
        ),
        (
            "-! 7 -# 2 -f NDHWC",
            "[2, 8, 7, 11, 13] [12, 3, 3, 3, 8] [2, 12, 3, 9, 11]",
        ),
        (
            "-m trans -g 2 -u 2 -v 2 -Y 1 -q 1",
            "[2, 8, 11, 13] [8, 6, 3, 3] [2, 12, 24, 25]",
        ),
        (
            "-z same -y 5 -x 4 -v 2",
            "[2, 8, 11, 13] [12, 8, 5, 4] [2, 12, 11, 6]",
        ),
    ] {
        let Problem::Conv(conv) = problem(&format!("{SMALL} {flags}")) else {
            panic!()
        };
        let shapes = [conv.input_shape(), conv.weight_shape(), conv.output_shape()];
        assert_eq!(
            shapes.map(|shape| format!("{shape:?}")).join(" "),
            expected,
            "{flags}"
        );
    }
}

#[test]
fn each_pass_of_a_convolution_moves_all_three_tensors() {
    // MIOpenDriver's own figures for the forward pass.
    let line = "MIOpenDriver convfp16 -n 8 -c 64 -H 56 -W 56 -k 128 -p 1 -q 1 -u 2 -v 2";
    let (flops, bytes) = (924_844_032, 3_358_720 + 1_605_632);
    for pass in [1, 2, 4] {
        assert_eq!(cost(&format!("{line} -F {pass}")), (flops, bytes));
    }
    assert_eq!(cost(line), (3 * flops, 3 * bytes));
    assert_eq!(cost(&format!("{line} -F 1 -b 1")), (flops, bytes + 128 * 2));
}

#[test]
fn unusual_convolutions_cost_what_they_compute() {
    let output = 2 * 12 * 9 * 11;
    assert_eq!(cost(&format!("{SMALL} -g 4")).0, 2 * output * 2 * 9);
    assert_eq!(
        cost(&format!("{SMALL} -_ 3 -! 5")).0,
        2 * (output * 3) * 8 * 27
    );
    assert_eq!(
        cost(&format!("{SMALL} -m trans -u 2 -v 2")).0,
        2 * (2 * 8 * 11 * 13) * 12 * 9
    );
    assert_eq!(cost(&format!("{SMALL} -F 7")), (output, 4 * (output + 12)));
    assert_eq!(cost("convint8 -n 1 -c 4 -H 3 -W 3 -k 2").1, 36 + 72 + 2 * 4);
}

#[test]
fn products_and_norms_cost_what_they_compute() {
    assert_eq!(
        cost("MIOpenDriver gemmfp16 -m 8 -k 4 -n 2 -b 3"),
        (3 * 128, 3 * 2 * (32 + 8 + 16))
    );
    assert_eq!(cost("gemm -m 8 -k 4 -n 2"), (128, 4 * (32 + 16 + 8)));
    assert_eq!(
        cost("MIOpenDriver gemm -m 8 -k 4 -n 2 -B 1"),
        (128, 4 * (32 + 8 + 2 * 16))
    );
    let norm = "MIOpenDriver bnormfp16 -n 2 -c 4 -H 5 -W 6";
    assert_eq!(
        cost(&format!("{norm} -m 1 -s 1 -r 1")),
        (7 * 240, 2 * 2 * 240 + 8 * 4 * 4)
    );
    assert_eq!(
        cost(&format!("{norm} -F 2 -r 1")),
        (4 * 240, 2 * 2 * 240 + 4 * 4 * 120)
    );
    assert_eq!(
        cost(&format!("{norm} -m 1 -b 1 -s 1")),
        (9 * 240, 3 * 2 * 240 + 5 * 4 * 4)
    );
    assert_eq!(
        cost("layernorm -X 2x3x4x5 -m 1"),
        (7 * 120, 4 * (240 + 2 * 24 + 2 * 5))
    );
    assert_eq!(cost("layernorm -X 2x3x4x5 -F 8"), (120, 4 * (120 + 5)));
    assert_eq!(problem("pool -n 1").cost(), None);
}

#[test]
fn spellings_of_one_problem_are_equal() {
    for (one, other) in [
        (
            "conv -n 2 -k 8",
            "convfp32 --out_channels=8 -c3 --batch 2 -F 1 -I NCHW --iter 5",
        ),
        (
            "conv",
            "MIOpenDriver conv --forw 1 --conv_stride_d 0 -z default -V 0 -S -1 -Y 1 -M 1",
        ),
        ("convfp16 -g 0", "convfp16 -M 0 -p 3 -z valid"),
        ("conv -F 2", "conv -F 2 -b 1"),
        ("conv -F 10", "MIOpenDriver conv -F 6 -b 1"),
        ("MIOpenDriver conv", "MIOpenDriver conv -F 7"),
        ("gemm -m 8 -k 4", "MIOpenDriver gemm -m 4 -k 8 -A 1.0 -B 0."),
        (
            "bnormbfp16 -m 0",
            "MIOpenDriver bnormbfp16 -m 1 -I 0 --forw 1 -b 1 --layout nchw",
        ),
        (
            "layernorm -X 2x3x4x5",
            "layernorm --input 2x3x4x5 -e 1e-5 --input-permutation 0 1 2 3",
        ),
        ("pool -n 1 -c 2", "MIOpenDriver pool -c 2 -n 1"),
        ("aten::mm '[[1, 2]]' a b c", "aten::mm [[1,2]] a b c"),
    ] {
        assert_eq!(problem(one), problem(other));
    }
}

#[test]
fn what_changes_the_measurement_keeps_problems_apart() {
    for (one, other) in [
        ("conv", "MIOpenDriver conv"),
        ("conv", "convfp16"),
        ("conv", "conv -O NHWC"),
        ("conv", "conv -S 0"),
        ("conv -S 85", "conv -S 86"),
        ("conv", "conv -s 1"),
        ("conv", "conv -M 0"),
        ("conv", "conv -b 1"),
        ("conv -F 7", "MIOpenDriver conv -F 7"),
        ("gemm -m 8 -k 4", "MIOpenDriver gemm -m 8 -k 4"),
        ("bnorm -m 0", "MIOpenDriver bnorm -m 0"),
        ("bnormfp16", "bnormfp16fp32"),
        ("pool -n 1 -n 2", "pool -n 2 -n 1"),
    ] {
        assert_ne!(problem(one), problem(other));
    }
}

#[test]
fn nonsense_is_named() {
    for (line, cause) in [
        ("conv --in_chanels 8", "conv has no flag --in_chanels"),
        ("conv -n 1 2", "`2` stands where a flag is due"),
        ("conv -n", "-n needs a value"),
        ("conv -n x", "--batchsize must be a whole number"),
        ("conv -u 0", "--conv_stride_h must be a whole number from 1"),
        ("conv -c 8 -k 12 -g 3", "3 groups do not divide"),
        ("conv -H 2 -y 5", "does not fit"),
        ("conv -m bogus", "conv or trans"),
        (
            "conv -I NDHWC -f NHWC",
            "--fil_layout must be the letters NCDHW",
        ),
        ("MIOpenDriver conv -n4", "needs a space"),
        (
            "conv -n 2000000000 -c 2000000000 -k 2000000000",
            "too large",
        ),
        ("layernorm -X 2x3x4", "--normalized_dim must be 0 to 2"),
        (
            "layernormfp32 -n 8 -c 16 -H 32 -W 64 -F 1 -m 1",
            "without its normalised axes",
        ),
    ] {
        let error = Problem::parse(&command(line)).unwrap_err().to_string();
        assert!(error.contains(cause), "{line}: {error}");
    }
}

#[test]
fn a_convolution_that_a_caller_has_set_to_zero_does_not_panic() {
    let benchforge_commands::Problem::Conv(mut conv) = problem("conv -n 0") else {
        panic!("no convolution");
    };
    (conv.groups, conv.axes[0].stride) = (0, 0);
    assert_eq!((conv.cost().flops, conv.weight_shape().len()), (0, 4));
    conv.axes.clear();
    assert_eq!(conv.output_shape(), [0, 32]);
}
