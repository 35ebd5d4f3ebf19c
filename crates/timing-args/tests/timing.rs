//! Timing flags and iteration counts, through the public interface.

use benchforge_timing_args::{Flags, MAX_CALIBRATED_ITERATIONS, Policy};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn lift(line: &str) -> Result<(Policy, String), String> {
    let (flags, rest) = Flags::lift(line.split(' ')).map_err(|error| error.to_string())?;
    Ok((flags.policy(), rest.join(" ")))
}

fn policy(time: u32, min_iter: u32, min_time: f64) -> Policy {
    Policy {
        time,
        min_iter,
        min_time,
    }
}

#[test]
fn every_spelling_is_lifted() {
    for (line, expected, rest) in [
        ("conv", policy(1, 100, 3.0), "conv"),
        ("conv -t0 -n 2", policy(0, 100, 3.0), "conv -n 2"),
        ("conv -t 0 -t=2", policy(2, 100, 3.0), "conv"),
        ("--it=1_000 conv --min-time 9", policy(1, 1000, 0.0), "conv"),
        (
            "conv -i 5 -I NHWC --in_h 8",
            policy(1, 5, 0.0),
            "conv -I NHWC --in_h 8",
        ),
        (
            "conv --min-i +4 --min-t .5 --mode conv",
            policy(1, 4, 0.5),
            "conv --mode conv",
        ),
        ("conv --iter 3 -- -t 0", policy(1, 3, 0.0), "conv -- -t 0"),
    ] {
        assert_eq!(lift(line), Ok((expected, rest.into())), "{line}");
    }
}

#[test]
fn bad_flags_are_refused_with_the_cause() {
    for (line, cause) in [
        ("conv -t -n 4", "--time needs a value"),
        ("conv --iter", "--iter needs a value"),
        ("conv -t -1", "negative"),
        ("conv -i 0", "at least one"),
        ("conv --min-iter 1__0", "not a whole number"),
        ("conv --iter 99999999999999999999", "too large"),
        ("conv --min-time -1e-3", "negative"),
        ("conv --min-time nan", "finite"),
        ("conv --min-time 1e999", "finite"),
        ("conv --min 4", "could be"),
        ("conv --he", "help"),
    ] {
        assert!(lift(line).unwrap_err().contains(cause), "{line}");
    }
}

#[test]
fn later_flags_win_but_iter_beats_min_time() {
    let flags = |line: &str| Flags::lift(line.split(' ')).unwrap().0;
    assert_eq!(
        flags("-t 1 --iter 5")
            .then(flags("-t 0 --min-time 9"))
            .policy(),
        policy(0, 5, 0.0)
    );
}

#[test]
fn iterations_fill_the_time_between_floor_and_cap() {
    assert_eq!(policy(1, 500, 3.0).iterations(0.25), 500);
    assert_eq!(policy(1, 1, 3.0).iterations(0.4), 8);
    assert_eq!(policy(1, 1, 0.9).iterations(0.03), 30);
    assert_eq!(
        policy(1, 1, 3.0).iterations(1e-300),
        MAX_CALIBRATED_ITERATIONS
    );
    assert_eq!(policy(1, 200_000, 3.0).iterations(1e-9), 200_000);
    assert_eq!(policy(0, 7, 3.0).iterations(0.001), 7);
    for silent in [0.0, -1.0, f64::NAN] {
        assert_eq!(policy(1, 7, 3.0).iterations(silent), 7);
    }
}

#[test]
fn a_covering_policy_satisfies_both() {
    assert_eq!(
        policy(1, 500, 0.0).covering(policy(1, 100, 3.0)),
        policy(1, 500, 3.0)
    );
    assert_eq!(
        policy(0, 100, 3.0).covering(policy(1, 5, 0.0)),
        policy(1, 5, 0.0)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn what_is_left_holds_no_timing_flag(
        words in prop::collection::vec("-{0,2}(t|i|iter|min-t|min-i|n|é)?=?[0-9_.]{0,2}", 0..6)
    ) {
        if let Ok((flags, rest)) = Flags::lift(&words) {
            prop_assert!(flags.policy().min_iter > 0 && flags.policy().min_time >= 0.0);
            prop_assert_eq!(Flags::lift(rest.clone()), Ok((Flags::default(), rest)));
        }
    }
}
