"""Sorting, with and without a compile step."""

import functools
import random
import time
from collections.abc import Callable

Sorter = Callable[[list[float]], list[float]]


def time_sort(sort: Sorter) -> int:
    numbers = [random.random() for _ in range(10_000)]
    start = time.perf_counter_ns()
    sort(numbers)
    return time.perf_counter_ns() - start


def benchmark_sorted() -> tuple[None, Callable[[], int]]:
    return None, lambda: time_sort(sorted)


def benchmark_by_key() -> tuple[Callable[[], Sorter], Callable[[Sorter], int]]:
    def compiler() -> Sorter:
        return functools.partial(sorted, key=abs)

    return compiler, time_sort
