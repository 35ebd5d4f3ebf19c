//! The guide times real kernels. Here their clock counts the steps that they take instead, so the
//! verdicts are the same on any machine, however busy.

use crate::console::{self, Example};
use crate::read;
use crate::support::{Scratch, assert_has};

pub const PAGE: &str = "docs/guide.md";

/// Code that is compiled with `-fsanitize-coverage=trace-pc` calls this hook in every basic block.
const CLOCK: &str = r#"
#include <time.h>
static long long nanoseconds;
extern "C" void __sanitizer_cov_trace_pc() { nanoseconds += 10; }
extern "C" int __wrap_clock_gettime(clockid_t, timespec* now) {
  now->tv_sec = nanoseconds / 1000000000;
  now->tv_nsec = nanoseconds % 1000000000;
  return 0;
}
"#;

#[test]
fn the_guide_leads_from_a_first_benchmark_to_the_culprit() {
    let scratch = Scratch::new().with("clock.cc", CLOCK);
    let compiler = scratch.shell("c++ -c clock.cc && command -v c++").exits(0);
    let wrapper = format!(
        "#!/bin/sh\nexec '{}' \"$@\" -O0 -fsanitize-coverage=trace-pc -Wl,--wrap=clock_gettime '{}'\n",
        compiler.stdout.trim(),
        scratch.path("clock.o").display()
    );
    scratch.write_program("bin/c++", &wrapper);

    let examples = console::examples(&read(PAGE)).into_iter();
    let examples: Vec<_> = examples.map(Example::with_any_figures).collect();
    let faults = console::faults(&scratch, &examples);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_has(&scratch.read("sums/report.html"), "sum/unrolled/512");
}
