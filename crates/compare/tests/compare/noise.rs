//! Error rates and cost of the default rule on recorded noise. `--nocapture` prints them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use benchforge_compare::{Conclusion, DEFAULT_THRESHOLD, Verdict, sequential};
use benchforge_results::{Outcome, Rounds, Value};

use crate::support::{judge, rounds_taken, sweep, time};

const TRIALS: usize = 24;
const RECORDED_ROUNDS: usize = 240;

struct Recording {
    /// Whether the candidate does 10% more work.
    is_slowed: bool,
    sides: [Vec<f64>; 2],
}

fn cases(json: &str) -> serde_json::Value {
    serde_json::from_str::<serde_json::Value>(json).unwrap()["cases"].take()
}

static BUSY: LazyLock<Vec<Recording>> = LazyLock::new(|| {
    let cases: BTreeMap<String, _> =
        serde_json::from_value(cases(include_str!("../data/busy-machine.json"))).unwrap();
    let recording = |(name, sides): (String, _)| Recording {
        is_slowed: name.starts_with("plant"),
        sides,
    };
    cases.into_iter().map(recording).collect()
});

fn unchanged() -> Vec<&'static Recording> {
    BUSY.iter().filter(|case| !case.is_slowed).collect()
}

#[derive(Default)]
struct Tally {
    comparisons: usize,
    /// Comparisons in which unchanged code was called regressed.
    false_alarms: usize,
    unconfirmed: usize,
    cases: usize,
    rounds: usize,
    slowed: usize,
    caught: usize,
}

impl Tally {
    /// Runs one comparison. `value` is given the case, the variant and the round.
    fn run(
        &mut self,
        rule: &Rounds,
        is_slowed: &[bool],
        mut value: impl FnMut(usize, usize, usize) -> f64,
    ) {
        let metric = time();
        let results = sweep(rule, is_slowed.len(), 2, |case, variant, round| {
            Outcome::Measured(vec![Value::new(&metric, value(case, variant, round))])
        });
        let (verdicts, conclusion) = judge(&results);
        let regressed = |slowed: bool| {
            let pairs = verdicts.iter().zip(is_slowed);
            pairs
                .filter(|&pair| pair == (&Verdict::Regressed, &slowed))
                .count()
        };
        self.comparisons += 1;
        self.false_alarms += usize::from(regressed(false) > 0);
        self.unconfirmed += usize::from(conclusion == Conclusion::Unconfirmed);
        self.cases += verdicts.len();
        self.rounds += rounds_taken(&results).iter().sum::<usize>();
        self.slowed += is_slowed.iter().filter(|&&slowed| slowed).count();
        self.caught += regressed(true);
    }

    fn assert_within_targets(&self) {
        let on_unchanged = self.false_alarms
            + if self.slowed == 0 {
                self.unconfirmed
            } else {
                0
            };
        assert!(on_unchanged * 20 <= self.comparisons, "{self}");
        assert!(self.caught * 20 >= self.slowed * 19, "{self}");
        assert!(self.rounds <= self.cases * 11, "{self}");
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            comparisons,
            false_alarms,
            unconfirmed,
            slowed,
            caught,
            ..
        } = self;
        let rounds = self.rounds as f64 / self.cases as f64;
        write!(
            f,
            "{false_alarms} false alarms and {unconfirmed} exits 4 in {comparisons} "
        )?;
        write!(
            f,
            "comparisons; caught {caught} of {slowed}; {rounds:.1} rounds a case"
        )
    }
}

/// Replays the recording from the start of each trial, going on into the next ones.
fn replay(rule: &Rounds, cases: &[&Recording]) -> Tally {
    let is_slowed: Vec<_> = cases.iter().map(|case| case.is_slowed).collect();
    let mut tally = Tally::default();
    for start in (0..RECORDED_ROUNDS).step_by(RECORDED_ROUNDS / TRIALS) {
        tally.run(rule, &is_slowed, |case, variant, round| {
            cases[case].sides[variant][(start + round) % RECORDED_ROUNDS]
        });
    }
    tally
}

/// Comparisons of unchanged cases drawn at random, the first `slowed` of them made 10% slower.
///
/// Each case starts at a random round, and a coin says in each round which side is the baseline.
fn simulate(rule: &Rounds, comparisons: usize, cases: usize, slowed: usize) -> Tally {
    let mut random = fastrand::Rng::with_seed(1);
    let pool = unchanged();
    let is_slowed: Vec<_> = (0..cases).map(|case| case < slowed).collect();
    let mut tally = Tally::default();
    for _ in 0..comparisons {
        let draw = |_| {
            (
                pool[random.usize(..pool.len())],
                random.usize(..1 << 20),
                random.u64(..),
            )
        };
        let drawn: Vec<_> = (0..cases).map(draw).collect();
        tally.run(rule, &is_slowed, |case, variant, round| {
            let (recording, start, coins) = drawn[case];
            let side = variant ^ coins.rotate_right(round as u32) as usize & 1;
            let factor = if is_slowed[case] && variant == 1 {
                1.1
            } else {
                1.0
            };
            factor * recording.sides[side][(start + round) % RECORDED_ROUNDS]
        });
    }
    tally
}

#[test]
fn the_recorded_sweep_meets_every_target_and_twenty_rounds_catch_no_more() {
    let all: Vec<_> = BUSY.iter().collect();
    let ours = replay(&sequential(DEFAULT_THRESHOLD), &all);
    let fixed = replay(&Rounds::fixed(20), &all);
    println!("replay: {ours}\nreplay, 20 rounds: {fixed}");
    ours.assert_within_targets();
    assert!(ours.caught >= fixed.caught);
}

#[test]
fn unchanged_code_passes() {
    let rule = sequential(DEFAULT_THRESHOLD);
    for (name, tally) in [
        ("replay, unchanged cases alone", replay(&rule, &unchanged())),
        ("1 unchanged case", simulate(&rule, 2000, 1, 0)),
        ("40 unchanged cases", simulate(&rule, 200, 40, 0)),
    ] {
        println!("{name}: {tally}");
        tally.assert_within_targets();
    }
}

#[test]
fn any_case_slowed_by_a_tenth_is_caught() {
    let rule = sequential(DEFAULT_THRESHOLD);
    let (ours, fixed) = [rule.clone(), Rounds::fixed(20)]
        .map(|rule| simulate(&rule, 200, 40, 4))
        .into();
    println!("4 of 40 slowed: {ours}\n4 of 40 slowed, 20 rounds: {fixed}");
    ours.assert_within_targets();
    assert!(ours.caught >= fixed.caught);

    let alone = simulate(&rule, 500, 1, 1);
    println!("1 slowed case: {alone}");
    assert!(alone.caught * 10 >= alone.slowed * 9);
}

/// Comparisons of one case, in which each side's processes are three times slower by these chances.
fn with_slow_mode(chances: [f64; 2]) -> Tally {
    let mut random = fastrand::Rng::with_seed(1);
    let (pool, mut tally) = (unchanged(), Tally::default());
    for _ in 0..200 {
        let (recording, start) = (pool[random.usize(..pool.len())], random.usize(..1 << 20));
        let is_slowed = [chances[0] != chances[1]];
        tally.run(
            &sequential(DEFAULT_THRESHOLD),
            &is_slowed,
            |_, variant, round| {
                let factor = if random.f64() < chances[variant] {
                    3.0
                } else {
                    1.0
                };
                factor * recording.sides[variant][(start + round) % RECORDED_ROUNDS]
            },
        );
    }
    tally
}

#[test]
fn a_slow_mode_of_the_candidate_seldom_passes_and_one_of_both_sides_is_no_alarm() {
    for chance in [0.3, 0.2, 0.1] {
        let tally = with_slow_mode([0.0, chance]);
        println!("{chance} of the candidate's processes slow: {tally}");
        let passes = tally.comparisons - tally.caught - tally.unconfirmed;
        assert!(chance < 0.3 || passes * 4 <= tally.comparisons, "{tally}");
    }
    let both = with_slow_mode([0.3, 0.3]);
    println!("0.3 of both sides' processes slow: {both}");
    assert!(both.false_alarms * 20 <= both.comparisons, "{both}");
}

#[test]
#[ignore = "takes a minute; `cargo xtask conformance verdicts` runs it"]
fn one_slowed_case_among_thousands_is_caught() {
    let tally = simulate(&sequential(DEFAULT_THRESHOLD), 100, 2000, 1);
    println!("1 of 2000 slowed: {tally}");
    assert!(tally.false_alarms * 20 <= tally.comparisons, "{tally}");
    assert!(tally.caught * 10 >= tally.slowed * 9, "{tally}");
}

#[test]
fn on_a_quiet_gpu_unchanged_cases_stop_within_five_rounds() {
    let cases: BTreeMap<String, Vec<f64>> =
        serde_json::from_value(cases(include_str!("../data/gpu-h200.json"))).unwrap();
    let cases: Vec<_> = cases.into_values().collect();
    let (rule, metric) = (sequential(DEFAULT_THRESHOLD), time());
    let mut random = fastrand::Rng::with_seed(1);
    let mut processes: Vec<_> = (0..cases[0].len()).collect();
    let mut most = 0;
    for _ in 0..200 {
        let results = sweep(&rule, cases.len(), 2, |case, variant, round| {
            let value = cases[case][processes[2 * round + variant]];
            Outcome::Measured(vec![Value::new(&metric, value)])
        });
        assert_eq!(judge(&results).0, [Verdict::Unchanged; 10]);
        most = rounds_taken(&results).into_iter().fold(most, usize::max);
        random.shuffle(&mut processes);
    }
    println!("quiet GPU: at most {most} rounds in 200 comparisons");
    assert!(most <= 5);
}
