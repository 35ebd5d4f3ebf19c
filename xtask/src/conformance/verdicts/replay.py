"""A Google Benchmark program that replays recorded times: replay.py NOISE SIDE TRIAL FLAG..."""

import json
import re
import sys
from pathlib import Path

noise, side, trial, *words = sys.argv[1:]
flags = dict(word.split("=", 1) for word in words)
trials = json.loads(Path(noise).read_text())["trials"]
pattern = flags.get("--benchmark_filter", "")
names = [name for name in trials[0]["interleaved"][0] if re.search(pattern, name)]
if "--benchmark_list_tests" in flags:
    print("\n".join(names))
    sys.exit()

# The first process of a side is its warm-up.
with open(f"started-{side}", "ab") as started:
    ahead, position = divmod(started.tell() - 1, 10)
    started.write(b".")
cases = trials[(int(trial) + ahead) % len(trials)]["interleaved"][int(side)]
benchmarks = [
    {
        "name": name,
        "real_time": cases[name]["real_ns"][position],
        "cpu_time": cases[name]["cpu_ns"][position],
    }
    for name in names
]
Path(flags["--benchmark_out"]).write_text(json.dumps({"benchmarks": benchmarks}))
