"""Lists or measures Python benchmarks for mlir-mbr. It needs Python 3.7 or later.

    list PREFIX TIMEOUT [LEVELS FILE]...
    run LEVELS FILE FUNCTION MAX_SAMPLES MAX_TIME_NS MAX_WALL_TIME_NS UNTIMED_CALLS

Replies are `mbr KEY TEXT` lines on stdout. What benchmarks print goes to stderr.
"""

from __future__ import annotations

import sys

# The working folder must not shadow the standard library.
if sys.path[:1] == [""]:
    del sys.path[0]

import atexit
import faulthandler
import importlib.machinery
import os
import time
from types import CodeType, FunctionType, ModuleType

REPLIES = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace")
COMPILED: dict[str, CodeType] = {}
# The instructions that bind names to functions and literals, and call nothing.
INERT = """CACHE NOP RESUME POP_TOP RETURN_CONST RETURN_VALUE LOAD_CONST LOAD_SMALL_INT
LOAD_NAME STORE_NAME BUILD_TUPLE BUILD_LIST LIST_EXTEND BUILD_MAP BUILD_CONST_KEY_MAP
MAKE_FUNCTION SET_FUNCTION_ATTRIBUTE"""


class ProtocolError(Exception):
    """A benchmark did not keep to the compiler/runner protocol."""


def reply(key: str, text: object = "") -> None:
    print(f"\nmbr {key} {text}", file=REPLIES, flush=True)


def fail(error: BaseException, path: str) -> None:
    """Replies with the cause, and the last line of `path` that led to it."""
    trace, where = error.__traceback__, path
    while trace and trace.tb_frame.f_globals is globals():
        trace = trace.tb_next
    if trace:
        sys.excepthook(type(error), error.with_traceback(trace), trace)
    while trace:
        if trace.tb_frame.f_code.co_filename == os.path.abspath(path):
            where = f"{path}:{trace.tb_lineno}"
        trace = trace.tb_next
    kind = "" if isinstance(error, ProtocolError) else f"{type(error).__name__}: "
    reply("error", " ".join(f"{where}: {kind}{error}".splitlines()).rstrip(": "))


def is_taken(name: str, path: str) -> bool:
    """Whether `name` means a module other than the file at `path`."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__file__", None) != path
    for finder in [] if "." in name else sys.meta_path:
        found = finder.find_spec(name, None) if hasattr(finder, "find_spec") else None
        if found:
            return found.origin not in (path, None)
    return False


def compiled(path: str) -> CodeType:
    if path not in COMPILED:
        with open(path, "rb") as file:
            COMPILED[path] = compile(file.read(), path, "exec", dont_inherit=True)
    return COMPILED[path]


def execute(package: str, stem: str, path: str, folder: str = "") -> ModuleType:
    """Imports exactly this file, or the package `folder`, without hiding a module."""
    name = package + stem.replace(".", "_")
    while is_taken(name, path):
        name += "_"
    if name in sys.modules:
        return sys.modules[name]
    loader = importlib.machinery.SourceFileLoader(name, path)
    spec = importlib.machinery.ModuleSpec(name, loader, origin=path)
    spec.has_location = True
    spec.submodule_search_locations = [folder] if folder else None
    # Importing importlib.util for this would add a third to Python's start.
    module = sys.modules[name] = ModuleType(name)
    module.__spec__, module.__loader__ = spec, loader
    module.__file__, module.__package__ = path, spec.parent
    if folder:
        module.__path__ = [folder]
    if not folder or os.path.exists(path):
        exec(compiled(path), vars(module))  # noqa: S102
    return module


def load(path: str, levels: int) -> ModuleType:
    """Imports a file; inside its packages if it has relative imports."""
    sys.argv = [path]
    path = os.path.abspath(path)
    root = os.path.dirname(path)
    packages: list[str] = []
    while root != os.path.dirname(root) and (
        len(packages) < levels or os.path.exists(os.path.join(root, "__init__.py"))
    ):
        packages.insert(0, root)
        root = os.path.dirname(root)
    for folder in os.path.dirname(path), root:
        if folder not in sys.path:
            sys.path.append(folder)
    package = ""
    for folder in packages if levels else []:
        init = os.path.join(folder, "__init__.py")
        module = execute(package, os.path.basename(folder), init, folder)
        package = module.__name__ + "."
    return execute(package, os.path.splitext(os.path.basename(path))[0], path)


def describe(path: str, levels: int, prefix: str) -> bool:
    """Replies with a file's names. Returns whether it bound all of them itself."""
    module = load(path, levels)
    for name in dir(module):
        value = getattr(module, name, None) if name.startswith(prefix) else None
        if isinstance(value, FunctionType):
            if not name.isprintable():
                raise ProtocolError(f"the name {name!r} cannot be printed")
            reply("function", name)
        elif callable(value) and not isinstance(value, type):
            reply("callable", name)
    reply("done")
    others = vars(module).keys() - compiled(os.path.abspath(path)).co_names
    return all(name.startswith("__") for name in others)


def effects(path: str, levels: int) -> list[str] | None:
    """A file's folder and imports, if nothing else in it can reach beyond its module."""
    from opcode import opname

    try:
        code = compiled(os.path.abspath(path))
    except Exception:  # noqa: BLE001
        return None
    found, inert = [os.path.dirname(path)], INERT.split()
    for op, argument in zip(code.co_code[::2], code.co_code[1::2]):
        if opname[op] in ("IMPORT_NAME", "IMPORT_FROM"):
            found += [opname[op], code.co_names[argument]]
        elif opname[op] not in inert:
            return None
    return None if levels or "__dir__" in code.co_names else found


def describe_alike(
    files: list[tuple[str, int]], prefix: str, begun: memoryview, until: float
) -> None:
    """Describes the first file, and those after it that would do just what it did."""
    first = effects(*files[0])
    for index, (path, levels) in enumerate(files):
        if index:
            if first is None or effects(path, levels) != first:
                return
            if time.monotonic() > until:  # They also share the first one's timeout.
                return
            begun[0] += 1
            reply("file")
        try:
            if not describe(path, levels, prefix):
                return
        except BaseException as error:  # noqa: BLE001
            return fail(error, path)


def list_files(prefix: str, timeout: str, *words: str) -> None:
    """Imports the files in child processes, so that none affects another."""
    import mmap
    import signal

    # What the finders and the compiler set up on first use, every child inherits.
    is_taken("_", "")
    compile("def f(): pass", "", "exec")
    __import__("opcode")
    signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
    files = list(zip(words[1::2], map(int, words[::2])))
    begun = memoryview(mmap.mmap(-1, 4)).cast("I")  # Shared with the child.
    while files:
        begun[0] = 1
        reply("file")
        start = time.monotonic()
        child = os.fork()
        if child == 0:
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                describe_alike(files, prefix, begun, start + float(timeout) / 2)
                atexit._run_exitfuncs()
                sys.stdout.flush()
            finally:
                os._exit(0)
        signal.setitimer(signal.ITIMER_REAL, float(timeout))
        status = os.waitpid(child, 0)[1]
        signal.setitimer(signal.ITIMER_REAL, 0)
        late = time.monotonic() - start >= float(timeout)
        reply("status", "late" if late else status)
        del files[: begun[0]]


def nanoseconds(value: object) -> int:
    """Takes any integer, such as NumPy's. A fraction would likely be seconds."""
    number = -1
    if isinstance(value, float) and value.is_integer():
        number = int(value)
    elif not isinstance(value, bool) and hasattr(value, "__index__"):
        number = value.__index__()
    if not 0 <= number < 1 << 63:
        wanted = "a whole number of nanoseconds below 2**63"
        raise ProtocolError(f"the runner returned {value!r:.80}, not {wanted}")
    return number


def measure(
    module: ModuleType, name: str, count: int, total: int, wall: int, untimed: int
) -> None:
    reply("stage", "setup")
    if not isinstance(getattr(module, name, None), FunctionType):
        raise ProtocolError(f"there is no function {name}")
    made = getattr(module, name)()
    if hasattr(made, "runner") and not hasattr(made, "__iter__"):
        made = getattr(made, "compiler", None), made.runner
    try:
        compiler, runner = made
    except (TypeError, ValueError) as error:
        raise ProtocolError(f"{name} must return (compiler, runner): {error}") from None

    clock, arguments = time.perf_counter_ns, []
    if compiler:
        reply("stage", "compiler")
        start = clock()
        arguments.append(compiler())
        reply("compiled", clock() - start)

    reply("stage", "runner")
    for _ in range(untimed):
        runner(*arguments)
    samples, deadline = [], clock() + wall
    for _ in range(count):
        sample = runner(*arguments)
        if type(sample) is not int or sample >> 63:
            sample = nanoseconds(sample)
        samples.append(sample)
        total -= sample
        if total <= 0 or clock() >= deadline:
            break
    reply("samples", samples)


def run(levels: str, path: str, name: str, *limits: str) -> None:
    faulthandler.enable()
    worker = os.getpid()
    try:
        reply("stage", "import")
        measure(load(path, int(levels)), name, *map(int, limits))
    except BaseException as error:
        if os.getpid() != worker:  # A benchmark's own child is ending.
            raise
        fail(error, path)


if __name__ == "__main__":
    # multiprocessing would try to run "<stdin>" again in each of its children.
    globals().pop("__file__", None)
    os.dup2(2, 1)
    with REPLIES:
        (list_files if sys.argv[1] == "list" else run)(*sys.argv[2:])
