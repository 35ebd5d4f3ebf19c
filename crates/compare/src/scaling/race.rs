//! Which line is best from which size on.

use std::mem::take;

use benchforge_results::Direction;

use crate::family::Map;

/// A stretch of sizes that one line wins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lead {
    /// An index into [`Scaling::lines`](crate::Scaling::lines).
    pub line: usize,
    /// The first size that it wins. It leads until the next one begins.
    pub from: f64,
}

pub(super) struct Race {
    direction: Direction,
    threshold: f64,
    leads: Vec<Lead>,
    records: Map<usize, Record>,
}

/// How one line has done so far.
#[derive(Default)]
struct Record {
    has_led: bool,
    /// The sum of the logarithms of its ratios to the best.
    behind: f64,
    sizes: f64,
}

impl Race {
    pub fn new(direction: Direction, threshold: f64) -> Self {
        Self {
            direction,
            threshold,
            leads: Vec::new(),
            records: Map::default(),
        }
    }

    /// Takes the next size, with the index of a line for each value. A line's values are averaged.
    pub fn add(&mut self, size: f64, mut values: Vec<(usize, f64)>) {
        values.sort_by_key(|&(line, _)| line);
        let cost = |own: &[(usize, f64)]| {
            let log = own.iter().map(|(_, value)| value.ln()).sum::<f64>() / own.len() as f64;
            let is_rate = self.direction == Direction::Higher;
            (own[0].0, if is_rate { -log } else { log })
        };
        let costs: Vec<_> = values.chunk_by(|a, b| a.0 == b.0).map(cost).collect();
        let Some(&(best, least)) = costs.iter().min_by(|a, b| a.1.total_cmp(&b.1)) else {
            return;
        };
        let leader = self.leads.last().map(|lead| lead.line);
        let mut leader_holds = false;
        for (line, cost) in costs {
            let record = self.records.entry(line).or_default();
            record.behind += cost - least;
            record.sizes += 1.0;
            leader_holds |= Some(line) == leader && cost - least <= self.threshold.ln_1p();
        }
        if !leader_holds {
            let (line, from) = (best, size);
            self.leads.push(Lead { line, from });
            self.records[&line].has_led = true;
        }
    }

    /// The lines that took part, the best first, and their leads. A line alone has none.
    pub fn finish<Line: Default>(mut self, mut lines: Vec<Line>) -> (Vec<Line>, Vec<Lead>) {
        let records = &mut self.records;
        records.sort_by_cached_key(|_, it| (!it.has_led, (it.behind / it.sizes).to_bits()));
        self.leads.retain(|_| records.len() > 1);
        for lead in &mut self.leads {
            lead.line = records
                .get_index_of(&lead.line)
                .expect("a leader took part");
        }
        let ranked = records.keys().map(|&line| take(&mut lines[line]));
        (ranked.collect(), self.leads)
    }
}
