//! The command with which a reader can time one problem again.

use benchforge_commands::Dialect;
use benchforge_exec as exec;
use benchforge_results::Results;
use benchforge_timing_args::Policy;

use super::lineup::guess_dialect;
use super::names;
use super::workload::Entry;

/// A line of shell that times a driver's case and prints the time, with the last variant's driver.
///
/// Saved output does not say where its driver is, so that is called by its usual name.
pub fn command_for(results: &Results, case: &str) -> Option<String> {
    let variant = results.header.as_ref().and_then(|it| it.variants.last());
    let words = variant.map_or(&[][..], |variant| &variant.command);
    // The drivers of a mixed log stand in one command.
    let drivers: Vec<_> = words.split(|word| word == ";").collect();
    let own = guess_dialect(&[case.split(' ').next()?.into()]);
    let dialect = match results.tool()? {
        "boo" => Dialect::Boo,
        "miopen" => Dialect::Miopen,
        "blas" => own.or_else(|| {
            let mut kinds = drivers.iter().filter_map(|driver| guess_dialect(driver));
            kinds.find(|kind| !kind.is_blas())
        })?,
        _ => return None,
    };
    let (command, problem, _) = names::parse(dialect, case);
    let entry = Entry {
        problem,
        command,
        reporting: Vec::new(),
        policy: Policy::default(),
        doubt: None,
    };
    let invocation = entry.invocation(None);
    let usual = [match dialect {
        Dialect::Boo => "iree-boo-driver",
        Dialect::Miopen => "MIOpenDriver",
        _ => invocation.op(),
    }
    .to_owned()];
    let driver = match drivers[..] {
        [[]] => &usual[..],
        [only] => only,
        _ => drivers
            .iter()
            .find(|it| guess_dialect(it) == Some(dialect))?,
    };
    let arguments = invocation.words().skip(dialect.is_blas().into());
    let words = driver.iter().map(String::as_str).chain(arguments);
    Some(exec::Command::new(words).to_string())
}
