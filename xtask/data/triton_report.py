"""A table of Triton's `perf_report`. Its figures are computed, so that it needs no GPU."""

import sys
from pathlib import Path

from triton.testing import Benchmark, perf_report

IS_NEW = Path(sys.argv[0]).parent.name == "new"


def bandwidth(N: int, provider: str) -> float:
    return N / 64 / (2 if IS_NEW and N == 4096 and provider == "triton" else 1)


table = Benchmark(
    x_names=["N"],
    x_vals=[1024, 4096, 2**27],
    line_arg="provider",
    line_vals=["triton", "torch"],
    line_names=["Triton", "Torch"],
    ylabel="GB/s",
    plot_name="add",
    args={},
)
perf_report(table)(bandwidth).run(print_data=True)
