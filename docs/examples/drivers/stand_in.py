#!/usr/bin/env python3
"""Stands in for a driver or a BLAS client where there is no GPU. Its times are made up.

    stand_in.py miopen SLOWDOWN OP FLAGS...
    stand_in.py boo SLOWDOWN --commands-file FILE --csv FILE --verbose
    stand_in.py rocblas|hipblaslt SLOWDOWN FLAGS...

It prints the drivers' formats and has their faults, which the batch size calls up:

    -n 13   a flag is rejected: MIOpenDriver exits 0, BOO abandons the rest of its file
    -n 14   the launch fails: MIOpenDriver says FAILED and exits 0, BOO writes N.A.
    -n 15   the process crashes, and BOO's rows are lost
    -n 17   BOO's launch fails, and so does every later one of that process
    -n 19   BOO's profiler keeps nothing if the iterations are odd

For the BLAS clients, -n 13 finds no solution and -n 14 has a norm of nan; both exit 0. They
time an empty loop for --iters 0, and know a solution index only at a slowdown of 1.

If STAND_IN_LOG names a file, each process appends a line to it: its GPU and commands, in JSON.
"""

import argparse
import csv
import itertools
import json
import math
import os
import random
import shlex
import signal
import sys

REJECTED, FAILS, CRASHES, SPOILS, FORGETS = "13", "14", "15", "17", "19"
TRACEBACK = 'Traceback (most recent call last):\n  File "driver.py", line 1, in run'
PASSES = {1: "Forward", 2: "Backward Data", 4: "Backward Weights"}


def flags_of(words: list[str]) -> dict[str, str]:
    return dict(zip(words[1::2], words[2::2]))


def launch(flags: dict[str, str], slowdown: float) -> float:
    """Returns milliseconds: 20 µs, and the multiply-adds at a fixed rate."""
    if flags.get("-n") == CRASHES:
        os.kill(os.getpid(), signal.SIGKILL)
    work = math.prod(int(flags.get(f"-{letter}", 1)) for letter in "ncHWkyx")
    strides = math.prod(int(flags.get(f"-{letter}", 1)) or 1 for letter in "uv")
    return (0.02 + work / strides / 4e10) * slowdown * random.uniform(0.999, 1.001)


def record(commands: list[list[str]]) -> None:
    if log := os.environ.get("STAND_IN_LOG"):
        gpu = os.environ.get("CUDA_VISIBLE_DEVICES")
        entry = {"gpu": gpu, "commands": [shlex.join(words) for words in commands]}
        with open(log, "a") as file:
            file.write(json.dumps(entry) + "\n")


def miopen(words: list[str], slowdown: float) -> int:
    record([words])
    print("MIOpenDriver", *words)
    flags = flags_of(words)
    if flags.get("-n") == REJECTED or "--min-time" in flags or "--min-iter" in flags:
        print("Long Name: min-time Not Found !", end="")
        return 0
    elapsed = f"Elapsed: {launch(flags, slowdown):f} ms"
    if flags.get("-t", "0") == "0":
        pass
    elif words[0].startswith("conv"):
        for bit, name in PASSES.items():
            if (int(flags.get("-F", 0)) or 7) & bit:
                print(f"MIOpen {name} Conv. Algorithm: 0, Solution: 1/StandIn")
                print(f"GPU Kernel Time {name} Conv. {elapsed} (average)")
    elif words[0].startswith("bnorm"):
        print("GPU Kernel Min Time Forward Batch Normalization Elapsed: 0.001000 ms")
        print(f"GPU Kernel Avg Time Forward Batch Normalization {elapsed}")
    else:
        print(f"GPU Kernel Time Forward {words[0].capitalize()} {elapsed}")
    if flags.get("-n") == FAILS:
        print("Forward Convolution FAILED: 0.25 > 0.0082")
    return 0


def boo(words: list[str], slowdown: float) -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--commands-file", required=True)
    parser.add_argument("--csv", required=True)
    parser.add_argument("--verbose", action="store_true", required=True)
    args = parser.parse_args(words)
    with open(args.commands_file) as file:
        commands = [shlex.split(line) for line in file]
    record(commands)
    failed = spoilt = False
    with open(args.csv, "w", newline="") as file:
        rows = csv.writer(file)
        statistics = ["min", "max", "mean", "stddev", "num_dispatches"]
        rows.writerow(["arguments", *(f"torch {name}" for name in statistics)])
        for command in commands:
            print(f"\n>>> {shlex.join(command)}\n")
            flags = flags_of(command)
            if flags.get("-n") == REJECTED or "--min-time" in flags or "-S" in flags:
                parser.error("unrecognized arguments")
            mean = launch(flags, slowdown) * 1000
            cells: list[object] = [mean, mean, mean, 0, flags.get("--iter", 100)]
            spoilt |= flags.get("-n") == SPOILS
            if spoilt or flags.get("-n") == FAILS:
                cause = "HIP error: illegal memory access" if spoilt else "made up"
                print(f"{TRACEBACK}\nValueError: {cause}", file=sys.stderr)
                cells, failed = ["N.A."] * 5, True
            elif flags.get("-n") == FORGETS and int(flags.get("--iter", 100)) % 2:
                cells, failed = ["failed to collect timing info"] * 5, True
            elif flags.get("-t") == "0":
                cells, failed = ["untimed"] * 5, True
            else:
                print(f">>>\tPer-launch GPU mean time (torch): {mean}us")
            rows.writerow([shlex.join(command), *cells])
    return int(failed)


def blas(words: list[str], slowdown: float) -> int:
    record([words])
    client, flags = sys.argv[1], dict(itertools.pairwise(words))
    m, n, k = (flags.get(f"-{letter}", "1") for letter in "mnk")
    is_foreign = flags.get("--solution_index", "0") != "0" and slowdown != 1
    if n == REJECTED or is_foreign:
        print("error: NO solution found!", file=sys.stderr)
        return 0
    flops = 2 * int(m) * int(n) * int(k)
    time = (5 + flops / 4e8) * slowdown * random.uniform(0.999, 1.001)
    if flags.get("--iters") == "0":
        time = 0.1
    norm = "nan" if n == FAILS else "1e-07"
    print(f"m,n,k,{client}-Gflops,us,norm_error")
    print(f"    {m},{n},{k},{flops / time / 1e3:g},{time:g},{norm}")
    return 0


if __name__ == "__main__":
    driver = {"miopen": miopen, "boo": boo}.get(sys.argv[1], blas)
    sys.exit(driver(sys.argv[3:], float(sys.argv[2])))
