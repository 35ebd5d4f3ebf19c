"""Stands in for a Criterion program. Each NAME=NANOSECONDS is a benchmark over 1000 bytes."""

import json
import os
import re
import sys
from pathlib import Path

*words, pattern = sys.argv[1:]
assert "--bench" in words
if "--quick" in words and any(word.startswith("--sample-size") for word in words):
    sys.exit("error: the argument '--quick' cannot be used with '--sample-size'")
cases = [word.rsplit("=", 1) for word in words if not word.startswith("--")]
for number, (name, time) in enumerate(cases):
    if not re.search(pattern, name):
        continue
    if "--list" in words:
        print(f"{name}: benchmark")
        continue
    print(f"Benchmarking {name}", file=sys.stderr)
    if time == "silent":
        continue
    folder = Path(os.environ["CRITERION_HOME"], str(number), "new")
    folder.mkdir(parents=True)
    group, function, value = [*name.split("/"), None, None][:3]
    times = [1000 * float(time.replace("panic", "1"))] * 10
    sample = {"sampling_mode": "Flat", "iters": [1000.0] * 10, "times": times}
    (folder / "sample.json").write_text(json.dumps(sample))
    ids = {
        "group_id": group,
        "function_id": function,
        "value_str": value,
        "title": name,
    }
    (folder / "benchmark.json").write_text(
        json.dumps({**ids, "throughput": {"Bytes": 1000}})
    )
    if time.endswith("panic"):
        print(
            "thread 'main' panicked at k.rs:7:9:\nthe sum is wrong\nnote: ...",
            file=sys.stderr,
        )
        sys.exit(101)
