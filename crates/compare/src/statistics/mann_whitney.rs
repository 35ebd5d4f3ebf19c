//! The Mann-Whitney U test, exact with or without ties.

use std::f64::consts::SQRT_2;
use std::sync::OnceLock;

use super::Level;

/// With more values than this on a side, the normal approximation takes over.
const MAX_EXACT: usize = 50;

/// The two-sided p-value: twice the smaller tail of U over all ways to split the pooled values.
///
/// It is 1 if a sample is empty or holds NaN, as that shows nothing.
pub fn mann_whitney(a: &[f64], b: &[f64]) -> f64 {
    if is_void(a) || is_void(b) {
        return 1.0;
    }
    let (n, m) = (a.len(), b.len());
    let (twice_u, mut ties) = pool(a, b);
    let twice_mirrored = 2 * n * m - twice_u;
    let tail = if ties.len() == 1 {
        1.0
    } else if n.max(m) > MAX_EXACT {
        normal_tail(n, m, twice_u.min(twice_mirrored), &ties)
    } else if ties.len() == n + m {
        untied_tails(n, m)[twice_u.min(twice_mirrored) / 2]
    } else {
        // Ties skew the distribution, so the smaller U need not have the smaller tail.
        if twice_mirrored < twice_u {
            ties.reverse();
        }
        let (below, at) = tied_tail(n, m, twice_u.min(twice_mirrored), &ties);
        (below + at).min(1.0 - below)
    };
    (2.0 * tail).min(1.0)
}

pub(crate) fn is_void(sample: &[f64]) -> bool {
    sample.is_empty() || sample.iter().any(|value| value.is_nan())
}

/// The p-value of samples of these sizes that do not overlap. No data can give less.
pub fn smallest_p_value(n: usize, m: usize) -> f64 {
    (2.0 / choose(n + m, n.min(m))).min(1.0)
}

/// How many of the `n * m` pairwise shifts an interval leaves out at each end.
pub(super) fn outside_interval(level: Level, n: usize, m: usize) -> usize {
    if n.max(m) > MAX_EXACT {
        let pairs = (n * m) as f64;
        let deviation = (pairs * (n + m + 1) as f64 / 12.0).sqrt();
        return (pairs / 2.0 - 0.5 - level.z() * deviation) as usize;
    }
    untied_tails(n, m)
        .partition_point(|&tail| tail <= level.alpha())
        .saturating_sub(1)
}

/// Twice the U of `a`, which makes it whole, and the sizes of the runs of equal pooled values.
fn pool(mut a: &[f64], mut b: &[f64]) -> (usize, Vec<usize>) {
    let mut runs = Vec::with_capacity(a.len() + b.len());
    let (mut twice_u, mut b_below) = (0, 0);
    while let Some(&least) = a
        .first()
        .into_iter()
        .chain(b.first())
        .min_by(|x, y| x.total_cmp(y))
    {
        let run = |values: &[f64]| values.iter().take_while(|&&value| value == least).count();
        let (in_a, in_b) = (run(a), run(b));
        assert!(in_a + in_b > 0, "a sample holds NaN");
        twice_u += in_a * (2 * b_below + in_b);
        b_below += in_b;
        runs.push(in_a + in_b);
        (a, b) = (&a[in_a..], &b[in_b..]);
    }
    (twice_u, runs)
}

/// P(U <= u) for each u, without ties. Sweeps ask for the same few sizes again and again.
fn untied_tails(n: usize, m: usize) -> &'static [f64] {
    static TABLES: [[OnceLock<Vec<f64>>; MAX_EXACT]; MAX_EXACT] =
        [const { [const { OnceLock::new() }; MAX_EXACT] }; MAX_EXACT];
    TABLES[n - 1][m - 1].get_or_init(|| {
        // The counts are the coefficients of the product of (1 - q^(m+i)) / (1 - q^i).
        let mut counts = vec![0_i128; n * m + 1];
        counts[0] = 1;
        for i in 1..=n {
            for u in (m + i..counts.len()).rev() {
                counts[u] -= counts[u - m - i];
            }
            for u in i..counts.len() {
                counts[u] += counts[u - i];
            }
        }
        let total = counts.iter().sum::<i128>() as f64;
        let running = counts.iter().scan(0, |sum, count| {
            *sum += count;
            Some(*sum as f64 / total)
        });
        running.collect()
    })
}

/// P(2U < `twice_u`) and P(2U = `twice_u`), by dealing out one run of equal values at a time.
fn tied_tail(n: usize, m: usize, twice_u: usize, runs: &[usize]) -> (f64, f64) {
    // `ways[i * width + u]` counts the deals so far that give `a` i values and a 2U of u.
    let width = twice_u + 1;
    let mut ways = vec![0.0; (n + 1) * width];
    ways[0] = 1.0;
    let mut dealt = 0_usize;
    for &run in runs {
        for had in (dealt.saturating_sub(m)..=dealt.min(n)).rev() {
            let (before, after) = ways.split_at_mut((had + 1) * width);
            for (gets, row) in (1..=run).zip(after.chunks_exact_mut(width)) {
                let gain = gets * (2 * (dealt - had) + run - gets);
                let choices = choose(run, gets);
                for (to, from) in row.iter_mut().skip(gain).zip(&before[had * width..]) {
                    *to += from * choices;
                }
            }
        }
        dealt += run;
    }
    let total = choose(n + m, n);
    let last = &ways[n * width..];
    (
        last[..twice_u].iter().sum::<f64>() / total,
        last[twice_u] / total,
    )
}

/// P(2U <= `twice_u`), with the corrections for ties and continuity.
fn normal_tail(n: usize, m: usize, twice_u: usize, runs: &[usize]) -> f64 {
    let (pairs, count) = ((n * m) as f64, (n + m) as f64);
    let tied: f64 = runs
        .iter()
        .map(|&run| (run as f64).powi(3) - run as f64)
        .sum();
    let variance = pairs / 12.0 * (count + 1.0 - tied / (count * (count - 1.0)));
    let z = (pairs - twice_u as f64 - 1.0) / 2.0 / variance.sqrt();
    libm::erfc(z / SQRT_2) / 2.0
}

fn choose(from: usize, count: usize) -> f64 {
    (0..count).fold(1.0, |ways, taken| {
        ways * (from - taken) as f64 / (taken + 1) as f64
    })
}
