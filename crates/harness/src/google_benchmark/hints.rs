//! The forms of the library's output that cannot be read.

use regex::Regex;

/// A regular expression for each form of output that cannot be read, and what to do about it.
const HINTS: [(&str, &str); 3] = [
    (
        r#"(?m)^ *"(?:(?:mhz_per_cpu|size|iterations)": \d{1,3}(?:[^\d\n]{1,3}\d{2,3})+,\r?$|real_time": \d,\d)"#,
        "the program sets a global locale, whose separators spoil the numbers in Google \
         Benchmark's JSON; run it with LC_ALL=C, or have it call `imbue` on its own streams instead",
    ),
    (
        r"(?m)^(?:name,iterations,real_time,cpu_time,|Benchmark +Time +CPU +Iterations)",
        "this is Google Benchmark's table or CSV, which rounds times and does not say how they \
         were taken; save its JSON with --benchmark_out=FILE --benchmark_out_format=json",
    ),
    (
        r#"(?s)\A\s*[^\s{].*\{\s*"context":|"context":.*"benchmarks": \[\r?\n(?:.*\n)?[^\s\[\]{}"]"#,
        "the program's own output is mixed with Google Benchmark's JSON; save that alone with \
         --benchmark_out=FILE",
    ),
];

pub(super) fn hint(text: &str) -> Option<&'static str> {
    let fits = |(form, _): &(&str, _)| Regex::new(form).is_ok_and(|form| form.is_match(text));
    HINTS.into_iter().find(fits).map(|(_, hint)| hint)
}
