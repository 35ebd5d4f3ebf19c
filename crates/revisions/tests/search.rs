//! The search, against histories whose culprits are known and whose noise is simulated.

use std::collections::BTreeSet;
use std::convert::Infallible;

use benchforge_compare::statistics::{Scale, hodges_lehmann};
use benchforge_revisions::search::{
    Answer, Direction, Estimate, Finding, Kind, Lab, Suspect, Trial, search,
};
use fastrand::Rng;

const LAST: usize = 63;

#[derive(Clone, Copy, Debug, Default)]
struct Noise {
    /// The spread of a process's value.
    spread: f64,
    /// The share of processes that a neighbour slows by up to 60%.
    bursts: f64,
    /// The spread of the machine's speed from one trial to the next.
    drift: f64,
}

const IDLE: Noise = Noise {
    spread: 0.01,
    bursts: 0.0,
    drift: 0.007,
};
const BUSY: Noise = Noise {
    spread: 0.04,
    bursts: 0.1,
    drift: 0.02,
};
const DRIFTING: Noise = Noise {
    drift: 0.05,
    ..IDLE
};

#[derive(Default)]
struct History {
    /// A case, the revision that slows it, and by how much.
    steps: Vec<(&'static str, usize, f64)>,
    broken: BTreeSet<usize>,
    crashes: Vec<(&'static str, usize)>,
    noise: Noise,
    rng: Option<Rng>,
    /// The revisions that are built, the one that was used last at the end.
    checkouts: Vec<usize>,
    builds: usize,
    /// How much slower than usual the machine is in this trial.
    drift: f64,
    /// The revisions and cases of each trial.
    trials: Vec<(Vec<usize>, Vec<String>)>,
    /// With the warm-ups.
    processes: usize,
}

impl History {
    fn of(steps: &[(&'static str, usize, f64)]) -> Self {
        Self {
            steps: steps.into(),
            ..Self::default()
        }
    }

    fn values(&mut self, case: &str, revision: usize, rounds: u32) -> Vec<f64> {
        if self.crashes.contains(&(case, revision)) {
            return Vec::new();
        }
        let steps = (self.steps.iter()).filter(|step| step.0 == case && step.1 <= revision);
        let time: f64 = steps.map(|step| 1.0 + step.2).product();
        let rng = self.rng.get_or_insert(Rng::with_seed(1));
        let value = |_| {
            let burst = f64::from(rng.f64() < self.noise.bursts) * 0.6 * rng.f64();
            time * (self.drift + self.noise.spread * normal(rng)).exp() * (1.0 + burst)
        };
        let mut values: Vec<_> = (0..rounds).map(value).collect();
        values.sort_by(f64::total_cmp);
        values
    }

    /// As in the cache, a revision takes the last used checkout that is not needed.
    fn build(&mut self, revision: usize, trial: &Trial) {
        let is_free = |it: &usize| !trial.revisions.contains(it) && !trial.later.contains(it);
        let own = self.checkouts.iter().position(|&it| it == revision);
        self.builds += usize::from(own.is_none());
        if let Some(at) = own.or(self.checkouts.iter().rposition(is_free)) {
            self.checkouts.remove(at);
        }
        self.checkouts.push(revision);
    }

    /// The rounds that a comparison of the ends typically takes.
    fn first_rounds(&self) -> u32 {
        if self.noise.spread > 0.02 { 20 } else { 8 }
    }

    fn suspect(&mut self, case: &str) -> Suspect {
        let rounds = self.first_rounds();
        let [good, bad] = [0, LAST].map(|revision| self.values(case, revision, rounds));
        let ratio = hodges_lehmann(&good, &bad, Scale::Ratio);
        let [value, low, high] = [ratio.value, ratio.low, ratio.high].map(|it| it - 1.0);
        Suspect {
            case: case.into(),
            metric: "time".into(),
            direction: Direction::Lower,
            threshold: 0.05,
            change: Estimate { value, low, high },
            values: [good, bad],
        }
    }

    fn search(&mut self) -> Vec<Finding> {
        let cases: BTreeSet<_> = self.steps.iter().map(|step| step.0).collect();
        (self.checkouts, self.builds) = (vec![0, LAST], 2);
        self.processes = 2 * (self.first_rounds() as usize + 1);
        let suspects: Vec<_> = cases.iter().map(|case| self.suspect(case)).collect();
        search(LAST, &suspects, self).unwrap()
    }
}

impl Lab for History {
    type Error = Infallible;

    fn measure(&mut self, trial: &Trial) -> Result<Answer, Infallible> {
        trial.revisions.iter().for_each(|&it| self.build(it, trial));
        if let Some(&broken) = trial.revisions.iter().find(|it| self.broken.contains(it)) {
            return Ok(Answer::Unusable(broken));
        }
        let cases = trial.suspects.iter().map(|it| it.case.clone());
        self.trials.push((trial.revisions.into(), cases.collect()));
        self.processes += trial.revisions.len() * (trial.rounds as usize + 1);
        self.drift = self.noise.drift * normal(self.rng.get_or_insert(Rng::with_seed(1)));
        let of_suspect = |suspect: &&Suspect| {
            let of_revision = |&revision: &usize| {
                let times = self.values(&suspect.case, revision, trial.rounds);
                match suspect.direction {
                    Direction::Lower | Direction::Unknown => times,
                    Direction::Higher => times.iter().map(|time| 1.0 / time).collect(),
                }
            };
            trial.revisions.iter().map(of_revision).collect()
        };
        Ok(Answer::Values(
            trial.suspects.iter().map(of_suspect).collect(),
        ))
    }
}

fn normal(rng: &mut Rng) -> f64 {
    (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0
}

fn outline(findings: &[Finding]) -> Vec<(usize, Kind, Vec<usize>)> {
    let outline = |it: &Finding| (it.suspect, it.kind, it.revisions.clone());
    findings.iter().map(outline).collect()
}

#[test]
fn any_commit_is_found_with_eight_builds() {
    for culprit in 1..=LAST {
        let mut history = History::of(&[("a", culprit, 0.1)]);
        let findings = history.search();
        assert_eq!(outline(&findings), [(0, Kind::Culprit, vec![culprit])]);
        assert!((findings[0].change.value - 0.1).abs() < 1e-9);
        assert!(history.builds <= 8);
    }
}

#[test]
fn several_culprits_are_found_and_only_their_cases_measured() {
    let mut history = History::of(&[("a", 9, 0.07), ("a", 10, 0.25), ("b", 50, 0.1)]);
    let expected = [(0, 9), (0, 10), (1, 50)].map(|(case, at)| (case, Kind::Culprit, vec![at]));
    assert_eq!(outline(&history.search()), expected);
    for (revisions, cases) in history
        .trials
        .iter()
        .filter(|it| it.0[it.0.len() / 2] != 31)
    {
        let is_early = revisions[revisions.len() / 2] < 31;
        assert_eq!(
            *cases,
            [if is_early { "a" } else { "b" }][..],
            "{revisions:?}"
        );
    }
}

#[test]
fn a_rate_changes_by_as_much_as_its_time() {
    let mut history = History::of(&[("a", 20, 0.25)]);
    let mut suspect = history.suspect("a");
    suspect.direction = Direction::Higher;
    suspect.values = [vec![1.0], vec![0.8]];
    let findings = search(LAST, &[suspect], &mut history).unwrap();
    assert_eq!(outline(&findings), [(0, Kind::Culprit, vec![20])]);
    assert!((findings[0].change.value - 0.25).abs() < 1e-9);
}

#[test]
fn commits_that_do_not_build_are_stepped_round_or_left_as_a_range() {
    let mut history = History::of(&[("a", 50, 0.1)]);
    history.broken = (5..45).collect();
    assert_eq!(outline(&history.search()), [(0, Kind::Culprit, vec![50])]);
    assert!(history.builds < 16, "{}", history.builds);

    let mut history = History::of(&[("a", 31, 0.1)]);
    history.broken = [30, 31].into();
    let expected = [(0, Kind::Untestable, vec![30, 31, 32])];
    assert_eq!(outline(&history.search()), expected);
}

#[test]
fn a_crash_of_one_case_does_not_hide_the_commit_from_another() {
    let mut history = History::of(&[("a", 31, 0.1), ("b", 31, 0.1)]);
    history.crashes = vec![("a", 31)];
    let expected = [
        (0, Kind::Untestable, vec![31, 32]),
        (1, Kind::Culprit, vec![31]),
    ];
    assert_eq!(outline(&history.search()), expected);
}

#[test]
fn small_steps_blame_no_commit_and_hide_no_large_one() {
    for noise in [Noise::default(), IDLE, BUSY] {
        let steps: Vec<_> = (17..48).step_by(2).map(|at| ("a", at, 0.015)).collect();
        let mut history = History::of(&steps);
        history.noise = noise;
        let findings = history.search();
        let [
            Finding {
                kind, revisions, ..
            },
        ] = &findings[..]
        else {
            panic!("{findings:?}");
        };
        assert_eq!(*kind, Kind::Gradual);
        assert!((20..45).all(|at| revisions.contains(&at)), "{revisions:?}");

        history.steps.push(("a", 30, 0.2));
        let findings = history.search();
        let kinds: Vec<_> = findings.iter().map(|it| it.kind).collect();
        assert_eq!(kinds, [Kind::Gradual, Kind::Culprit]);
        assert_eq!(findings[1].revisions, [30]);
        assert!(!findings[0].revisions.contains(&30));
    }
}

#[test]
fn no_commit_is_blamed_for_less_than_the_threshold() {
    let mut history = History::of(&[("a", 20, 0.05), ("a", 45, 0.01)]);
    assert_eq!(outline(&history.search()), [(0, Kind::Slight, vec![20])]);
    for seed in 0..50 {
        let mut history = History::of(&[("a", 20, 0.047), ("a", 45, 0.01)]);
        (history.noise.spread, history.rng) = (0.003, Some(Rng::with_seed(seed)));
        let findings = history.search();
        assert!(
            findings.iter().all(|it| it.kind != Kind::Culprit),
            "seed {seed}"
        );
    }
}

#[test]
fn a_slowdown_that_is_not_there_stays_unconfirmed() {
    for seed in 0..50 {
        let mut suspect = History::of(&[("a", 1, 0.06)]).suspect("a");
        suspect.change.low = 0.01;
        let mut history = History::of(&[]);
        (history.noise, history.rng) = (BUSY, Some(Rng::with_seed(seed)));
        let findings = search(LAST, &[suspect], &mut history).unwrap();
        let everything = (1..=LAST).collect();
        assert_eq!(outline(&findings), [(0, Kind::Unconfirmed, everything)]);
    }
}

#[test]
fn two_clocks_of_a_case_give_one_finding() {
    let mut history = History::of(&[("a", 20, 0.1)]);
    let mut suspects = [history.suspect("a"), history.suspect("a")];
    suspects[1].metric = "cpu_time".into();
    let findings = search(LAST, &suspects, &mut history).unwrap();
    assert_eq!(outline(&findings), [(0, Kind::Culprit, vec![20])]);
}

/// One or two slowdowns of 7 to 25%, and two broken commits that leave them and their parents alone.
fn planted(seed: u64, noise: Noise) -> History {
    let mut rng = Rng::with_seed(seed);
    let mut history = History::of(&[]);
    while history.steps.len() <= seed as usize % 2 {
        let step = (
            ["a", "b"][rng.usize(..2)],
            rng.usize(1..=LAST),
            0.07 + 0.18 * rng.f64(),
        );
        if history.steps.iter().all(|other| other.1 != step.1) {
            history.steps.push(step);
        }
    }
    while history.broken.len() < 2 {
        let at = rng.usize(1..LAST);
        if history
            .steps
            .iter()
            .all(|step| step.1 != at && step.1 != at + 1)
        {
            history.broken.insert(at);
        }
    }
    (history.noise, history.rng) = (noise, Some(rng));
    history
}

#[test]
fn planted_culprits_are_named_through_noise_and_no_others() {
    const RUNS: u64 = 1000;
    let scattered = Noise {
        spread: 0.015,
        ..Noise::default()
    };
    for (noise, most_processes) in [
        (IDLE, 45.0),
        (scattered, 45.0),
        (DRIFTING, 100.0),
        (BUSY, 330.0),
    ] {
        let (mut exact, mut culprits, mut builds, mut processes) = (0, 0, 0, 0);
        for seed in 0..RUNS {
            let mut history = planted(seed, noise);
            let findings = history.search();
            let truth: BTreeSet<_> = history.steps.iter().map(|step| step.1).collect();
            let blamed = findings.iter().filter(|it| it.kind == Kind::Culprit);
            let blamed: BTreeSet<_> = blamed.map(|it| it.revisions[0]).collect();
            assert!(blamed.is_subset(&truth), "seed {seed}: {findings:?}");
            exact += u64::from(blamed == truth && findings.len() == truth.len());
            culprits += truth.len();
            builds += history.builds;
            processes += history.processes;
        }
        let each = |count: usize| count as f64 / culprits as f64;
        let (builds, processes) = (each(builds), each(processes));
        println!(
            "{noise:?}: {exact} of {RUNS}; {builds:.1} builds, {processes:.0} processes a culprit"
        );
        assert!(exact * 100 >= RUNS * 97 && builds <= 9.0 && processes <= most_processes);
    }
}
