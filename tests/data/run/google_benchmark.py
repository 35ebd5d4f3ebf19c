"""Stands in for a Google Benchmark program: VERSION NAME=NANOSECONDS|skip|error|crash|flaky ... FLAGS."""

import json
import os
import re
import sys

version, *words = sys.argv[1:]
flags = dict(w[12:].split("=", 1) for w in words if w.startswith("--benchmark_"))
cases = [w.rsplit("=", 1) for w in words if not w.startswith("--")]
print("a banner of the program's own, with the seed", os.urandom(8).hex(), flush=True)
min_time = flags.get("min_time") or os.environ["BENCHMARK_MIN_TIME"]
if min_time.endswith("s") != (version != "1.7"):
    sys.exit("wrong form of --benchmark_min_time")
cases = [case for case in cases if re.search(flags.get("filter", "."), case[0])]
if not cases:
    print("Failed to match any benchmarks against regex", file=sys.stderr)

if "list_tests" in flags:
    print("\n".join(name for name, _ in cases))
    sys.exit()
print("Load Average: 0.50, 0.40, 0.30", file=sys.stderr, flush=True)
runs = []
for name, time in cases:
    if time == "crash" or time == "flaky" and len(cases) > 1:
        os.abort()
    elif time == "error":
        runs.append({"name": name, "error_message": "a wrong result"})
    elif time == "skip":
        runs.append({"name": name, "error_occurred": True, "error_message": "no ISA"})
    else:
        time, _, wall = time.partition("/")  # CPU/REAL gives the real time too.
        cpu = 1 if time == "flaky" else float(time)
        real = float(wall or (50 if name.endswith("/real_time") else cpu))
        runs.append({"name": name, "real_time": real, "cpu_time": cpu})
        if "bytes" in name:
            runs[-1] |= {
                "bytes_per_second": 1e12 / cpu,
                "spills": 3,
                "threads": 1,
                "label": "7",
            }
with open(flags["out"], "w") as out:
    json.dump({"benchmarks": runs}, out)
