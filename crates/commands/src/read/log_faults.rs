//! Where MIOpen logs a command that is not the call it made.

use std::borrow::Cow;

/// Corrects the words of a logged command.
pub(super) fn repair(words: &mut [Cow<str>]) {
    if words[0].starts_with("conv") {
        count_channels_of_all_groups(words);
    } else if words[0].starts_with("bnorm") {
        unswap_statistics(words);
    }
}

/// For a transposed convolution the log's `-k` counts one group's channels, the driver's all.
fn count_channels_of_all_groups(words: &mut [Cow<str>]) -> Option<()> {
    value(words, "-m").filter(|mode| *mode == "trans")?;
    let groups: u64 = value(words, "-g")?.parse().ok()?;
    let channels = value(words, "-k")?;
    *channels = channels
        .parse::<u64>()
        .ok()?
        .checked_mul(groups.max(1))?
        .to_string()
        .into();
    Some(())
}

/// Versions of 2024 swap `-s` and `-r`. That shows where the pass can use only the other one.
fn unswap_statistics(words: &mut [Cow<str>]) -> Option<()> {
    let (logged, meant) = match value(words, "--forw")?.as_ref() {
        "0" => ("-r", "-s"),
        "2" => ("-s", "-r"),
        _ => return None,
    };
    if value(words, meant).is_none() {
        *words.iter_mut().find(|word| *word == logged)? = meant.into();
    }
    Some(())
}

fn value<'a, 'w>(words: &'a mut [Cow<'w, str>], flag: &str) -> Option<&'a mut Cow<'w, str>> {
    let at = words.iter().position(|word| word == flag)?;
    words.get_mut(at + 1)
}
