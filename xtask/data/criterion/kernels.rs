//! With `CHANGED` set, `sum/scalar/4096` and the twin with the long name do twice the work, and
//! `checked` panics.

use std::hint::black_box;
use std::sync::Once;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

fn is_changed() -> bool {
    std::env::var_os("CHANGED").is_some()
}

fn work(steps: u64) -> u64 {
    (0..black_box(steps)).fold(1, |sum: u64, step| (sum ^ step).wrapping_mul(sum | 3))
}

fn sums(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sum");
    for steps in (0..20).map(|power| 1 << power) {
        let times = if steps == 4096 && is_changed() { 2 } else { 1 };
        group.throughput(Throughput::Bytes(8 * steps));
        group.bench_function(BenchmarkId::new("scalar", steps), |bencher| {
            bencher.iter(|| work(times * steps))
        });
    }
}

fn awkward(criterion: &mut Criterion) {
    let is_changed = is_changed();
    let mut group = criterion.benchmark_group("awkward");
    for (name, nanoseconds) in [
        ("f<a*>(b)[1]|$".into(), 1000),
        ("long".repeat(30) + "1", 1000),
        ("long".repeat(30) + "2", if is_changed { 2000 } else { 1000 }),
    ] {
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|count| {
                black_box(work(1000 * count));
                Duration::from_nanos(nanoseconds * count)
            })
        });
    }
    group.bench_function("checked", |bencher| {
        bencher.iter(|| assert!(work(100) > 0 && !is_changed, "the sum is wrong"))
    });
    let start = Once::new();
    group.bench_function("lazy", |bencher| {
        bencher.iter(|| start.call_once(|| std::thread::sleep(Duration::from_millis(20))))
    });
    group.measurement_time(Duration::from_millis(800));
    group.bench_function("own_time", |bencher| bencher.iter(|| work(1000)));
}

criterion_group!(benches, sums, awkward);
criterion_main!(benches);
