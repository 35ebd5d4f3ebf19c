"""Benchmarks on the real pytest-benchmark. With CHANGED set, some get slower or fail."""

import functools
import os
import time

import pytest

IS_CHANGED = "CHANGED" in os.environ


@functools.cache
def start(name):
    time.sleep(0.05)


@pytest.mark.parametrize("size", [100, 1000])
def test_sum(benchmark, size):
    benchmark.extra_info["size"] = size
    benchmark(sum, range(size * (3 if IS_CHANGED and size == 1000 else 1)))


def test_checked(benchmark):
    assert benchmark(abs, -1) == 1 + IS_CHANGED, "the sum is wrong"


def test_lazy(benchmark):
    benchmark(start, "calibrated")


def test_lazy_once(benchmark):
    benchmark.pedantic(start, args=["pedantic"])


def test_absent(benchmark):
    pytest.skip("no GPU")


def test_that_is_no_benchmark():
    raise AssertionError
