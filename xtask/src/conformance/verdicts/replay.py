"""A Google Benchmark program that replays recorded times: replay.py NOISE SIDE TRIAL FLAG..."""

import json
import os
import re
import sys

noise, side, trial, *words = sys.argv[1:]
flags = dict(word.split("=", 1) for word in words)


def recorded(number):
    """Both sides of a trial. The folder NOISE has a file for each."""
    count = len(os.listdir(noise))
    with open(f"{noise}/{number % count}.json") as file:
        return json.load(file)


pattern = flags.get("--benchmark_filter", "")
names = [name for name in recorded(0)[0] if re.search(pattern, name)]
if "--benchmark_list_tests" in flags:
    print("\n".join(names))
    sys.exit()

# The first process of a side is its warm-up.
with open(f"started-{side}", "ab") as started:
    ahead, position = divmod(started.tell() - 1, 10)
    started.write(b".")
cases = recorded(int(trial) + ahead)[int(side)]
benchmarks = [
    {
        "name": name,
        "real_time": cases[name]["real_ns"][position],
        "cpu_time": cases[name]["cpu_ns"][position],
    }
    for name in names
]
with open(flags["--benchmark_out"], "w") as out:
    json.dump({"benchmarks": benchmarks}, out)
