//! Halving the history, following each half that is slower.

use std::collections::{BTreeMap, BTreeSet};

use benchforge_compare::statistics::Estimate;

use super::evidence::{Evidence, Purpose, Shows, bar, weigh};
use super::finding::{Cleared, Finding, Kind, one_for_each_case, spread, unexplained};
use super::glance;
use super::lab::{Answer, Lab, Suspect, Trial};

/// With more unusable commits than this in a stretch, they are likely to be neighbours.
const FEW_UNUSABLE: usize = 2;
/// After this many glances that showed neither level, the machine is taken to be unsteady.
const MAX_MISSES: u32 = 3;

/// Traces each suspect's slowdown between revision 0 and revision `last`.
///
/// Every suspect's case gets at least one finding. They are in the order of the history.
pub fn search<L: Lab>(
    last: usize,
    suspects: &[Suspect],
    lab: &mut L,
) -> Result<Vec<Finding>, L::Error> {
    let leads = suspects.iter().enumerate().map(|(suspect, it)| Lead {
        suspect,
        change: it.change,
    });
    let notes = suspects.iter().map(|it| Notes {
        levels: [0, last].into_iter().zip(it.values.clone()).collect(),
        ..Notes::default()
    });
    let mut walk = Walk {
        lab,
        suspects,
        pending: Vec::new(),
        notes: notes.collect(),
    };
    walk.follow(0, last, leads.collect());
    while let Some(stretch) = walk.pending.pop().or_else(|| walk.doubtful()) {
        walk.examine(stretch)?;
    }
    let mut findings = Vec::new();
    for (index, (suspect, notes)) in suspects.iter().zip(walk.notes).enumerate() {
        let rest = unexplained(suspect, &notes.findings).filter(|_| !notes.cleared.is_empty());
        findings.extend(rest.map(|change| spread(index, suspect, change, &notes.cleared)));
        findings.extend(notes.findings);
    }
    Ok(one_for_each_case(findings, suspects))
}

/// The commits after `old` up to `new`, and the suspects that are slower across them.
struct Stretch {
    old: usize,
    new: usize,
    leads: Vec<Lead>,
    is_review: bool,
}

#[derive(Clone, Copy)]
struct Lead {
    suspect: usize,
    change: Estimate,
}

/// What is known of one suspect.
#[derive(Clone, Default)]
struct Notes {
    unusable: BTreeSet<usize>,
    /// The latest sorted values of each revision, with those of others that are at its level.
    levels: BTreeMap<usize, Vec<f64>>,
    misses: u32,
    cleared: Vec<Cleared>,
    findings: Vec<Finding>,
}

/// How the measuring of one lead ended.
enum Outcome {
    /// The evidence between each revision and the next, after this many rounds of them all.
    Weighed(Vec<Evidence>, u32),
    /// It has no values at this revision.
    Unusable(usize),
}

struct Walk<'a, L> {
    lab: &'a mut L,
    suspects: &'a [Suspect],
    /// A stack, so that few builds are needed at a time.
    pending: Vec<Stretch>,
    notes: Vec<Notes>,
}

impl<L: Lab> Walk<'_, L> {
    fn follow(&mut self, old: usize, new: usize, leads: Vec<Lead>) {
        if !leads.is_empty() {
            self.pending.push(Stretch {
                old,
                new,
                leads,
                is_review: false,
            });
        }
    }

    /// Commits that were cleared in haste, while a part of the slowdown is still to be found.
    fn doubtful(&mut self) -> Option<Stretch> {
        let mut all = self.suspects.iter().zip(&mut self.notes).enumerate();
        all.find_map(|(index, (suspect, notes))| {
            unexplained(suspect, &notes.findings)?;
            let hasty = (notes.cleared.iter().enumerate()).filter(|(_, it)| !it.is_firm);
            let (at, _) = hasty.max_by(|(_, a), (_, b)| a.change.high.total_cmp(&b.change.high))?;
            let cleared = notes.cleared.swap_remove(at);
            notes.misses = MAX_MISSES;
            Some(Stretch {
                old: cleared.old,
                new: cleared.new,
                leads: vec![Lead {
                    suspect: index,
                    change: cleared.change,
                }],
                is_review: true,
            })
        })
    }

    fn examine(&mut self, stretch: Stretch) -> Result<(), L::Error> {
        let Stretch { old, new, .. } = stretch;
        let middle = |lead: &Lead| middle(old, new, &self.notes[lead.suspect].unusable);
        let between = middle(&stretch.leads[0]).filter(|_| !stretch.is_review);
        let (leads, others): (Vec<_>, _) =
            (stretch.leads.iter()).partition(|lead| stretch.is_review || middle(lead) == between);
        self.follow(old, new, others);
        let (purpose, revisions) = match between {
            Some(between) => (Purpose::Narrow, vec![old, between, new]),
            None if stretch.is_review => (Purpose::Review, vec![old, new]),
            None => (Purpose::Confirm, vec![old, new]),
        };

        let glanced = match between {
            Some(between) => self.glance([old, between, new], &leads)?,
            None => leads.iter().map(|_| None).collect(),
        };
        let outcomes = self.measure(&revisions, &leads, purpose, glanced)?;
        let mut slower = vec![Vec::new(); revisions.len() - 1];
        let mut again = Vec::new();
        for (lead, outcome) in leads.into_iter().zip(outcomes) {
            match outcome {
                Outcome::Unusable(revision) if Some(revision) == between => {
                    self.notes[lead.suspect].unusable.insert(revision);
                    again.push(lead);
                }
                Outcome::Unusable(_) => self.conclude(lead, Kind::Unconfirmed, old, new),
                Outcome::Weighed(parts, rounds) => {
                    for (at, evidence) in parts.into_iter().enumerate() {
                        let ends = [revisions[at], revisions[at + 1]];
                        slower[at].extend(self.note(lead.suspect, ends, evidence, purpose, rounds));
                    }
                }
            }
        }
        self.follow(old, new, again);
        for (at, leads) in slower.into_iter().enumerate().rev() {
            self.follow(revisions[at], revisions[at + 1], leads);
        }
        Ok(())
    }

    /// Records what was found between two revisions, or returns the lead that is left to follow.
    fn note(
        &mut self,
        suspect: usize,
        [old, new]: [usize; 2],
        Evidence { change, shows }: Evidence,
        purpose: Purpose,
        rounds: u32,
    ) -> Option<Lead> {
        let lead = Lead { suspect, change };
        let kind = match (shows, purpose) {
            (Shows::Level, _) => {
                let is_firm = rounds >= Purpose::THOROUGH_ROUNDS
                    || (rounds > 0 && change.high <= bar(&self.suspects[suspect]) / 2.0);
                self.notes[suspect].cleared.push(Cleared {
                    old,
                    new,
                    change,
                    is_firm,
                });
                return None;
            }
            (Shows::Nothing, _) => Kind::Unconfirmed,
            (Shows::Slight, _) => Kind::Slight,
            (Shows::Slower, Purpose::Narrow | Purpose::Review) => return Some(lead),
            (Shows::Slower, Purpose::Confirm) if new == old + 1 => Kind::Culprit,
            (Shows::Slower, Purpose::Confirm) => Kind::Untestable,
        };
        self.conclude(lead, kind, old, new);
        None
    }

    fn conclude(&mut self, lead: Lead, kind: Kind, old: usize, new: usize) {
        self.notes[lead.suspect].findings.push(Finding {
            suspect: lead.suspect,
            kind,
            revisions: (old + 1..=new).collect(),
            change: lead.change,
        });
    }

    /// The revisions that the pending stretches will need.
    fn later(&self) -> Vec<usize> {
        let pending = self.pending.iter().rev();
        pending.flat_map(|it| [it.old, it.new]).collect()
    }

    /// Measures the middle revision alone, and gives the outcome of each lead for which that is enough.
    fn glance(
        &mut self,
        [old, middle, new]: [usize; 3],
        leads: &[Lead],
    ) -> Result<Vec<Option<Outcome>>, L::Error> {
        let rounds = |(at, &Lead { suspect, .. }): (usize, &Lead)| {
            let Notes { levels, misses, .. } = &self.notes[suspect];
            let rounds = glance::rounds(&self.suspects[suspect], [&levels[&old], &levels[&new]])?;
            (*misses < MAX_MISSES).then_some((at, rounds))
        };
        let (open, rounds): (Vec<_>, Vec<_>) = leads.iter().enumerate().filter_map(rounds).unzip();
        let mut outcomes: Vec<_> = leads.iter().map(|_| None).collect();
        let Some(rounds) = rounds.into_iter().max() else {
            return Ok(outcomes);
        };
        let suspects = Vec::from_iter(open.iter().map(|&at| &self.suspects[leads[at].suspect]));
        let answer = self.lab.measure(&Trial {
            revisions: &[middle],
            suspects: &suspects,
            rounds,
            later: &[vec![old, new], self.later()].concat(),
        })?;
        let Answer::Values(all) = answer else {
            return Ok(leads
                .iter()
                .map(|_| Some(Outcome::Unusable(middle)))
                .collect());
        };
        let mut halves = [Vec::new(), Vec::new()];
        for ((at, suspect), measured) in open.into_iter().zip(suspects).zip(all) {
            let (notes, mut values) = (&mut self.notes[leads[at].suspect], [Vec::new()]);
            if add(&mut values, &measured).is_err() {
                outcomes[at] = Some(Outcome::Unusable(middle));
                continue;
            }
            let ([mut values], ends) = (values, [&notes.levels[&old], &notes.levels[&new]]);
            let Some(parts) = glance::place(suspect, [ends[0], &values, ends[1]]) else {
                notes.misses += 1;
                continue;
            };
            let level = usize::from(parts[1].shows == Shows::Level);
            values.extend(ends[level]);
            values.sort_by(f64::total_cmp);
            notes.levels.insert(middle, values);
            halves[level].push((at, parts));
        }
        // Leads that part from most others cost builds of their own, so those get a closer look.
        for (at, parts) in halves.into_iter().max_by_key(Vec::len).unwrap_or_default() {
            outcomes[at] = Some(Outcome::Weighed(parts, 0));
        }
        Ok(outcomes)
    }

    /// Measures the revisions in ever more rounds, each lead that has no outcome until it has one.
    fn measure(
        &mut self,
        revisions: &[usize],
        leads: &[Lead],
        purpose: Purpose,
        mut outcomes: Vec<Option<Outcome>>,
    ) -> Result<Vec<Outcome>, L::Error> {
        let later = self.later();
        let mut values = vec![vec![Vec::new(); revisions.len()]; leads.len()];
        let mut rounds = 0;
        loop {
            let open: Vec<_> = (0..leads.len())
                .filter(|&at| outcomes[at].is_none())
                .collect();
            if open.is_empty() {
                return Ok(outcomes.into_iter().flatten().collect());
            }
            let suspects: Vec<_> =
                (open.iter().map(|&at| &self.suspects[leads[at].suspect])).collect();
            let more = rounds.max(purpose.rounds().0);
            rounds += more;
            let answer = self.lab.measure(&Trial {
                revisions,
                suspects: &suspects,
                rounds: more,
                later: &later,
            })?;
            for (position, (&at, suspect)) in open.iter().zip(suspects).enumerate() {
                outcomes[at] = match &answer {
                    Answer::Unusable(revision) => Some(Outcome::Unusable(*revision)),
                    Answer::Values(all) => match add(&mut values[at], &all[position]) {
                        Err(side) => Some(Outcome::Unusable(revisions[side])),
                        Ok(()) => {
                            let levels = revisions.iter().copied().zip(values[at].clone());
                            self.notes[leads[at].suspect].levels.extend(levels);
                            decide(suspect, &values[at], purpose, rounds)
                        }
                    },
                };
            }
        }
    }
}

/// Adds each revision's new values to its sorted ones, or says which revision has none to use.
fn add(known: &mut [Vec<f64>], new: &[Vec<f64>]) -> Result<(), usize> {
    for (side, (known, new)) in known.iter_mut().zip(new).enumerate() {
        if new.is_empty() || !new.iter().all(|value| value.is_finite()) {
            return Err(side);
        }
        known.extend(new);
        known.sort_by(f64::total_cmp);
    }
    Ok(())
}

fn decide(
    suspect: &Suspect,
    values: &[Vec<f64>],
    purpose: Purpose,
    rounds: u32,
) -> Option<Outcome> {
    let is_last_look = rounds >= purpose.rounds().1;
    let parts: Vec<_> = (values.windows(2))
        .map(|pair| weigh(suspect, [&pair[0], &pair[1]], purpose, is_last_look))
        .collect();
    let any = |shows| parts.iter().any(|part| part.shows == shows);
    // A slowdown that seems to have gone deserves a closer look.
    let is_enough = any(Shows::Slower) || any(Shows::Slight) || rounds >= Purpose::THOROUGH_ROUNDS;
    (is_last_look || (is_enough && !any(Shows::Nothing))).then_some(Outcome::Weighed(parts, rounds))
}

/// The revision to try between two others, unless none is left.
fn middle(old: usize, new: usize, unusable: &BTreeSet<usize>) -> Option<usize> {
    let known: Vec<_> = unusable.range(old..new).copied().collect();
    if known.len() <= FEW_UNUSABLE {
        let untried = (old + 1..new).filter(|it| !known.contains(it));
        return untried.min_by_key(|it| (2 * it).abs_diff(old + new));
    }
    let fences = [&[old], &known[..], &[new]].concat();
    let widest = fences.windows(2).max_by_key(|gap| gap[1] - gap[0])?;
    (widest[1] - widest[0] > 1).then(|| widest[0].midpoint(widest[1]))
}
