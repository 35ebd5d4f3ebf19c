//! `boo-commands` against real lists, recorded behaviour and BOO's own parser.

mod lines;
mod outputs;
mod shapes;
mod support;

use super::Suite;

pub fn check(suite: &Suite) {
    suite.check("drivers: timing flags", lines::timing_flags);
    suite.check("drivers: lines that are kept", lines::kept_lines);
    suite.check("drivers: calls in logs and lists", lines::calls);
    suite.check("drivers: recorded signatures", shapes::recorded_signatures);
    suite.check("drivers: BOO's own parser", shapes::real_parser);
    suite.check("drivers: recorded output", outputs::recorded_output);
}
