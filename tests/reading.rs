//! Results at a glance: one screen, like with like, causes, and charts.

mod support;

use serde_json::{Value, json};
use support::{Ran, Scratch, assert_has};

impl Scratch {
    /// One Google Benchmark process, with times in microseconds. A time of NaN is a skip.
    fn process(&self, path: &str, cases: impl IntoIterator<Item = (impl ToString, f64)>) {
        let run = |(name, time): (_, f64)| match (ToString::to_string(&name), time.is_nan()) {
            (name, true) => json!({"name": name, "skipped": true, "skip_message": "no AVX512"}),
            (name, false) => {
                json!({"name": name, "cpu_time": time, "real_time": time, "time_unit": "us"})
            }
        };
        let benchmarks: Value = cases.into_iter().map(run).collect();
        self.write(path, json!({"benchmarks": benchmarks}).to_string());
    }

    #[track_caller]
    fn benchforge(&self, line: &str, code: i32) -> Ran {
        self.shell(&format!("benchforge {line}")).exits(code)
    }

    /// `family: kernel` of the best on each shape.
    fn winners(&self, flags: &str) -> Vec<String> {
        let rows = self
            .benchforge(&format!("rank r.json --format json {flags}"), 0)
            .rows();
        let text = |row: &Value| format!("{}: {}", row["family"], row["kernel"]).replace('"', "");
        rows.iter()
            .filter(|row| row["best"] == true)
            .map(text)
            .collect()
    }
}

fn long_name(case: usize) -> String {
    format!(
        "f32_gemm/xnn_f32_gemm_minmax_ukernel_{}x16__avx512f_broadcast/M:{}",
        case % 10 + 1,
        case / 10 + 1
    )
}

/// 500 cases, of which the first `slowed` look 20% slower and the last 16 are skipped.
fn large_run(slowed: usize) -> Scratch {
    let scratch = Scratch::new();
    for (path, factor) in [("base.json", 1.0), ("new.json", 1.2)] {
        let time = |case| match case {
            484.. => f64::NAN,
            _ if case < slowed => factor,
            _ => 1.0,
        };
        scratch.process(path, (0..500).map(|case| (long_name(case), time(case))));
    }
    scratch
}

#[test]
fn a_large_run_fits_one_screen_at_any_width() {
    let scratch = large_run(5);
    for (line, code) in [
        ("compare base.json new.json", 4),
        ("compare new.json", 0),
        ("rank new.json", 0),
    ] {
        for width in [50, 80, 132] {
            let ran = scratch.shell(&format!("COLUMNS={width} benchforge {line}"));
            let text = ran
                .exits(code)
                .prints("Skipped, 16 cases: no AVX512")
                .prints("--all")
                .stdout;
            assert!(text.lines().all(|it| it.chars().count() <= width), "{text}");
            assert!(width < 80 || text.lines().count() < 45, "{text}");
        }
    }
    let brief = scratch.benchforge("compare base.json new.json", 4);
    brief
        .prints("Geometric mean of 484 cases: +0.2%")
        .prints("5 unconfirmed, 479 unchanged");
    assert!(
        scratch
            .benchforge("report --format markdown base.json new.json", 0)
            .stdout
            .len()
            < 3000
    );
    let all = scratch
        .benchforge("compare base.json new.json --all", 4)
        .stdout;
    (0..500).for_each(|case| assert_has(&all, &long_name(case)));
    assert_eq!(
        scratch
            .benchforge("compare base.json new.json --format json", 4)
            .rows()
            .len(),
        484
    );
}

#[test]
fn a_run_shows_all_its_rows_if_asked() {
    let scratch = Scratch::new();
    let run = "run --rounds 3 -P n 1 30 --metric 'time:s=^(1) ' 'echo 1 {n}x' 'echo 1 {n}y'";
    for (flag, rows) in [("", 0), ("--all", 30)] {
        let text = scratch.benchforge(&format!("{run} {flag}"), 0).stdout;
        let shown = text.lines().filter(|line| line.starts_with("n="));
        assert_eq!(shown.count(), rows, "{text}");
    }
}

#[test]
fn every_case_behind_exit_4_is_named() {
    let text = large_run(60)
        .benchforge("compare base.json new.json", 4)
        .stdout;
    (0..60).for_each(|case| assert_has(&text.replace('\n', " "), &format!("{} ", long_name(case))));
}

#[test]
fn a_filter_narrows_the_verdict_but_cannot_empty_it() {
    let scratch = large_run(5);
    scratch
        .benchforge("compare base.json new.json --filter 'M:2$'", 0)
        .prints("10 unchanged");
    for command in ["compare", "rank", "report -o r.html"] {
        scratch
            .benchforge(&format!("{command} base.json --filter vtanh"), 1)
            .says("matches none of the 500");
        scratch.benchforge(&format!("{command} base.json --filter '('"), 2);
    }
}

#[test]
fn a_row_agrees_with_its_own_change() {
    let scratch = Scratch::new();
    let sides = [
        ("base", [380.0, 385.0, 389.0, 420.0, 425.0]),
        ("noisy", [365.0, 370.0, 396.2, 398.0, 400.0]),
    ];
    for (side, times) in sides {
        for time in times {
            scratch.process(&format!("{side}/{time}.json"), [("a", time)]);
        }
    }
    for process in 0..20 {
        scratch.process(&format!("steady/{process}.json"), [("a", 100.0)]);
        let time = if process < 8 { 200.0 } else { 100.0 };
        scratch.process(&format!("uneven/{process}.json"), [("a", time)]);
    }
    for sides in ["base noisy", "steady uneven"] {
        let text = scratch.shell(&format!("benchforge compare {sides}")).stdout;
        let row = text.lines().find(|line| line.starts_with("a ")).unwrap();
        let numbers = row
            .split([' ', '~', '%'])
            .filter_map(|word| word.parse().ok());
        let numbers: Vec<f64> = numbers.collect();
        let own = (numbers[1] / numbers[0] - 1.0) * 100.0;
        assert!(
            numbers[2].abs() > 2.0 && (own - numbers[2]).abs() < 0.1,
            "{text}"
        );
    }
}

#[test]
fn only_kernels_that_do_one_job_are_rivals() {
    let scratch = Scratch::new();
    for (names, expected) in [
        (
            "vunary/xnn_f32_vneg_ukernel__sse_u4/N:8 vunary/xnn_f32_vtanh_ukernel__avx_u8/N:8 \
             vunary/xnn_f32_vtanh_ukernel__sse_u4/N:8",
            "vunary/f32_vneg: xnn_f32_vneg_ukernel__sse_u4,vunary/f32_vtanh: xnn_f32_vtanh_ukernel__avx_u8",
        ),
        (
            "f32_gemm_4x8__sse/net/M:1 f32_gemm_1x8__sse/net/M:1 qs8_gemm_4x8__sse/net/M:1",
            "f32_gemm: f32_gemm_4x8__sse,qs8_gemm: qs8_gemm_4x8__sse",
        ),
        ("find<a>/8 find<b>/8 sort<b>/8 sort<a>/8", "find: a,sort: b"),
        ("sum<int>/a/8 sum<int>/b/8", "sum<int>: a"),
        (
            "find/a find/b hash/b hash/a sort/a sort/b",
            "find: a,hash: b,sort: a",
        ),
        (
            "find/a/8 find/b/8 hash/b/8 hash/a/8 sort/a/8 sort/b/8",
            "find: a,hash: b,sort: a",
        ),
        ("find sort", "find: find,sort: sort"),
    ] {
        scratch.process("r.json", names.split(' ').zip((1..).map(f64::from)));
        assert_eq!(scratch.winners("").join(","), expected);
    }
}

#[test]
fn the_user_can_say_how_cases_group() {
    let scratch = Scratch::new();
    let names = ["find_a/8", "find_b/8", "sort_b/8", "sort_a/8"];
    scratch.process("r.json", names.into_iter().zip((1..).map(f64::from)));
    assert_eq!(scratch.winners(""), [": find_a"]);
    assert_eq!(
        scratch.winners("--group '^[a-z]+'"),
        ["find: find_a", "sort: sort_b"]
    );
    assert_eq!(
        scratch.winners("--group '_(?<kernel>.)'"),
        ["find: a", "sort: b"]
    );
    scratch.benchforge("rank r.json --group '(?<kernal>.)'", 2);
    scratch
        .benchforge("rank r.json --group gemm", 1)
        .says("matches no case");
}

#[test]
fn a_chart_says_where_the_winner_changes() {
    let scratch = Scratch::new();
    let cases = [8, 64, 512, 4096].into_iter().flat_map(|size| {
        let name = |kernel| format!("a<b&/{kernel}/n:{size}/k:1");
        [
            (name("sse"), f64::from(size)),
            (name("avx"), 100.0 + f64::from(size) / 2.0),
        ]
    });
    scratch.process("r.json", cases);
    scratch.benchforge("report -o r.SVG r.json", 0);
    let svg = scratch.read("r.SVG");
    assert!(svg.starts_with("<svg ") && !svg.contains("a<b"));
    for part in [
        "Best by n: sse from 8, avx from 512.",
        "n (log scale)",
        "a&lt;b&amp; k=1",
    ] {
        assert_has(&svg, part);
    }
    scratch
        .benchforge("report -o none.svg r.json --filter n:8", 1)
        .says("nothing to chart");
    scratch.benchforge("report -o r.png r.json", 2);
    assert!(!scratch.path("none.svg").exists() && !scratch.path("r.png").exists());
}

#[test]
fn the_page_holds_the_ends_of_its_own_logs_only() {
    let scratch = Scratch::new().with("private", "not for the page");
    scratch.write(
        "fail.sh",
        "seq 7000 7999 >&2; echo \"error: no $1\" >&2; echo bye >&2; exit 1",
    );
    scratch
        .benchforge("run -o out 'sh fail.sh tile'", 1)
        .prints("error: no tile");
    scratch.benchforge("report -o r.html out", 0);
    let html = scratch.read("r.html");
    assert!(html.contains(r"7999\nerror: no tile\nbye") && !html.contains("7100"));
    let journal = scratch.read("out/journal.jsonl");
    let (_, log) = journal.split_once("\"logs/").unwrap();
    let log = scratch.path(&format!("out/logs/{}", log.split('"').next().unwrap()));
    std::fs::remove_file(&log).unwrap();
    std::os::unix::fs::symlink(scratch.path("private"), log).unwrap();
    scratch.benchforge("report -o r.html out", 0);
    assert!(!scratch.read("r.html").contains("not for the page"));
}
