//! `boo-commands` against real lists, recorded behaviour and BOO's own parser.

mod lines;
mod outputs;
mod shapes;
mod support;

use super::Suite;

pub fn check(suite: &Suite) {
    suite.check_corpus("drivers: timing flags", lines::timing_flags);
    suite.check_corpus("drivers: lines that are kept", lines::kept_lines);
    suite.check_corpus("drivers: calls in logs and lists", lines::calls);
    suite.check_corpus("drivers: recorded signatures", shapes::recorded_signatures);
    suite.check("drivers: BOO's own parser", shapes::unusual_lines);
    suite.check_corpus(
        "drivers: BOO's own parser on real lists",
        shapes::real_lists,
    );
    suite.check_corpus("drivers: recorded output", outputs::recorded_output);
}
