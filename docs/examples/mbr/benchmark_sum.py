"""One benchmark for each size, made by a function."""

import time
from collections.abc import Callable


def summing(size: int) -> Callable[[], tuple[None, Callable[[], int]]]:
    def runner() -> int:
        start = time.perf_counter_ns()
        sum(range(size))
        return time.perf_counter_ns() - start

    return lambda: (None, runner)


benchmark_small = summing(10_000)
benchmark_large = summing(100_000)
