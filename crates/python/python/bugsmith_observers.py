"""What a run of a project's tests can be asked to find out, besides which of them pass."""

from __future__ import annotations

import builtins
import functools
import os
import resource
import sys
from time import process_time

from bugsmith_pytest_causes import ROOT
from bugsmith_reach import Reach, ReachAtImport
from bugsmith_shared_state import changed_since, shared_state
from bugsmith_types import MAX_LINES, type_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, NoReturn

    from bugsmith_pytest_report import Report
    from bugsmith_pytest_session import Session

# `pytest/workplace.rs` has put `sitecustomize.py` there.
REACH_FOLDER = os.path.join(os.path.dirname(ROOT), "reach")
# These are loaded before any test could ask for them.
MODULES_AT_START = set(sys.modules)


class Observer:
    """This one finds out nothing."""

    def __init__(self, order: dict[str, Any], report: Report) -> None:
        self.report = report

    def after_collection(self, session: Session) -> None:
        pass

    def after_tests(self, session: Session) -> None:
        pass

    def has_left_open(self, error: BaseException | None = None) -> bool:
        """Whether a probe has run since this was last asked."""
        return False


class Calls(Observer):
    """Which functions and lines run, and whether a process is started."""

    TRACER = Reach

    def __init__(self, order: dict[str, Any], report: Report) -> None:
        super().__init__(order, report)
        os.environ["BUGSMITH_PROJECT"] = ROOT
        self.python_path = os.environ["PYTHONPATH"]
        os.environ["PYTHONPATH"] = REACH_FOLDER + os.pathsep + self.python_path
        self.state: dict[str, object] = {}
        self.reach = self.TRACER(ROOT, os.path.join(REACH_FOLDER, "log"))

    def after_collection(self, session: Session) -> None:
        self.state = shared_state()

    def after_tests(self, session: Session) -> None:
        self.finish()
        self.report.add("left_state", changed_since(self.state))

    def finish(self) -> None:
        self.reach.stop()
        os.environ["PYTHONPATH"] = self.python_path
        notes = self.reach.notes
        if os.path.exists(self.reach.log_path):
            with open(self.reach.log_path, encoding="utf-8") as log:
                notes = log.readlines() + notes

        importer = ""
        found: dict[tuple[str, str], dict[str, set[int]]] = {}
        for note in notes:
            kind, line, file = note[:-1].split(" ", 2)
            if kind == "import":
                importer = file and from_root(file)
            else:
                found.setdefault((from_root(file), importer), {"call": set(), "line": set()})[kind].add(int(line))
        for (path, importer), lines in found.items():
            calls = list(lines["call"])
            self.report.add(
                "reached", {"path": path, "importer": importer, "calls": calls, "lines": sorted(lines["line"])}
            )

        if resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt or has_child():
            self.report.add("started_process", None)
        if self.reach.is_heavy:
            self.report.add("heavy", None)


def has_child() -> bool:
    """Whether a process has been started and not waited for."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


@functools.lru_cache(None)
def from_root(file: str) -> str:
    return os.path.relpath(os.path.realpath(file), ROOT)


class CallsAtImport(Calls):
    """The same, until the tests have been collected, and then which files hold tests."""

    TRACER = ReachAtImport

    def after_collection(self, session: Session) -> None:
        self.finish()
        self.report.add("collection_seconds", process_time())
        for file in session.collection.test_files:
            self.report.add("test_file", from_root(file))

    def after_tests(self, session: Session) -> None:
        pass


class Origins(Observer):
    """Where plain pytest would find each of the project's top-level modules, and what else it loads."""

    def __init__(self, order: dict[str, Any], report: Report) -> None:
        super().__init__(order, report)
        self.names = order["modules"]

    def after_tests(self, session: Session) -> None:
        for name, module in list(sys.modules.items()):
            # A module may make up any attribute that it is asked for.
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str) and not file.startswith(ROOT + os.sep) and name not in MODULES_AT_START:
                self.report.add("loaded", name.partition(".")[0])
        for plugin, _ in session.plugins.list_plugin_distinfo():
            name = getattr(plugin, "__name__", type(plugin).__module__)
            self.report.add("plugin", name.partition(".")[0])

        for name in self.names:
            # The path may also have a copy that the sandbox kept the tests from reading.
            files = [getattr(sys.modules.get(name), "__file__", None), first_on_path(name)]
            for file in [os.path.realpath(file) for file in files if file and name in sys.modules]:
                path = file[len(ROOT) + 1 :] if file.startswith(ROOT + os.sep) else file
                self.report.add("imported", {"module": name, "path": path})


def first_on_path(module: str) -> str | None:
    for folder in sys.path:
        for name in (os.path.join(module, "__init__.py"), module + ".py"):
            if os.path.isfile(os.path.join(folder, name)):
                return os.path.join(folder, name)
    return None


class Types(Observer):
    """The types that the patched function's variables hold at each line."""

    def __init__(self, order: dict[str, Any], report: Report) -> None:
        super().__init__(order, report)
        function = order["patch"]["function"]
        self.file = os.path.join(ROOT, order["patch"]["path"])
        self.lines = range(function["line"], function["line"] + function["text"].count("\n") + 1)
        self.types_by_line: dict[int, dict[str, set[str]]] = {}
        self.lines_run = 0
        sys.settrace(self.trace)

    def trace(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename != self.file or frame.f_code.co_firstlineno not in self.lines:
            return None
        if event == "line":
            types = self.types_by_line.setdefault(frame.f_lineno, {})
            for name, value in frame.f_locals.items():
                types.setdefault(name, set()).add(type_name(value))
            self.lines_run += 1
        if self.lines_run >= MAX_LINES:
            sys.settrace(None)
            return None
        return self.trace

    def after_tests(self, session: Session) -> None:
        sys.settrace(None)
        for line, types in self.types_by_line.items():
            self.report.add("types", {"line": line, "variables": {name: sorted(types[name]) for name in types}})


class Probes(Observer):
    """Whether a test comes to a place at which appended lines could run."""

    def __init__(self, order: dict[str, Any], report: Report) -> None:
        super().__init__(order, report)
        self.was_reached = False
        vars(builtins)["__reached__"] = self.reach

    def reach(self) -> NoReturn:
        # The code may catch the exception, so the flag is what counts.
        self.was_reached = True
        raise ProbeReached

    def has_left_open(self, error: BaseException | None = None) -> bool:
        was_reached = self.was_reached
        self.was_reached = False
        # A shared fixture raises its one error again in each later test.
        return was_reached or isinstance(error, ProbeReached)


class ProbeReached(Exception):
    """pytest would leave a fixture half made if this were no `Exception`."""


# By the variants of `Observe` in `pytest/order.rs`.
OBSERVERS = {
    "nothing": Observer,
    "calls": Calls,
    "calls_at_import": CallsAtImport,
    "origins": Origins,
    "types": Types,
    "probes": Probes,
}


def start(order: dict[str, Any], report: Report) -> Observer:
    return OBSERVERS[order["observe"]](order, report)
