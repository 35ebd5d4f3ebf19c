//! Whatever results hold, every format can be written, and JSON and CSV read back.

use benchforge_compare::{Options, RankOptions, Ranking, Scaling};
use benchforge_report::{Export, Rankings, Records, Render, Report, Screen, write_svg};
use benchforge_results::{
    Description, Direction, Measurement, Metric, Outcome, Results, Shape, Value,
};
use fastrand::Rng;

const NAMES: [&str; 9] = [
    "", "/", "a/1", "a/b/1", "a/c/1", "é/1//", "=x\n|", "\"<", "command",
];
const NUMBERS: [f64; 10] = [
    1.0,
    2.0,
    3.0,
    0.0,
    -0.0,
    -1.0,
    f64::MAX,
    f64::MIN,
    5e-324,
    f64::NAN,
];

fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

fn results(random: &mut Rng) -> Results {
    let variants = random.usize(1..4);
    let names = (0..variants).map(|_| pick(random, &NAMES).into());
    let mut results = Results {
        variants: names.collect(),
        ..Results::default()
    };
    let numbers = &NUMBERS[..random.usize(1..=NUMBERS.len())];
    for _ in 0..random.usize(..20) {
        let (case, variant) = (pick(random, &NAMES), random.usize(..variants));
        let unit = pick(random, &["s", "s", "s", "ns", "B"]);
        let time = Metric::gated("time", unit, Direction::Lower);
        let other = Metric::informative(pick(random, &["calls", "flops"]), "", Direction::Higher);
        let description = Description {
            kernel: pick(random, &NAMES).into(),
            shape: Shape::of([("n", pick(random, &["", "0", "8", "-1", "1e308", "1e-320"]))])
                .into(),
            weight: pick(random, &[None, None, Some(0), Some(u64::MAX)]),
            flops: pick(random, &[None, Some(0), Some(7)]),
            ..Description::default()
        };
        results.describe(case, description);
        for round in 0..random.u32(..8) {
            let outcome = match random.u8(..60) {
                0 => Outcome::failed(case),
                1 => Outcome::Skipped(case.into()),
                _ => {
                    let samples = (0..3).map(|_| pick(random, numbers)).collect();
                    let other = Value::new(&other, pick(random, numbers));
                    Outcome::Measured(vec![Value::from_samples(&time, samples), other])
                }
            };
            let (process, device, detail) = (0, None, None);
            results.push(
                case,
                Measurement {
                    variant,
                    round,
                    process,
                    device,
                    outcome,
                    detail,
                },
            );
        }
    }
    results
}

fn assert_reads_back(records: &dyn Records) {
    let (mut json, mut csv) = (Vec::new(), Vec::new());
    records.write_json(&mut json).unwrap();
    records.write_csv(&mut csv).unwrap();
    let objects: Vec<serde_json::Map<_, _>> = serde_json::from_slice(&json).unwrap();
    assert!(
        objects
            .iter()
            .all(|object| object.keys().eq(records.columns()))
    );
    let rows: Result<Vec<_>, _> = csv::Reader::from_reader(&csv[..]).into_records().collect();
    assert_eq!(rows.unwrap().len(), objects.len());
}

#[test]
fn every_format_takes_any_results() {
    let mut random = Rng::with_seed(1);
    let options = Options::default();
    for _ in 0..500 {
        let results = results(&mut random);
        let screen = Screen {
            width: pick(&mut random, &[None, Some(1), Some(40)]),
            brief: random.bool().then(String::new),
        };
        let mut report = Report::new(&results, &options);
        report.screen = screen.clone();
        let rankings = Rankings {
            rankings: &Ranking::all(&results, &RankOptions::default()),
            screen: &screen,
        };
        let scalings: Vec<_> = Scaling::all(&results, &options).collect();
        write_svg(&scalings, &mut Vec::new()).unwrap();
        for shown in [&report as &dyn Render, &rankings] {
            shown.write_terminal(&mut Vec::new(), true).unwrap();
            shown.write_markdown(&mut Vec::new()).unwrap();
            assert_reads_back(shown);
        }
        report.write_html(&mut Vec::new()).unwrap();
        assert_reads_back(&Export(&results));
    }
}
