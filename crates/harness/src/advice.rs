//! How to measure again what was measured apart.

use benchforge_exec::Command;
use benchforge_results::Results;

use crate::registry::tool_of;
use crate::tool::{COMMANDS, Tool};

/// The words of a command that measures these sides, or the variants of one, in turns.
/// Capitals stand for what the results do not say.
pub fn in_turns(sides: &[&Results]) -> Vec<String> {
    let tool = sides.last().map_or(&Tool::PLAIN, |side| tool_of(side));
    let (line, commands) = match (tool.in_turns.strip_suffix(COMMANDS), commands(sides)) {
        (Some(start), Some(commands)) => (start, commands),
        _ => (tool.in_turns, Vec::new()),
    };
    line.split_whitespace()
        .map(String::from)
        .chain(commands)
        .collect()
}

fn commands(sides: &[&Results]) -> Option<Vec<String>> {
    if let [only] = sides {
        return Some(only.variants.clone());
    }
    let command = |side: &&Results| match (&side.header, &side.origin) {
        (Some(header), _) if let [only] = &header.variants[..] => {
            Some(Command::new(&only.command).to_string())
        }
        (None, Some(origin)) if origin.lists_commands && side.cases.len() == 1 => {
            side.cases.keys().next().cloned()
        }
        (None, Some(origin)) => Some(Command::new([origin.program.as_ref()?]).to_string()),
        _ => None,
    };
    let commands: Vec<_> = sides.iter().map(command).collect::<Option<_>>()?;
    // One path on both sides was rebuilt in between, and now holds only one of them.
    (commands.first() != commands.last()).then_some(commands)
}
