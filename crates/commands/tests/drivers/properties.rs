use std::ops::ControlFlow;

use benchforge_commands::{Command, Cost, Dialect, Line, Problem, Reader, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::command;

const COMMAND: &str = "(MIOpenDriver )?(\
    conv(fp16|int8)?( -[nckHWyxuvlj!@#] [1-6]| -[pqYXFgb] [0-7]| -_ [123]| -m trans| -z same\
        | -[IfO] (NHWC|NHC|NDHWC|NCW)| -S 3| -V 0){0,6}\
    |gemm(fp16)?( -[mknbF] [1-3]| -[uvCAB] [01]){0,4}\
    |bnorm(bfp16|fp16fp32)?( -[ncHWD] [1-3]| -[mFbsrf] [012]| -L NHWC){0,6}\
    |layernorm( -X 2x3x4x5(,NHWC)?| -[om] [0-3]| -F (1|2|14)| -e 0[.]5| --input-permutation 1 0 3 2){0,4})";

const FRAGMENTS: &str = "(conv|gemm|bnorm|layernorm|MIOpenDriver|miopenX:|rocblas-bench -f |hipblaslt-bench -|-grouped_gemm|Command \\[x\\]|-[a-zA-Z_-]\
    |[0-9]{1,20}|[ \t\r\n\"'\\\\#=,é\\x00]| | ){0,16}";

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_rewritten_command_reads_back_as_its_problem(line in COMMAND, for_boo: bool) {
        let driver = if for_boo { Dialect::Boo } else { Dialect::Miopen };
        let original = command(&line);
        if let (Ok(whole), Ok(parts)) = (Problem::parse(&original), original.rewrite(driver)) {
            let cost: Cost = parts.iter().filter_map(|part| part.problem.cost()).sum();
            prop_assert_eq!(Some(cost), whole.cost());
            for part in parts {
                prop_assert_eq!(Problem::parse(&part.command), Ok(part.problem));
            }
        }
    }

    #[test]
    fn printed_words_read_back(arguments in prop::collection::vec("[ -~]{0,6}", 0..5)) {
        let words = [vec!["aten::mm".to_owned()], arguments].concat();
        let written = Command::new(Dialect::Boo, &words);
        prop_assert_eq!(command(&written.to_string()), written);
    }

    #[test]
    fn any_text_gives_lines_in_order(text in FRAGMENTS) {
        let mut numbers = Vec::new();
        let visit = |line: Line| {
            numbers.push(line.number);
            if let Ok(command) = line.command() {
                let _ = [Dialect::Boo, Dialect::Miopen, command.dialect].map(|driver| command.rewrite(driver));
            }
            ControlFlow::Continue(())
        };
        Reader::default().each_line(Source::new("text", text.as_bytes()), visit).unwrap();
        prop_assert!(numbers.is_sorted_by(|a, b| a < b));
    }
}
