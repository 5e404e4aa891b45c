"""What a run of a project's tests can be asked to find out, besides which of them pass."""

from __future__ import annotations

import builtins
import os
import resource
import sys
import threading

from bugsmith_types import MAX_LINES, type_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, NoReturn

    from bugsmith_pytest_session import Report

# A `conftest.py` may change the current folder later.
ROOT = os.getcwd()


class Observer:
    """This one finds out nothing."""

    def __init__(self, order: dict[str, Any], report: Report) -> None:
        self.report = report

    def after_collection(self) -> None:
        pass

    def after_tests(self) -> None:
        pass

    def has_left_open(self, error: BaseException | None = None) -> bool:
        """Whether a probe has run since this was last asked."""
        return False


class Calls(Observer):
    """Which functions run, and whether a process is started."""

    def __init__(self, order: dict[str, Any], report: Report) -> None:
        super().__init__(order, report)
        self.folder = os.path.join(os.environ["TMPDIR"], ".bugsmith")
        script = os.path.join(self.folder, "sitecustomize.py")
        os.mkdir(self.folder)
        with open(script, "w", encoding="utf-8") as file:
            file.write(order["reach_script"])
        os.environ["BUGSMITH_PROJECT"] = ROOT
        self.python_path = os.environ["PYTHONPATH"]
        os.environ["PYTHONPATH"] = self.folder + os.pathsep + self.python_path
        exec(order["reach_script"], {"__file__": script})

    def after_tests(self) -> None:
        self.finish()

    def finish(self) -> None:
        sys.settrace(None)
        threading.settrace(None)  # type: ignore[arg-type, unused-ignore]
        os.environ["PYTHONPATH"] = self.python_path
        with open(os.path.join(self.folder, "calls"), encoding="utf-8") as log:
            for line in log:
                number, _, file = line[:-1].partition(" ")
                path = os.path.relpath(os.path.realpath(file), ROOT)
                self.report.add("called", {"path": path, "line": int(number)})
        if resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt:
            self.report.add("started_process", None)


class CallsAtImport(Calls):
    """The same, until the tests have been collected."""

    def after_collection(self) -> None:
        self.finish()

    def after_tests(self) -> None:
        pass


class Origins(Observer):
    """Where plain pytest would find each of the project's top-level modules."""

    def __init__(self, order: dict[str, Any], report: Report) -> None:
        super().__init__(order, report)
        self.names = order["modules"]

    def after_tests(self) -> None:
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

    def after_tests(self) -> None:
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
