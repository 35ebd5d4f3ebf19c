//! An entry as a line of a list, and as a record for programs.

use std::fmt::Write;

use benchforge_commands::Dialect;
use benchforge_timing_args::Policy;
use serde::{Serialize, Serializer};

use super::workload::Entry;

impl Entry {
    /// A line that reads back as this entry. One that is `for_driver` lacks the timing flags that
    /// no driver takes, such as `--min-iter`.
    pub fn line(&self, for_driver: bool) -> String {
        let (dialect, policy) = (self.command.dialect, self.policy);
        let program = if dialect == Dialect::Miopen {
            "MIOpenDriver "
        } else {
            ""
        };
        let exact = (policy.min_time == 0.0).then_some(policy.min_iter);
        let mut line = format!("{program}{}", self.invocation(exact));
        let default = Policy::default();
        if dialect.is_blas() && !policy.is_timed() && !for_driver {
            line.push_str(" --time 0");
        }
        if exact.is_none() && !for_driver {
            if policy.min_iter != default.min_iter {
                let _ = write!(line, " --min-iter {}", policy.min_iter);
            }
            if policy.min_time != default.min_time {
                let _ = write!(line, " --min-time {}", policy.min_time);
            }
        }
        line
    }
}

#[derive(Serialize)]
struct Record<'a> {
    args: Vec<&'a str>,
    dialect: Dialect,
    time: u32,
    min_iter: u32,
    min_time: f64,
    flops: Option<u64>,
    bytes: Option<u64>,
}

/// As a row of `boo-commands list --format json`, less its calls.
impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let reporting = self.reporting.iter().map(String::as_str);
        let cost = self.problem.cost();
        let record = Record {
            args: self.command.words().chain(reporting).collect(),
            dialect: self.command.dialect,
            time: self.policy.time,
            min_iter: self.policy.min_iter,
            min_time: self.policy.min_time,
            flops: cost.map(|cost| cost.flops),
            bytes: cost.map(|cost| cost.bytes),
        };
        record.serialize(serializer)
    }
}
