//! What each tool makes of the names of its cases.

use benchforge_harness::describe;
use benchforge_results::{Origin, Results};

/// `family|kernel|shape|parameters` of each name.
fn described(tool: &str, names: &[&str], kernel_part: Option<usize>) -> Vec<String> {
    let mut results = Results {
        origin: Some(Origin {
            tool: tool.into(),
            ..Origin::default()
        }),
        cases: names
            .iter()
            .map(|&name| (name.into(), Default::default()))
            .collect(),
        ..Results::default()
    };
    describe(&mut results, kernel_part);
    let text = |name: &&str| {
        let it = &results.cases[*name].description();
        let parameters = it
            .shape
            .parameters
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        let parameters = parameters.collect::<Vec<_>>().join(",");
        format!(
            "{}|{}|{}|{parameters}",
            it.family, it.kernel, it.shape.label
        )
    };
    names.iter().map(text).collect()
}

#[test]
fn the_kernel_is_the_part_that_leaves_the_fewest_shapes() {
    let names = ["sum/avx/n:8/real_time", "sum/sse/n:8/real_time"];
    assert_eq!(
        described("google-benchmark", &names, None)[0],
        "sum|avx|n:8|n=8"
    );
    let names = [
        "4x8/resnet/M:1",
        "4x8/mobilenet/M:2",
        "6x8/resnet/M:1",
        "6x8/mobilenet/M:2",
    ];
    assert_eq!(
        described("google-benchmark", &names, None)[0],
        "|4x8|resnet/M:1|arg1=resnet,M=1"
    );
    assert_eq!(
        described("google-benchmark", &names, Some(1))[0],
        "4x8|resnet|M:1|M=1"
    );
}

#[test]
fn rocsparses_matrix_is_the_shape() {
    let names = ["-f csrmv --mtx a b.mtx -r d", "-f csrmv -m 8 -n 4 -r s"];
    let expected = [
        "|-f csrmv -r d|--mtx a b.mtx|mtx=a b.mtx",
        "|-f csrmv -r s|-m 8 -n 4|m=8,n=4",
    ];
    assert_eq!(described("rocsparse-bench", &names, None), expected);
}

#[test]
fn a_command_is_a_kernel_and_a_drivers_backend_too() {
    assert_eq!(described("hyperfine", &["./a/b 1"], None), ["|./a/b 1||"]);
    assert_eq!(
        described("boo", &["gemm -m 8 [torch]"], None),
        ["gemm|torch|-m 8|m=8"]
    );
}
