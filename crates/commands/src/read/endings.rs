//! Whether a logged command has its end. A library writes each call's flags in one order.

use memchr::memmem::find;

use crate::problem::usual_name;
use crate::{Command, Dialect};

/// The flags that may close a BLAS line, after the one that every call of its function has last.
const CLOSING_FLAGS: [&str; 5] = [
    "--activation_type",
    "--atomics_not_allowed",
    "--solution_index",
    "--flags",
    "--algo_method",
];

/// Whether a command of MIOpen's log stops before its pass, which follows the whole shape.
pub(super) fn lacks_its_pass(command: &[u8]) -> bool {
    let has = |flag: &str| find(command, flag.as_bytes()).is_some();
    // Early versions log a convolution without `-F`.
    (command.starts_with(b"conv") && !has(" -F ") && !has(" -t "))
        || (command.starts_with(b"bnorm") && !has(" --forw ") && !has(" -F "))
}

/// Whether it begins with a shape as MIOpen logs one, and then stops.
pub(super) fn is_cut_miopen(command: &[u8]) -> bool {
    let flags = command.split(|&byte| byte == b' ').skip(1).step_by(2);
    flags.take(2).eq([b"-n", b"-c"]) && lacks_its_pass(command)
}

/// Whether a BLAS command lacks the last flag that its library logs for every such call.
pub(super) fn lacks_last_flag(command: &Command) -> bool {
    let function = command.words().skip_while(|word| *word != "-f").nth(1);
    let last = match function.filter(|_| command.dialect == Dialect::Rocblas) {
        None | Some("gemm_ex" | "gemm_batched_ex" | "gemm_strided_batched_ex") => "--compute_type",
        Some("gemm") => "--ldc",
        Some("gemv") => "--incy",
        Some(other) if other.ends_with("_batched") && other.starts_with("gem") => "--batch_count",
        Some(other) => return command.words().last() == Some(other),
    };
    let mut rest = command.words().skip_while(|word| usual_name(word) != last);
    rest.nth(1).is_none()
}

/// Whether a BLAS command begins as a logged one, and then stops.
///
/// One that is written by hand may leave flags to their defaults, but hardly in the log's order.
pub(super) fn is_cut_blas(command: &Command) -> bool {
    let words: Vec<_> = command.words().collect();
    let follows = |first, second| words.windows(3).any(|it| it[0] == first && it[2] == second);
    let has = |flag| words.contains(&flag);
    let begins_as_logged = match command.dialect {
        Dialect::Rocblas => {
            follows("--alpha", "--lda")
                || follows("--alpha", "--a_type")
                || follows("--alphai", "--lda")
                || (follows("--transposeA", "--transposeB") && !has("-k") && !has("--sizek"))
        }
        _ => {
            words.get(1) == Some(&"--api_method")
                && (follows("-k", "--lda") || (!has("-k") && !has("--sizek")))
        }
    };
    let last = words[words.len() - 1];
    let ends_within_a_flag = CLOSING_FLAGS
        .iter()
        .any(|flag| *flag != last && last.len() > 2 && flag.starts_with(last));
    ends_within_a_flag || (begins_as_logged && lacks_last_flag(command))
}
