//! A metric that the user wants judged in place of the time.

use std::str::FromStr;
use std::sync::Arc;

use benchforge_results::{Direction, Value};

/// `NAME`, `NAME:lower` or `NAME:higher`.
#[derive(Clone, Debug)]
pub struct Choice {
    name: String,
    direction: Direction,
}

/// A [`Choice`] whose name does not settle which way is better.
#[derive(Debug, thiserror::Error)]
#[error("nothing says which way `{0}` is better; write `{0}:lower` or `{0}:higher`")]
pub struct Undirected(String);

impl FromStr for Choice {
    type Err = Undirected;

    fn from_str(text: &str) -> Result<Self, Undirected> {
        let (name, direction) = match text.rsplit_once(':') {
            Some((name, "lower")) => (name, Direction::Lower),
            Some((name, "higher")) => (name, Direction::Higher),
            _ => (text, Direction::of(text, "")),
        };
        let name = name.to_owned();
        match direction {
            Direction::Unknown => Err(Undirected(name)),
            _ => Ok(Self { name, direction }),
        }
    }
}

impl Choice {
    /// Lets the chosen metrics gate, and no others. Without any choice, nothing changes.
    pub(crate) fn apply(choices: &[Self], values: &mut [Value]) {
        for value in values.iter_mut().filter(|_| !choices.is_empty()) {
            let choice = choices.iter().find(|it| it.name == value.metric.name);
            if choice.is_some() || value.metric.gate {
                let metric = Arc::make_mut(&mut value.metric);
                metric.gate = choice.is_some();
                metric.direction = choice.map_or(metric.direction, |it| it.direction);
            }
        }
    }

    /// Feeds [`Harness::define`](benchforge_sweep::Harness::define).
    pub(crate) fn define(choices: &[Self], include: &mut dyn FnMut(&[u8])) {
        for Self { name, direction } in choices {
            include(format!("{name}:{direction}").as_bytes());
        }
    }
}
