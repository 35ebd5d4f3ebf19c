//! What the queue and a task's log say, in a few words.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::array::State;

/// How many of a log's lines tell why its task ended.
const LOG_LINES: usize = 3;

/// How many tasks are in each state, such as `2 pending` and `6 running`.
pub fn count_states(tasks: &BTreeMap<usize, State>) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for state in tasks.values() {
        *counts.entry(state).or_default() += 1;
    }
    let phrase = |(state, count): (&State, _)| format!("{count} {}", state.0.to_lowercase());
    counts.into_iter().map(phrase).collect()
}

/// The last lines of a task's log. There are none if it cannot be read.
pub fn last_words(log: &Path) -> Vec<String> {
    let log = fs::read(log).unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    let earlier = log.lines().count().saturating_sub(LOG_LINES);
    log.lines().skip(earlier).map(String::from).collect()
}
