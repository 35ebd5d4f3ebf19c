#![doc = include_str!("../README.md")]

mod change;
mod clocks;
mod comparison;
mod costs;
mod exceptions;
mod family;
mod finding;
mod names;
mod pairing;
mod ranking;
mod scaling;
mod side;
mod slow_mode;
pub mod statistics;
mod stopping;
mod summary;
mod throughput;
mod trouble;
mod units;

pub use change::worsening;
pub use comparison::{Comparison, Conclusion, MetricError, Options};
pub use costs::{Cost, Costs};
pub use exceptions::{CaseRules, PatternError};
pub use finding::{Finding, Remark, Verdict};
pub use names::{natural_order, sorted_cases};
pub use pairing::{Unpaired, commands_as_variants, join};
pub use ranking::{Cell, RankOptions, RankedKernel, Ranking, Standing, Winner};
pub use scaling::{Lead, Line, Point, Scaling};
pub use side::Sample;
pub use slow_mode::{Share, SlowMode};
pub use stopping::{DEFAULT_THRESHOLD, Stopping, sequential};
pub use summary::{Figure, Summary};
pub use throughput::Throughput;
pub use trouble::Trouble;
pub use units::seconds;
