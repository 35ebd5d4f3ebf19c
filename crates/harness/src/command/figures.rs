//! What patterns find in one process's output: values of its own, and the cases of its tables.

use std::borrow::Cow;
use std::ops::Range;

use benchforge_results::{IndexMap, Metric, Shape, Value, convert, usual_unit};

use super::pattern::{Figure, Pattern};
use super::repetitions::Surroundings;

/// Each value, with the shape of its case. Those of the command itself have none.
pub(super) type Printed = Vec<(Option<Shape>, Value)>;

/// Reads each pattern from the first stream that has a match of it.
pub(super) fn read(patterns: &[Pattern], streams: &[Cow<str>]) -> Result<Printed, String> {
    let mut found = Vec::new();
    let mut spans = vec![Vec::new(); streams.len()];
    for pattern in patterns {
        let (stream, figures) = pattern.figures(streams)?;
        let read = figures.iter().flat_map(|it| [Some(it.value), it.unit]);
        spans[stream].extend(read.flatten().map(|it| it.range()));
        found.push((pattern, stream, figures));
    }
    for spans in &mut spans {
        spans.sort_unstable_by_key(|span: &Range<usize>| span.end);
    }
    let mut printed = Printed::new();
    for (pattern, stream, figures) in found {
        let mut cases: IndexMap<_, Vec<_>> = IndexMap::new();
        for (index, figure) in figures.iter().enumerate() {
            let label = figure.case.as_ref().map(|shape| &shape.label);
            cases.entry(label).or_default().push(index);
        }
        if cases.len() < figures.len() && !pattern.has_repetitions() {
            let surroundings = Surroundings::new(&streams[stream], &spans[stream], &figures);
            let mut pairs = cases.values().flat_map(|own| own.windows(2));
            if let Some([one, other]) = pairs.find_map(|it| surroundings.difference(it[0], it[1])) {
                return Err(format!(
                    "the matches for {} are of different things, as `{one:.60}` and `{other:.60}` \
                     show; put what tells them apart in a group (?<case>...), or match only one. \
                     If they are repetitions, add the group (?<repetition>)",
                    pattern.metric().name
                ));
            }
        }
        let unit = match (&*pattern.metric().unit, figures[0].unit()) {
            ("", Some(printed)) => usual_unit(printed),
            (declared, _) => declared,
        };
        let metric = Metric::gated(&pattern.metric().name, unit, pattern.metric().direction);
        for own in cases.values() {
            let samples = own.iter().map(|&index| number(&figures[index], &metric));
            let value = Value::from_samples(&metric, samples.collect::<Result<_, _>>()?);
            printed.push((figures[own[0]].case.clone(), value));
        }
    }
    Ok(printed)
}

fn number(figure: &Figure, Metric { name, unit, .. }: &Metric) -> Result<f64, String> {
    let text = figure.value.as_str();
    let value = (text.trim().parse())
        .map_err(|_| format!("`{text:.40}`, matched for {name}, is not a plain number"))?;
    let printed = figure.unit().unwrap_or(unit);
    convert(value, printed, unit).ok_or_else(|| {
        format!("{name} is in `{unit}`, to which `{printed:.40}` cannot be converted")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(pattern: &str, stdout: &str, stderr: &str) -> Result<Vec<String>, String> {
        let printed = read(&[pattern.parse().unwrap()], &[stdout.into(), stderr.into()])?;
        let show = |(shape, Value { value, metric, .. }): (Option<Shape>, Value)| {
            let label = shape.unwrap_or_default().label;
            format!("{label} {value} {}", metric.unit).trim().to_owned()
        };
        Ok(printed.into_iter().map(show).collect())
    }

    #[test]
    fn the_figure_is_the_median_of_the_matches() {
        let median = values(r"ms=^t=(\S+)$", "t=1\r\nt=9\r\nt=2e0\r\n", "t=7");
        assert_eq!(median.unwrap(), ["2"]);
        assert_eq!(values(r"ms=\d+", "none", "took 7").unwrap(), ["7"]);
        for (stdout, fault) in [("t 1,234", "`1,234`"), ("", "no match")] {
            let error = values(r"ms=t (\S+)", stdout, "").unwrap_err();
            assert!(error.contains(fault), "{error}");
        }
    }

    #[test]
    fn repetitions_may_differ_in_counters_clocks_and_other_measurements() {
        for stdout in [
            "banner 1\nIteration 1: 5 ms\nIteration 2: 6 ms\nIteration 3: 7 ms\n",
            "[1/3] 5 ms\n[2/3] 6 ms\n[3/3] 7 ms",
            "12:00:01.5 gemm 5 ms, 1.5 GB/s\n12:00:02.0 gemm 6 ms, 2 GB/s\n12:00:03 gemm 7 ms, 3 GB/s",
            "5 ms (900 cycles, 12 iterations)\n6 ms (950 cycles, 9 iterations)\n7 ms (1 cycles, 8 iterations)",
            "times: 5 ms, 6 ms, 7 ms in all\n",
            "banner\n5 ms\nok\n6 ms\nok\n7 ms\nok\n",
            "banner\nrun #1\n5 ms\n\nrun #2\n6 ms\n\nrun #3\n7 ms\n",
        ] {
            assert_eq!(
                values(r"ms=(\d+) ms", stdout, ""),
                Ok(vec!["6".into()]),
                "{stdout}"
            );
        }
    }

    #[test]
    fn different_things_are_not_averaged_unless_the_pattern_says_so() {
        for stdout in [
            "M=64 5 ms\nM=256 7 ms\n",
            "threads=1 5 ms\nthreads=2 7 ms\n",
            "64: 5 ms\n128: 7 ms\n",
            "1 5 ms\n2 7 ms\n",
            "1024.0 5 ms\n2048.0 7 ms\n",
            "5 ms for 64x64\n7 ms for 64x128\n",
            "forward 5 ms, backward 7 ms",
            "gemm\n  5 ms\nconv\n  7 ms\n",
            "size 64\n  5 ms\nok\nsize 128\n  7 ms\nok\n",
        ] {
            let error = values(r"ms=(\d+) ms", stdout, "").expect_err(stdout);
            assert!(error.contains("different things"), "{error}");
            let allowed = values(r"ms=(?<repetition>)(\d+) ms", stdout, "");
            assert_eq!(allowed.unwrap(), ["6"]);
        }
        let tables = "add:\nN time\n8 1\n16 2\nmul:\nN time\n8 3\n16 4\n";
        let error = values(r"ms=^(?<case>\d+) (\d+)", tables, "").unwrap_err();
        assert!(error.contains("`add:` and `mul:`"), "{error}");
    }

    #[test]
    fn units_are_converted_or_refused() {
        let stdout = "a  b 900 GFLOP/s\nc 1.5 TFLOPS\nc 500 Gflops\n";
        let regex = r"^(?<case>[a-c ]+) (?<value>\S+) (?<unit>\S+)";
        let read = |head| values(&format!("{head}={regex}"), stdout, "");
        assert_eq!(
            read("speed").unwrap(),
            ["a b 900 GFLOP/s", "c 1000 GFLOP/s"]
        );
        assert_eq!(
            read("speed:TFLOP/s").unwrap(),
            ["a b 0.9 TFLOP/s", "c 1 TFLOP/s"]
        );
        assert!(
            read("speed:GB/s")
                .unwrap_err()
                .contains("cannot be converted")
        );
    }
}
