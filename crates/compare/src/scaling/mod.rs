//! How each kernel or build scales with a size, and where the winner changes.

mod race;
mod size;

use benchforge_results::{Direction, Results};

pub use self::race::Lead;
use self::race::Race;
use self::size::Size;
use crate::comparison::Options;
use crate::family::{Family, Map, kernel};
use crate::names::natural_order;
use crate::side::Side;
use crate::throughput::Throughput;
use crate::units::seconds;

/// One case on a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// An index into [`Results::cases`].
    pub case: usize,
    /// Its size.
    pub size: f64,
    /// Its median, in [`Scaling::unit`]. It is above zero.
    pub value: f64,
}

/// One kernel, or one build.
#[derive(Clone, Debug, Default)]
pub struct Line<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its results by rising size. Cases that failed or were skipped have none.
    pub points: Vec<Point>,
    /// A kernel's results with the first variant, if there are several.
    pub baseline: Vec<Point>,
}

/// The rivals of one family against a size, with all other parameters held.
#[derive(Clone, Debug)]
pub struct Scaling<'a> {
    /// The family, which may be empty.
    pub family: &'a str,
    /// What is held: the other parameters and, where the lines are builds, the kernel.
    pub setting: String,
    /// What the size is, such as `rows` or `M × N × K`.
    pub size: String,
    /// The metric's name, or `throughput`.
    pub measure: &'a str,
    /// The unit of the values.
    pub unit: &'a str,
    /// Which way is better.
    pub direction: Direction,
    /// The lines that win somewhere and then the others, each by geometric mean.
    pub lines: Vec<Line<'a>>,
    /// Who wins where. A leader stays until it is beaten by more than the threshold.
    pub leads: Vec<Lead>,
}

/// What a value is: its name, unit and direction.
type Measure<'a> = (&'a str, &'a str, Direction);

/// The cases of one chart, by shape, with each shape's size.
type Part = Vec<(f64, Vec<u32>)>;

/// One variant's result for one case, before a chart has chosen between its figures.
struct Reading<'a> {
    line: &'a str,
    is_baseline: bool,
    measure: Measure<'a>,
    value: f64,
    throughput: Option<Throughput<'a>>,
}

/// How the cases of one family become lines.
#[derive(Clone, Copy)]
struct Reader<'a> {
    results: &'a Results,
    options: &'a Options,
    by_build: bool,
}

impl<'a> Scaling<'a> {
    /// Each family that has a size, in as many parts as its other parameters have settings.
    ///
    /// The lines are kernels where some share a shape, and otherwise the variants. The values are
    /// throughputs where every case has one. Each part is worked out only when it is asked for.
    pub fn all(results: &'a Results, options: &'a Options) -> impl Iterator<Item = Self> {
        Family::all(results).into_iter().flat_map(move |family| {
            let by_build = results.variants.len() > 1 && family.contested(results).next().is_none();
            let reader = Reader {
                results,
                options,
                by_build,
            };
            let name = family.name;
            let (size, parts) = reader.parts(family).unwrap_or_default();
            parts.into_iter().filter_map(move |(setting, part)| {
                let ((measure, unit, direction), lines, leads) = reader.lines(part)?;
                Some(Self {
                    family: name,
                    setting,
                    size: size.clone(),
                    measure,
                    unit,
                    direction,
                    lines,
                    leads,
                })
            })
        })
    }
}

impl<'a> Reader<'a> {
    /// The name of the family's size, and its cases by what is held.
    fn parts(self, family: Family) -> Option<(String, Map<String, Part>)> {
        let described = |cases: &[u32]| self.results.cases[cases[0] as usize].described.as_ref();
        let inputs = (family.shapes.values()).filter_map(|it| Some(&*described(it)?.input));
        let size = Size::of(&Vec::from_iter(inputs))?;
        let mut parts: Map<String, Part> = Map::default();
        for cases in family.shapes.into_values() {
            if let Some(first) = described(&cases)
                && let Some(value) = size.value(&first.input)
            {
                let kernel = if self.by_build {
                    &first.kernel.name
                } else {
                    ""
                };
                let setting = format!("{kernel} {}", size.rest(&first.input));
                let part = parts.entry(setting.trim().into()).or_default();
                part.push((value, cases));
            }
        }
        parts.sort_unstable_by(|a, _, b, _| natural_order(a, b));
        Some((size.name(), parts))
    }

    /// Of kernels, only the last variant and the baseline are read.
    fn readings(self, index: u32) -> impl Iterator<Item = Reading<'a>> {
        let (case, variants) = (&self.results.cases[index as usize], &self.results.variants);
        (0..variants.len()).filter_map(move |variant| {
            let is_baseline = !self.by_build && variant + 1 < variants.len();
            let side = (variant == 0 || !is_baseline).then(|| Side::of(case, variant))?;
            let sample = (side.samples.values()).find(|it| self.options.wants(it.metric))?;
            let median = (sample.median()).filter(|&it| it > 0.0 && side.failure.is_none())?;
            let in_seconds = seconds(median, sample.unit).zip(Some("s"));
            let (value, unit) = in_seconds.unwrap_or((median, sample.unit));
            Some(Reading {
                line: match self.by_build {
                    true => &variants[variant],
                    false => kernel(self.results, index),
                },
                is_baseline,
                measure: (&sample.metric.name, unit, sample.metric.direction),
                value,
                throughput: Throughput::beside(case, variant, value, unit),
            })
        })
    }

    /// What the lines show, the lines and their leads, unless none of them has two sizes.
    fn lines(self, mut part: Part) -> Option<(Measure<'a>, Vec<Line<'a>>, Vec<Lead>)> {
        part.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut all = (part.iter().flat_map(|it| &it.1)).flat_map(|&case| self.readings(case));
        let first = all.next()?;
        let rate = (first.throughput.map(|it| it.unit))
            .filter(|&unit| all.all(|it| it.throughput.is_some_and(|own| own.unit == unit)));
        let measure = rate.map_or(first.measure, |it| ("throughput", it, Direction::Higher));

        let mut lines: Map<&str, Line> = Map::default();
        let mut race = Race::new(measure.2, self.options.threshold(self.results));
        for shapes in part.chunk_by(|a, b| a.0 == b.0) {
            let (size, mut rivals) = (shapes[0].0, Vec::new());
            for &case in shapes.iter().flat_map(|it| &it.1) {
                for reading in self.readings(case) {
                    let value = match (rate.and(reading.throughput), reading.measure) {
                        (Some(throughput), _) => throughput.value,
                        (_, (_, unit, way)) if (unit, way) == (measure.1, measure.2) => {
                            reading.value
                        }
                        _ => continue,
                    };
                    let (entry, case) = (lines.entry(reading.line), case as usize);
                    let (index, line) = (entry.index(), entry.or_default());
                    line.name = reading.line;
                    if reading.is_baseline {
                        line.baseline.push(Point { case, size, value });
                    } else {
                        line.points.push(Point { case, size, value });
                        rivals.push((index, value));
                    }
                }
            }
            race.add(size, rivals);
        }
        let has_slope = |line: &Line| line.points.iter().any(|it| it.size > line.points[0].size);
        let (lines, leads) = race.finish(lines.into_values().collect());
        (lines.iter().any(has_slope)).then_some((measure, lines, leads))
    }
}
