//! How far a sweep has come, and how long the rest will take.

use std::time::Duration;

/// How far a sweep has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The cases of this shard.
    pub cases: usize,
    /// Those that need no more rounds.
    pub cases_done: usize,
    /// How long the rest is likely to take, once there is something to go by.
    pub time_left: Option<Duration>,
}

/// Where the batch of one worker stands.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outlook {
    /// Its cases that need more rounds.
    pub open: usize,
    pub spent: Duration,
    /// What those cases say that they need, if all can tell.
    pub left: Option<Duration>,
}

/// Cases under way speak for themselves. Those to come are taken to cost what the others do.
pub(crate) struct Forecast {
    cases: usize,
    /// The cases that need rounds, and that no worker has in hand.
    waiting: usize,
    /// For each worker, the size of its batch and where that stands.
    seats: Vec<(usize, Outlook)>,
    /// The cases of the batches that this process has ended, and their time.
    ended: (usize, Duration),
}

impl Forecast {
    pub(crate) fn new(cases: usize, waiting: usize, workers: usize) -> Self {
        Self {
            cases,
            waiting,
            seats: vec![Default::default(); workers],
            ended: Default::default(),
        }
    }

    /// A worker takes `size` cases, some of which may have counted as done on a broken GPU.
    pub(crate) fn begin(&mut self, seat: usize, size: usize, were_done: usize) {
        self.waiting -= size - were_done;
        let outlook = Outlook {
            open: size,
            ..Outlook::default()
        };
        self.seats[seat] = (size, outlook);
    }

    pub(crate) fn update(&mut self, seat: usize, outlook: Outlook) -> Progress {
        self.seats[seat].1 = outlook;
        self.progress()
    }

    pub(crate) fn end(&mut self, seat: usize) {
        let (size, outlook) = std::mem::take(&mut self.seats[seat]);
        self.waiting += outlook.open;
        self.ended = (self.ended.0 + size, self.ended.1 + outlook.spent);
    }

    pub(crate) fn progress(&self) -> Progress {
        let in_hand: usize = self.seats.iter().map(|(_, outlook)| outlook.open).sum();
        Progress {
            cases: self.cases,
            cases_done: self.cases - self.waiting - in_hand,
            time_left: self.time_left(),
        }
    }

    fn time_left(&self) -> Option<Duration> {
        let (mut known, mut cost) = self.ended;
        for &(size, outlook) in &self.seats {
            if let Some(left) = outlook.left {
                (known, cost) = (known + size, cost + outlook.spent + left);
            }
        }
        let per_case = (known > 0).then(|| cost.div_f64(known as f64))?;
        let in_hand = self.seats.iter().map(|&(size, outlook)| {
            let like_the_others = || per_case.mul_f64(size as f64).saturating_sub(outlook.spent);
            outlook.left.unwrap_or_else(like_the_others)
        });
        let all = in_hand.clone().sum::<Duration>() + per_case.mul_f64(self.waiting as f64);
        in_hand.chain([all / self.seats.len() as u32]).max()
    }
}
