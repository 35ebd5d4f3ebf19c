//! Where MIOpen logs a command that is not the call it made.

use std::borrow::Cow;

/// Replaces dropout's `-d`, after which the log has the number of axes and the driver their sizes.
pub(crate) const DROPOUT_RANK: &str = "--rank";

/// Corrects the words of a logged command.
pub(super) fn repair(words: &mut [Cow<str>]) {
    match &*words[0] {
        "reducefp" => words[0] = "reduce".into(),
        "groupnormfp32" => words[0] = "groupnorm".into(),
        op if op.starts_with("conv") => _ = count_channels_of_all_groups(words),
        op if op.starts_with("bnorm") => _ = unswap_statistics(words),
        op if op.starts_with("lrn") => _ = name_lrn_mode(words),
        op if op.starts_with("dropout") => _ = rename(words, "-d", DROPOUT_RANK),
        _ => {}
    }
}

/// Whether a bare line of a log is the copy of an RNN's command that MIOpen prints on stdout.
pub(super) fn is_echo(line: &[u8]) -> bool {
    line.starts_with(b"rnn") && memchr::memmem::find(line, b" -t 1 -w 1").is_some()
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
        rename(words, logged, meant)?;
    }
    Some(())
}

/// The log has the mode's number, and the driver takes only its name.
fn name_lrn_mode(words: &mut [Cow<str>]) -> Option<()> {
    let mode = value(words, "-m")?;
    *mode = (*["within", "cross"].get(mode.parse::<usize>().ok()?)?).into();
    Some(())
}

fn rename(words: &mut [Cow<str>], flag: &str, name: &'static str) -> Option<()> {
    *words.iter_mut().find(|word| *word == flag)? = name.into();
    Some(())
}

fn value<'a, 'w>(words: &'a mut [Cow<'w, str>], flag: &str) -> Option<&'a mut Cow<'w, str>> {
    let at = words.iter().position(|word| word == flag)?;
    words.get_mut(at + 1)
}
