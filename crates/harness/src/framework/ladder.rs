//! How long a case runs in each process: the shortest time that agrees with a longer one.

use benchforge_results::Measurement;
use benchforge_sweep::Sampling;
use serde::{Deserialize, Serialize};

use super::load::{LONG_SAMPLE, Sample};

/// The seconds that a case is measured for, on each rung.
const RUNGS: [f64; 4] = [0.005, 0.04, 0.32, 2.56];
/// How far the first rungs may differ from the next. Two processes on one rung differ by a few
/// percent, and a step up costs eight times the time, so the second step needs a clearer reason.
/// Only a lazy start leads higher than that.
const TOLERANCES: [f64; 2] = [0.06, 0.15];
/// One process may be slow by chance, so a rung gets this many tries.
const TRIES: usize = 2;
/// The clock's own time shows in a sample of fewer seconds.
const SHORTEST_SAMPLE: f64 = 1e-5;
/// From this many seconds on, a time that a benchmark sets for itself is worth avoiding.
const COSTLY: f64 = 0.4;

/// How long the cases of a job run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Length {
    /// For one of [`RUNGS`].
    Rung(usize),
    /// In the framework's own quick mode, for a benchmark that overrules our times.
    Quick,
    /// As the user says.
    Given,
}

impl Length {
    const COUNT: u32 = RUNGS.len() as u32 + 2;

    pub(super) fn of(sampling: u32) -> Self {
        match (sampling % Self::COUNT) as usize {
            0 => Self::Given,
            1 => Self::Quick,
            number => Self::Rung(number - 2),
        }
    }

    /// A case that is to run alone gets a number that no other has.
    pub(super) fn number(self, alone: Option<usize>) -> u32 {
        let own = match self {
            Self::Given => 0,
            Self::Quick => 1,
            Self::Rung(rung) => rung as u32 + 2,
        };
        own + alone.map_or(0, |case| (case as u32 + 1) * Self::COUNT)
    }

    /// Its seconds, where it has a say in them.
    pub(crate) fn seconds(self) -> f64 {
        match self {
            Self::Rung(rung) => RUNGS[rung],
            Self::Quick | Self::Given => RUNGS[1],
        }
    }
}

/// What a warm-up keeps beside its time.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Trial {
    length: Length,
    time: f64,
    samples: usize,
    /// The seconds of all samples.
    seconds: f64,
    /// Whether each sample was one iteration.
    is_single: bool,
    is_busy: bool,
}

impl Trial {
    pub(super) fn new(length: Length, samples: &[Sample], time: f64, is_busy: bool) -> Self {
        let all = Sample::sum(samples);
        Self {
            length,
            time,
            samples: samples.len(),
            seconds: time * all.iterations,
            is_single: all.iterations <= samples.len() as f64,
            is_busy,
        }
    }

    fn sample(&self) -> f64 {
        self.seconds / self.samples as f64
    }

    /// Whether a lazy first call made the framework plan for a slow kernel.
    fn is_starved(&self) -> bool {
        self.sample() < SHORTEST_SAMPLE
    }

    fn agrees_with(&self, longer: &Self, tolerance: f64) -> bool {
        // A busy machine adds more to the longer one.
        self.time <= longer.time * (1.0 + tolerance)
            && (longer.is_busy || self.time * (1.0 + tolerance) >= longer.time)
    }
}

/// What a framework allows and needs.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    pub has_quick_mode: bool,
    /// Whether the first call has a say in how many iterations a sample gets.
    pub plans_from_first_call: bool,
    /// Whether the waits of a process's cases cannot be told apart.
    pub shares_load: bool,
}

/// The next trial of a case, or the length that suits all its variants.
pub(super) fn choose(case: usize, warm_ups: &[&Measurement], traits: Traits) -> Sampling {
    let mut variants: Vec<Vec<Trial>> = Vec::new();
    for warm_up in warm_ups {
        variants.resize(variants.len().max(warm_up.variant + 1), Vec::new());
        let detail = warm_up.detail.as_ref();
        variants[warm_up.variant]
            .extend(detail.and_then(|it| serde_json::from_str::<Trial>(it.get()).ok()));
    }
    variants.retain(|trials| !trials.is_empty());
    let (length, is_settled) = match &variants[..] {
        [] => (Length::Rung(0), !warm_ups.is_empty()),
        _ if traits.has_quick_mode && variants.iter().any(|it| sets_own_time(&it[0])) => {
            quick_step(&variants)
        }
        _ => {
            let steps = variants
                .iter()
                .map(|trials| step(trials, traits.plans_from_first_call));
            let (is_trial, rung) = steps
                .map(|(rung, is_last)| (!is_last, rung))
                .max()
                .unwrap_or_default();
            (Length::Rung(rung), !is_trial)
        }
    };
    // Long samples lose a share of the whole process's waits, so those must be the case's own.
    let mut same = variants.iter().flatten().filter(|it| it.length == length);
    let is_alone = traits.shares_load && same.any(|it| it.sample() >= LONG_SAMPLE);
    let number = length.number(is_alone.then_some(case));
    if is_settled {
        Sampling::Settled(number)
    } else {
        Sampling::Trial(number)
    }
}

fn sets_own_time(first: &Trial) -> bool {
    first.seconds > COSTLY && !first.is_single
}

/// The quick mode, if it gives about what the benchmark's own time does. A lazy start misleads it.
fn quick_step(variants: &[Vec<Trial>]) -> (Length, bool) {
    let is_sound = |trials: &Vec<Trial>| {
        let mut quick = trials[1..].iter();
        quick
            .any(|it| !it.is_starved() && (it.agrees_with(&trials[0], TOLERANCES[1]) || it.is_busy))
    };
    match variants.iter().all(is_sound) {
        true => (Length::Quick, true),
        false if variants.iter().all(|trials| trials.len() <= TRIES) => (Length::Quick, false),
        false => (Length::Rung(0), true),
    }
}

/// The rung that one variant needs next, and whether that is its last word.
fn step(trials: &[Trial], plans_from_first_call: bool) -> (usize, bool) {
    let on = |rung| {
        trials
            .iter()
            .filter(move |it| it.length == Length::Rung(rung))
    };
    for (rung, tolerance) in TOLERANCES.into_iter().enumerate() {
        let Some(first) = on(rung).next() else {
            return (rung, false);
        };
        let is_starved = on(rung).all(Trial::is_starved);
        if is_starved && plans_from_first_call {
            continue;
        } else if is_starved || first.seconds >= RUNGS[rung + 1] {
            // The next rung would change nothing.
            return (rung, true);
        }
        let Some(longer) = on(rung + 1).next() else {
            return (rung + 1, false);
        };
        if on(rung).any(|it| !it.is_starved() && it.agrees_with(longer, tolerance)) {
            return (rung, true);
        } else if on(rung).count() < TRIES {
            return (rung, false);
        }
    }
    let mut higher = TOLERANCES.len()..RUNGS.len();
    let rung = higher.find(|&rung| on(rung).next().is_none_or(|it| !it.is_starved()));
    rung.map_or((0, true), |rung| (rung, on(rung).next().is_some()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rung of a case whose ten samples have these iterations and time, and the trials made.
    fn settle(run: impl Fn(f64) -> (f64, f64)) -> (usize, usize) {
        let mut trials = Vec::new();
        loop {
            let (rung, is_last) = step(&trials, true);
            if is_last {
                return (rung, trials.len());
            }
            let (iterations, time) = run(RUNGS[rung]);
            let seconds = iterations * time;
            let samples = [Sample {
                iterations,
                seconds,
            }; 10];
            trials.push(Trial::new(Length::Rung(rung), &samples, time, false));
        }
    }

    fn filling(seconds: f64, time: f64) -> (f64, f64) {
        ((seconds / 10.0 / time).ceil(), time)
    }

    #[test]
    fn a_steady_kernel_gets_the_shortest_time() {
        assert_eq!(settle(|seconds| filling(seconds, 5e-8)), (0, 2));
        assert_eq!(settle(|seconds| filling(seconds, 0.05)), (0, 1));
    }

    #[test]
    fn a_cold_cache_a_rare_stall_and_a_lazy_start_each_lengthen_it() {
        let changing = |short, long| {
            move |seconds| filling(seconds, if seconds < 0.01 { short } else { long })
        };
        assert_eq!(settle(changing(2e-6, 1e-6)).0, 1);
        assert_eq!(settle(changing(1e-6, 2e-6)).0, 1);
        let lazy = |seconds| {
            if seconds < 0.1 {
                (1.0, 9e-8)
            } else {
                filling(seconds, 5e-8)
            }
        };
        assert_eq!(settle(lazy), (2, 3));
        assert_eq!(settle(|_| (1.0, 9e-8)), (0, 4));
    }
}
