use benchforge_compare::{Comparison, Options, Verdict, commands_as_variants, join};
use benchforge_results::{Machine, Origin, Results};

use crate::support::{add, empty, judge, time, times};

fn side(tool: &'static str, cases: &[(&str, f64)]) -> Results {
    let mut results = Results {
        origin: Some(Origin {
            tool: tool.into(),
            lists_commands: tool == "hyperfine",
            program: None,
        }),
        ..empty(1)
    };
    cases
        .iter()
        .for_each(|&(case, level)| add(&mut results, case, &time(), &[&[level; 6]]));
    results
}

fn joined(base: Results, new: Results) -> Results {
    join([("base".into(), base), ("new".into(), new)]).unwrap()
}

#[test]
fn cases_match_by_name() {
    let base = side("lnt", &[("a", 1.0), ("b", 2.0), ("gone", 1.0)]);
    let new = side("lnt", &[("c", 1.0), ("b", 2.0), ("a", 2.0)]);
    let expected = [
        Verdict::Regressed,
        Verdict::Unchanged,
        Verdict::New,
        Verdict::Missing,
    ];
    assert_eq!(judge(&joined(base, new)).0, expected);
}

#[test]
fn lone_commands_match_whatever_they_are_called_but_other_cases_do_not() {
    let pair = |tool| joined(side(tool, &[("old", 1.0)]), side(tool, &[("new", 2.0)]));
    assert_eq!(judge(&pair("hyperfine")).0, [Verdict::Regressed]);
    assert_eq!(judge(&pair("lnt")).0, [Verdict::New, Verdict::Missing]);
}

#[test]
fn hyperfines_commands_are_compared_with_its_first() {
    let results = commands_as_variants(side("hyperfine", &[("z", 2.0), ("a", 1.0), ("b", 3.0)]));
    assert_eq!(results.variants, ["z", "a", "b"]);
    assert_eq!(judge(&results).0, [Verdict::Improved, Verdict::Regressed]);
}

#[test]
fn a_side_with_several_variants_needs_its_like() {
    let both = joined(
        times(&[&[1.0; 6], &[2.0; 6]]),
        times(&[&[1.0; 6], &[3.0; 6]]),
    );
    assert_eq!(judge(&both).0, [Verdict::Unchanged, Verdict::Regressed]);
    let sides = [
        ("a".into(), times(&[&[1.0]])),
        ("b".into(), times(&[&[1.0], &[1.0]])),
    ];
    assert_eq!(join(sides).unwrap_err().side, "b");
}

#[test]
fn different_machines_and_gaps_are_told() {
    let on = |host: &str, cpus| Results {
        machines: vec![Machine {
            host: Some(host.into()),
            cpus,
            ..Machine::default()
        }],
        gaps: vec!["unfinished".into()],
        ..side("lnt", &[("a", 1.0)])
    };
    let warnings = |new| {
        let results = joined(on("one", None), new);
        Comparison::new(&results, &Options::default())
            .warnings()
            .join("\n")
    };
    let same = warnings(on("one", Some(8)));
    assert!(same.contains("not interleaved") && same.contains("new: unfinished"));
    assert!(!same.contains("different machines"));
    assert!(warnings(on("two", None)).contains("different machines (one, two)"));
}
