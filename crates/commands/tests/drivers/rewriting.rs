use benchforge_commands::Dialect::{self, Boo, Miopen};

use crate::command;

const SHAPE: &str =
    "-n 100 -c 3 -H 32 -W 32 -k 32 -y 3 -x 3 -p 0 -q 0 -u 1 -v 1 -l 1 -j 1 -m conv -g 1";

/// The rewritten commands, with the default convolution's flags shortened to `..`.
fn rewrite(line: &str, driver: Dialect) -> Result<String, String> {
    let parts = command(line)
        .rewrite(driver)
        .map_err(|error| error.to_string())?;
    let texts = parts.into_iter().map(|mut part| {
        part.command.extend(part.reporting);
        part.command.to_string().replace(SHAPE, "..")
    });
    Ok(texts.collect::<Vec<_>>().join("; "))
}

#[test]
fn commands_keep_their_meaning() {
    for (line, driver, expected) in [
        (
            "MIOpenDriver conv -V 0 -z default",
            Boo,
            "conv .. -F 1; conv .. -F 2; conv .. -F 4",
        ),
        (
            "MIOpenDriver conv -F 3 -b 1",
            Boo,
            "conv .. -F 1 -b 1; conv .. -F 8",
        ),
        ("conv -F 5", Boo, "conv .. -F 1; conv .. -F 4"),
        ("MIOpenDriver convint8", Miopen, "convint8 .. -F 1"),
        (
            "lrn -A -0.5 --mode cross",
            Miopen,
            "lrn -A -0.5 --mode cross",
        ),
        ("conv -F 6", Boo, "conv .. -F 6"),
        ("conv -F 10", Miopen, "conv .. -F 2; conv .. -F 4 -b 1"),
        (
            "convfp32 --solution 85 --verify 0",
            Miopen,
            "conv .. -F 1 -S 85 -V 0",
        ),
        (
            "MIOpenDriver gemm -m 8 -k 4 -n 2 -u 1",
            Boo,
            "gemm -m 4 -k 8 -n 2 -u 1",
        ),
        ("gemm -m 8 -k 4 -n 2", Miopen, "gemm -m 4 -k 8 -n 2"),
        ("gemm -m 8 -k 4 -n 2", Boo, "gemm -m 8 -k 4 -n 2"),
        (
            "MIOpenDriver bnormbfp16 -m 1 -I 0 -r 1 -s 1 -L NHWC",
            Boo,
            "bnormbfp16 -n 32 -c 3 -H 32 -W 32 -m 0 -F 1 -b 0 -s 1 -r 1 --layout NHWC",
        ),
        (
            "MIOpenDriver layernorm -m 1",
            Boo,
            "layernorm --input 100x3x32x32 -o 3 -m 1 -F 1",
        ),
        (
            "conv -I NHC -H 50 -u 2",
            Miopen,
            "conv -n 100 -c 3 -H 1 -W 50 -k 32 -y 1 -x 3 -p 0 -q 0 -u 1 -v 2 -l 1 -j 1 \
             --in_layout NHWC -m conv -g 1 -F 1",
        ),
        ("pool -y 3 -n 1", Miopen, "pool -y 3 -n 1"),
        ("MIOpenDriver conv --newer 1", Miopen, "conv --newer 1"),
        (
            r#"aten::mm "[[1, 2]]" "['a']" "['$']" ''"#,
            Boo,
            r#"aten::mm '[[1, 2]]' "['a']" "['"'$'"']" ''"#,
        ),
    ] {
        assert_eq!(rewrite(line, driver).as_deref(), Ok(expected), "{line}");
    }
}

#[test]
fn what_would_change_the_problem_is_refused() {
    for (line, driver, reason) in [
        ("conv -S 85", Boo, "--solution 85"),
        ("conv -M 0", Boo, "--math_type 0"),
        ("convint8", Boo, "int8"),
        ("convint8 -F 2", Miopen, "only the forward pass"),
        (
            "ropefp16 -input 8x16 -F 1",
            Miopen,
            "first letter of -input",
        ),
        ("dropout -F 1 --rank 4", Miopen, "dropout's sizes"),
        ("conv -m trans", Boo, "transposed"),
        ("conv -m trans -k 3 -F 2", Boo, "transposed"),
        ("MIOpenDriver conv -H 2", Boo, "does not fit"),
        ("MIOpenDriver conv --newer 1", Boo, "no flag --newer"),
        ("conv -F 7", Miopen, "bias gradient alone"),
        ("conv -I HWCN", Miopen, "layouts"),
        ("gemm -b 4", Boo, "batched"),
        ("gemm -C 1", Boo, "isColMajor"),
        ("gemm -F 2", Miopen, "gradients"),
        (
            "MIOpenDriver bnormbfp16 -m 0 -s 1 -r 1 -L NHWC",
            Boo,
            "each activation",
        ),
        ("bnormfp16 -s 1 -r 1 -L NHWC", Boo, "bnormbfp16"),
        ("layernorm -X 2x3x4x5 -o 2", Boo, "last axis"),
        ("layernorm -X 2x3x4x5 -F 4", Miopen, "gradients"),
        ("pool -n 1", Boo, "BOO has no op pool"),
        (
            "aten::mm a b c d",
            Miopen,
            "MIOpenDriver has no op aten::mm",
        ),
        ("aten::mm [[1, 2]] b c d", Boo, "four quoted lists"),
    ] {
        let error = rewrite(line, driver).unwrap_err();
        assert!(error.contains(reason), "{line}: {error}");
    }
}
