"""Stands in for pytest with our plugin. Each TEST=SECONDS before the flags is a benchmark."""

import json
import os
import sys
from pathlib import Path

folder = Path(os.environ["PYTHONPATH"].split(":")[-1])
flags = sys.argv.index("-p")
assert (folder / f"{sys.argv[flags + 1]}.py").exists()
tests = dict(word.split("=") for word in sys.argv[1:flags])
if "--collect-only" in sys.argv:
    (folder / "listed.json").write_text(json.dumps(list(tests)))
    sys.exit()
wanted = json.loads((folder / "wanted.json").read_text())
for test in wanted:
    time = tests[test]
    if time == "crash":
        os.abort()
    elif time in ["failed", "skipped"]:
        ending = {time: "its own words"}
    else:
        seconds = 1e-6 if time == "late" else float(time)
        stats = {"median": seconds, "iterations": 100, "data": [9.0, seconds, seconds]}
        ending = {"measured": {"benchmark": {"fullname": test, "stats": stats}}}
    with (folder / "replies.jsonl").open("a") as replies:
        print(json.dumps({"test": test, "ending": ending}), file=replies)
sys.exit(any(tests[test] in ["failed", "late"] for test in wanted))
