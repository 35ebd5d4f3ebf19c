//! Errors that mean "this does not apply here". Before 1.8 an error was the only way to skip.

use std::sync::LazyLock;

use regex::Regex;

const FEATURE: &str = r"(?:(?:avx|sse|ssse|fma|f16c|amx|neon|sve|sme|rvv|hvx|vsx|simd|cuda|gpu)[\w.-]*|isa|extensions?|support|instructions?)";

/// Whether an error says that the hardware or a feature is unsupported, and not that something failed.
pub(super) fn says_unsupported(message: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let unsupported = format!(
            r"(?i)unsupported|(?:not|n't) (?:yet )?support|^(?:no|requires|needs|missing) (?:\S+ ){{0,3}}{FEATURE}\W*$|\b{FEATURE} (?:is |are )?(?:not |un)available"
        );
        let failed = r"(?i)fail|mismatch|differ|wrong|incorrect";
        [&unsupported, failed].map(|pattern| Regex::new(pattern).expect("a valid expression"))
    });
    PATTERNS[0].is_match(message) && !PATTERNS[1].is_match(message)
}

#[cfg(test)]
mod tests {
    use super::says_unsupported;

    #[test]
    fn only_a_missing_feature_is_a_skip() {
        let skips = "architecture unsupported|no AVX2 extension|no NEON-FMA extension|no AVX|\
                     unsupported padding|CPU doesn't support SVE|requires AVX512F|AMX not available";
        for message in skips.split('|') {
            assert!(says_unsupported(message), "{message}");
        }
        let errors = "result differs from the reference|failed to create: unsupported parameter|\
                      no output was produced|kernel size mismatch|out of memory|no such file|\
                      The benchmark didn't run, nor was it explicitly skipped.|";
        for message in errors.split('|') {
            assert!(!says_unsupported(message), "{message}");
        }
    }
}
