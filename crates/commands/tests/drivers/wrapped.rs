//! A logged line that is wrapped or cut short never gives another problem.

use benchforge_commands::{Line, Problem, Reader, Skip, Source};

use crate::blas::{BATCHED, EX, GROUPED, LATER};
use crate::problem;

const CONV: &str = "MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver convfp16 -n 1 \
    -c 64 -H 56 -W 56 -k 64 -y 3 -x 3 -p 1 -q 1 -u 2 -v 2 -l 1 -j 1 --in_layout NHWC -m conv -g 4 \
    -F 2 -t 1 -S 85";
const POOL: &str = "MIOpen(HIP): Command [Pooling_logging_cmd] ./bin/MIOpenDriver poolfp16 -M 0 \
    --input 8x64x112x112,802816x12544x112x1 -y 3 -x 3 -p 1 -q 1 -v 2 -u 2 -m max -F 1 -t 1";

/// The problems of a text, and whether any line is refused.
fn read(text: &str) -> (Vec<Problem>, bool) {
    let (mut problems, mut is_refused) = (Vec::new(), false);
    let visit = |line: Line| match line.command().and_then(|it| Problem::parse(&it)) {
        Ok(problem) => problems.push(problem),
        Err(_) => is_refused |= matches!(line.left_out(), None | Some(Skip::CutOff)),
    };
    Reader::default()
        .tally(Source::new("log", text.as_bytes()), visit)
        .unwrap();
    (problems, is_refused)
}

#[test]
fn a_line_that_is_wrapped_at_any_width_is_refused() {
    for line in [CONV, POOL, LATER, GROUPED, EX, BATCHED].map(str::trim_end) {
        // The last words say only how the call is timed.
        let end = line
            .find(" -t 1")
            .filter(|_| line == POOL)
            .or(line.find(" --rotating"));
        for width in 60..end.unwrap_or(line.len()) {
            for trim in [str::trim, str::as_ref] {
                let pieces = line.as_bytes().chunks(width);
                let wrapped: String = pieces
                    .flat_map(|it| [trim(str::from_utf8(it).unwrap()), "\r\n"])
                    .collect();
                assert_eq!(read(&wrapped), (vec![], true), "{wrapped}");
            }
        }
    }
}

#[test]
fn the_rest_of_a_wrapped_search_is_no_call() {
    let search = CONV.replace("LogCmd", "LogCmdFind");
    for word in ["convfp16", "conv -g"] {
        assert_eq!(
            read(&search.replace(word, &format!("\n{word}"))),
            (vec![], false)
        );
    }
}

#[test]
fn the_first_piece_alone_is_refused() {
    for line in [CONV, LATER, GROUPED, EX, BATCHED] {
        assert_eq!(
            read(&format!("{}\n", &line[..140])),
            (vec![], true),
            "{line}"
        );
    }
}

#[test]
fn a_log_that_ends_inside_a_blas_call_gives_no_other_problem() {
    for line in [LATER, EX] {
        for end in "./rocblas-bench -f".len() + 1..line.find("f32_r --algo").unwrap() + 5 {
            let text = format!("{line}\n{}", &line[..end]);
            assert_eq!(read(&text), (vec![problem(line)], true), "{text}");
        }
    }
}

#[test]
fn an_applications_output_is_no_piece_of_the_call_before() {
    for printed in [
        "12",
        "-1.5 -2.0",
        "--------",
        "- step 3",
        "python -u train.py",
        "loss: 2 -x",
        "use --fp16",
    ] {
        for line in [POOL, LATER, GROUPED] {
            assert_eq!(
                read(&format!("{line}\n{printed}\n")),
                (vec![problem(line)], false),
                "{printed}"
            );
        }
    }
}

#[test]
fn arguments_that_have_lost_their_client_are_refused() {
    for at in 1.."hipblaslt-bench --".len() {
        let (name, rest) = LATER.split_at(at);
        let (problems, is_refused) = read(&format!("[rank0]: {name}\n{rest}\n"));
        assert!(problems.is_empty() && is_refused, "{name}");
    }
}

#[test]
fn in_a_list_only_flags_go_on_with_the_line_before() {
    assert_eq!(read("conv -n 8\n  -c 16 -F 2\n"), (vec![], true));
    assert_eq!(
        read("conv -I NHWC\nconvfp8 -n 8\n"),
        (vec![problem("conv -I NHWC")], false)
    );
}
