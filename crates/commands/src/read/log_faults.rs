//! Where MIOpen logs a command that is not the call it made.

/// Corrects the words of a logged command.
pub(super) fn repair(words: &mut [String]) {
    if words[0].starts_with("conv") {
        count_channels_of_all_groups(words);
    } else if words[0].starts_with("bnorm") {
        unswap_statistics(words);
    }
}

/// For a transposed convolution the log's `-k` counts one group's channels, the driver's all.
fn count_channels_of_all_groups(words: &mut [String]) -> Option<()> {
    value(words, "-m").filter(|mode| *mode == "trans")?;
    let groups: u64 = value(words, "-g")?.parse().ok()?;
    let channels = value(words, "-k")?;
    *channels = channels
        .parse::<u64>()
        .ok()?
        .checked_mul(groups.max(1))?
        .to_string();
    Some(())
}

/// Versions of 2024 swap `-s` and `-r`. That shows where the pass can use only the other one.
fn unswap_statistics(words: &mut [String]) -> Option<()> {
    let (logged, meant) = match value(words, "--forw")?.as_str() {
        "0" => ("-r", "-s"),
        "2" => ("-s", "-r"),
        _ => return None,
    };
    if value(words, meant).is_none() {
        *words.iter_mut().find(|word| *word == logged)? = meant.into();
    }
    Some(())
}

fn value<'a>(words: &'a mut [String], flag: &str) -> Option<&'a mut String> {
    let at = words.iter().position(|word| word == flag)?;
    words.get_mut(at + 1)
}
