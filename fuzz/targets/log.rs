//! Any line of a log or list is understood, rewritten or refused.
#![no_main]

use benchforge_commands::{Dialect, Problem, Reader, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Reader::default().tally(Source::new("train.log", bytes), |line| {
        if line.left_out().is_none()
            && let Ok(command) = line.command()
        {
            let _ = Problem::parse(&command).map(|problem| problem.cost());
            let _ = [Dialect::Boo, Dialect::Miopen, command.dialect]
                .map(|dialect| command.rewrite(dialect));
        }
    });
});
