"""A pytest plugin that lists the benchmarks, or runs the wanted ones and reports on each.

pytest-benchmark's own JSON has no failures or skips, is lost in a crash, and takes long to describe
the processor. The files that benchforge reads and writes lie beside this one.
"""

from __future__ import annotations

import json
import resource
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest  # type: ignore[import-not-found]

FOLDER = Path(__file__).parent
# What a project's settings may ask for that would stop the timing, save it, or judge it.
OVERRULED: dict[str, object] = {
    "benchmark_skip": False,
    "benchmark_save": None,
    "benchmark_autosave": None,
    "benchmark_json": None,
    "benchmark_compare": [],
    "benchmark_compare_fail": None,
    "numprocesses": 0,
    "dist": "no",
    "maxfail": 0,
}

endings: dict[str, dict[str, Any]] = {}


def usage() -> dict[str, int] | None:
    """The nanoseconds that tell this process's own time from other programs'."""
    try:
        waiting = int(Path("/proc/thread-self/schedstat").read_text().split()[1])
    except OSError:
        return None
    own, children = map(
        resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN]
    )
    return {
        "wall": time.perf_counter_ns(),
        "cpu": time.process_time_ns()
        + int(1e9 * (children.ru_utime + children.ru_stime)),
        "running": time.thread_time_ns(),
        "waiting": waiting,
        "preemptions": own.ru_nivcsw + children.ru_nivcsw,
    }


def plain(value: Any) -> Any:
    """A parameter or counter as JSON can hold it."""
    if hasattr(value, "item") and getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, (int, float)) and abs(value) < 1e300:
        return value
    if isinstance(value, (str, tuple, float)):
        return ascii(value).strip("'")[:100]
    return getattr(value, "__name__", type(value).__name__)


def pytest_cmdline_main(config: Any) -> Generator[None, Any, None]:
    for name, value in OVERRULED.items():
        if hasattr(config.option, name):
            setattr(config.option, name, value)
    yield


def pytest_collection_modifyitems(items: list[Any]) -> Generator[None, Any, None]:
    yield
    items[:] = [
        item for item in items if "benchmark" in getattr(item, "fixturenames", ())
    ]
    (FOLDER / "listed.json").write_text(json.dumps([item.nodeid for item in items]))
    if (FOLDER / "wanted.json").exists():
        wanted = set(json.loads((FOLDER / "wanted.json").read_bytes()))
        items[:] = [item for item in items if item.nodeid in wanted]


def pytest_runtest_call(item: Any) -> Generator[None, Any, None]:
    before = usage()
    yield
    after = usage()
    stats = item.funcargs["benchmark"].stats
    if stats:
        benchmark = stats.as_dict()
        for key in ["params", "extra_info"]:
            benchmark[key] = {
                str(name): plain(it) for name, it in (benchmark[key] or {}).items()
            }
        benchmark["group"] = benchmark["group"] and str(benchmark["group"])
        used = before and after and {key: after[key] - before[key] for key in after}
        endings[item.nodeid] = {"measured": {"benchmark": benchmark, "usage": used}}


def pytest_runtest_logreport(report: Any) -> None:
    if report.passed or "failed" in endings.get(report.nodeid, {}):
        return
    if hasattr(report, "wasxfail"):
        kind, message = "skipped", f"expected to fail: {report.wasxfail or 'xfail'}"
    elif report.skipped:
        kind, message = "skipped", report.longrepr[2].split("Skipped: ", 1)[-1]
    else:
        crash = getattr(report.longrepr, "reprcrash", report.longrepr)
        message = getattr(crash, "message", None) or getattr(
            crash, "errorstring", str(crash)
        )
        kind = "failed"
    endings[report.nodeid] = {kind: message.strip().split("\n")[0][:300]}


def pytest_runtest_protocol(item: Any, nextitem: Any) -> Generator[None, Any, None]:
    is_repeat = endings.pop(item.nodeid, None) is not None
    yield
    ending = endings.get(
        item.nodeid, {"failed": "it never calls the `benchmark` fixture"}
    )
    is_one_round = (
        "measured" in ending and ending["measured"]["benchmark"]["stats"]["rounds"] == 1
    )
    if is_one_round and not is_repeat:
        # That may have been a lazy first call. Another round could find its input used up.
        item.ihook.pytest_runtest_protocol(item=item, nextitem=nextitem)
        return
    with (FOLDER / "replies.jsonl").open("a") as replies:
        print(
            json.dumps({"test": item.nodeid, "ending": ending}, default=str),
            file=replies,
        )


# As decorators, these would hide the functions' types wherever pytest is not installed.
for wrapper in [
    pytest_cmdline_main,
    pytest_collection_modifyitems,
    pytest_runtest_call,
    pytest_runtest_protocol,
]:
    pytest.hookimpl(hookwrapper=True)(wrapper)
