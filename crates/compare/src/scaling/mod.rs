//! How each kernel or build scales with a size, and where the winner changes.

mod size;

use benchforge_results::{Description, Direction, Measurement, Results};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::size::Size;
use crate::comparison::Options;
use crate::names::sorted_cases;
use crate::side::Side;
use crate::throughput::Throughput;
use crate::units::seconds;

type Map<K, V> = IndexMap<K, V, FxBuildHasher>;
type Member<'a> = (&'a str, &'a [Measurement], &'a Description);

/// One case on a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point<'a> {
    /// The case's name.
    pub case: &'a str,
    /// Its size.
    pub size: f64,
    /// Its median, in [`Scaling::unit`]. It is above zero.
    pub value: f64,
}

/// One kernel, or one build.
#[derive(Clone, Debug)]
pub struct Line<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its results by rising size. Cases that failed or were skipped have none.
    pub points: Vec<Point<'a>>,
    /// A kernel's results with the first variant, if there are several.
    pub baseline: Vec<Point<'a>>,
}

/// A stretch of sizes that one line wins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lead {
    /// An index into [`Scaling::lines`].
    pub line: usize,
    /// The first size that it wins. It leads until the next one begins.
    pub from: f64,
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

/// One variant's result for one case, before a chart has chosen between its figures.
struct Reading<'a> {
    case: &'a str,
    size: f64,
    line: &'a str,
    is_baseline: bool,
    own: (Measure<'a>, f64),
    throughput: Option<Throughput<'a>>,
}

impl<'a> Scaling<'a> {
    /// Each family that has a size, in as many parts as its other parameters have settings.
    ///
    /// The lines are kernels where some share a shape, and otherwise the variants. The values are
    /// throughputs where every case has one. Each part is worked out only when it is asked for.
    pub fn all(results: &'a Results, options: &'a Options) -> impl Iterator<Item = Self> {
        let mut families: Map<&str, Vec<Member>> = Map::default();
        for (case, measurements) in sorted_cases(results) {
            if let Some(description) = results.descriptions.get(case) {
                let members = families.entry(&description.family).or_default();
                members.push((case, measurements, description));
            }
        }
        (families.into_values()).flat_map(|members| of_family(results, options, members))
    }
}

fn of_family<'a>(
    results: &'a Results,
    options: &'a Options,
    members: Vec<Member<'a>>,
) -> impl Iterator<Item = Scaling<'a>> {
    let mut shapes: Map<&str, &Description> = Map::default();
    let mut has_rivals = false;
    for &(_, _, case) in &members {
        has_rivals |= shapes.entry(&case.shape.label).or_insert(case).kernel != case.kernel;
    }
    let by_build = results.variants.len() > 1 && !has_rivals;
    let size = Size::of(&Vec::from_iter(shapes.into_values()));
    let mut parts: Map<String, Vec<(Member, f64)>> = Map::default();
    for member @ (_, _, case) in members {
        if let Some(size) = &size
            && let Some(value) = size.value(case)
        {
            let kernel = if by_build { &case.kernel } else { "" };
            let setting = format!("{kernel} {}", size.rest(case)).trim().into();
            parts.entry(setting).or_default().push((member, value));
        }
    }
    parts.into_iter().filter_map(move |(setting, members)| {
        let family = &members[0].0.2.family;
        let readings = readings(results, options, members, by_build);
        let ((measure, unit, direction), mut lines) = lines(readings)?;
        let leads = race(&mut lines, direction, options.threshold(results));
        Some(Scaling {
            family,
            setting,
            size: size.as_ref()?.name(),
            measure,
            unit,
            direction,
            lines,
            leads,
        })
    })
}

fn readings<'a>(
    results: &'a Results,
    options: &Options,
    members: Vec<(Member<'a>, f64)>,
    by_build: bool,
) -> Vec<Reading<'a>> {
    let count = results.variants.len();
    let mut readings = Vec::new();
    for ((case, measurements, description), size) in members {
        let sides = Side::all(measurements, count).into_iter().enumerate();
        readings.extend(sides.filter_map(|(variant, side)| {
            let is_baseline = !by_build && variant + 1 < count;
            let sample = side.samples.values().find(|it| options.wants(it.metric))?;
            let median = sample.median().filter(|&median| median > 0.0)?;
            let in_seconds = seconds(median, sample.unit).zip(Some("s"));
            let (value, unit) = in_seconds.unwrap_or((median, sample.unit));
            (side.failure.is_none() && (variant == 0 || !is_baseline)).then(|| Reading {
                case,
                size,
                line: match &*description.kernel {
                    _ if by_build => &results.variants[variant],
                    "" => &results.variants[count - 1],
                    kernel => kernel,
                },
                is_baseline,
                own: ((&sample.metric.name, unit, sample.metric.direction), value),
                throughput: Throughput::beside(results, case, variant, sample),
            })
        }));
    }
    readings
}

/// The lines and what they show, unless none of them has two sizes.
fn lines<'a>(mut readings: Vec<Reading<'a>>) -> Option<(Measure<'a>, Vec<Line<'a>>)> {
    let first = readings.first()?;
    let rate_unit = |reading: &Reading<'a>| reading.throughput.map(|it| it.unit);
    let shared = rate_unit(first);
    let rate = (first.throughput).filter(|_| readings.iter().all(|it| rate_unit(it) == shared));
    let own = first.own.0;
    readings.sort_by(|a, b| a.size.total_cmp(&b.size));
    let mut lines: Map<&str, Line> = Map::default();
    for reading in readings {
        let value = match (rate.and(reading.throughput), reading.own) {
            (Some(throughput), _) => throughput.value,
            (None, ((_, unit, direction), value)) if (unit, direction) == (own.1, own.2) => value,
            _ => continue,
        };
        let line = lines.entry(reading.line).or_insert_with(|| Line {
            name: reading.line,
            points: Vec::new(),
            baseline: Vec::new(),
        });
        let Reading { case, size, .. } = reading;
        let points = match reading.is_baseline {
            true => &mut line.baseline,
            false => &mut line.points,
        };
        points.push(Point { case, size, value });
    }
    lines.retain(|_, line| !line.points.is_empty());
    let has_slope = |line: &Line| line.points.iter().any(|it| it.size > line.points[0].size);
    let measure = rate.map_or(own, |it| ("throughput", it.unit, Direction::Higher));
    (lines.values().any(has_slope)).then(|| (measure, lines.into_values().collect()))
}

/// Finds who leads where, and sorts the lines.
fn race(lines: &mut Vec<Line>, direction: Direction, threshold: f64) -> Vec<Lead> {
    let sign = if direction == Direction::Higher {
        -1.0
    } else {
        1.0
    };
    // For each size and line, the logarithm of its cost. Shapes of one size are averaged.
    let mut costs = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        for points in line.points.chunk_by(|a, b| a.size == b.size) {
            let sum: f64 = points.iter().map(|point| point.value.ln()).sum();
            costs.push((points[0].size, sign * sum / points.len() as f64, index));
        }
    }
    costs.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut leads: Vec<Lead> = Vec::new();
    let mut behind = vec![(true, 0.0, 0.0); lines.len()];
    for rivals in costs.chunk_by(|a, b| a.0 == b.0) {
        let (from, least, best) = rivals[0];
        let mut close = (rivals.iter()).take_while(|it| it.1 - least <= threshold.ln_1p());
        if (leads.last()).is_none_or(|lead| !close.any(|it| it.2 == lead.line)) {
            leads.push(Lead { line: best, from });
            behind[best].0 = false;
        }
        for &(_, cost, line) in rivals {
            behind[line].1 += cost - least;
            behind[line].2 += 1.0;
        }
    }
    let mut ranked: Vec<_> = lines.drain(..).enumerate().collect();
    ranked.sort_by_key(|&(index, _)| {
        let (never_leads, sum, count) = behind[index];
        (never_leads, f64::to_bits(sum / count))
    });
    let places: FxHashMap<_, _> = ranked.iter().map(|it| it.0).zip(0..).collect();
    lines.extend(ranked.into_iter().map(|(_, line)| line));
    for lead in &mut leads {
        lead.line = places[&lead.line];
    }
    if lines.len() == 1 {
        leads.clear();
    }
    leads
}
