"""A pytest plugin that runs the ordered tests, and reports on each. `pytest/report.rs` reads that."""

from __future__ import annotations

import errno
import linecache
import os
import random
import sys
from importlib import import_module
from json import dumps
from os import _exit, pwrite

import bugsmith_pytest_options as options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from bugsmith_guard import Guard
    from bugsmith_observers import Observer

# The places in the report file, which `report.rs` describes.
CALL_AT = 0
REPORT_AT = 8
RECORDING_AT = 1 << 16

MAX_MESSAGE = 1000
# How Landlock and seccomp say no.
REFUSALS = (errno.EACCES, errno.EPERM, errno.ENOSYS)
# The text of these names no value, and so is the same in every run.
STABLE_ERRORS = (AttributeError, ImportError, IndexError, NameError, TypeError, ZeroDivisionError)


class Report:
    def __init__(self, file: int, nonce: bytes) -> None:
        self.file = file
        self.nonce = nonce
        self.offset = RECORDING_AT
        self.tests_begun = 0

    def begin(self, test: str) -> None:
        self.tests_begun += 1
        pwrite(self.file, self.tests_begun.to_bytes(8, "little"), CALL_AT)
        self.add("began", test)

    def add(self, event: str, content: object) -> None:
        line = dumps({event: content}, ensure_ascii=False) + "\n"
        self.offset += pwrite(self.file, line.encode("utf-8", "replace"), self.offset)

    def end(self, verdict: str, message: str = "") -> NoReturn:
        """`pass` only says that all tests were run. The nonce is the proof of that."""
        text = "\0".join([verdict, "0", message[:MAX_MESSAGE].replace("\0", " ")])
        pwrite(self.file, self.nonce + text.encode("utf-8", "replace"), REPORT_AT)
        _exit(0)


class Session:
    """Takes over from pytest once that has collected the tests."""

    def __init__(self, after_collection: Callable[[], object]) -> None:
        self.after_collection = after_collection
        self.has_collected = False
        self.items: list[Any] = []
        self.places_by_id: dict[str, list[int]] = {}
        self.capture: Any = None
        # What went wrong in each module or class that pytest could not collect.
        self.uncollected: dict[str, str] = {}
        self.root = os.getcwd()
        # These two are of the test that is running.
        self.outcome = "passed"
        self.error: BaseException | None = None

    def start_pytest(self, arguments: list[str]) -> str:
        """Returns only if pytest ends before the tests do, and then says why."""
        try:
            import_module("pytest").main(options.with_ours(arguments), plugins=[self, options])
        except BaseException as error:
            return f"{type(error).__name__}: {error}"
        sys.stderr.flush()
        complaint = os.pread(2, 1 << 20, 0).decode("utf-8", "replace")
        return self.cause_in(complaint) or "pytest ended before the tests did"

    def cause_in(self, text: str) -> str:
        """The line of pytest's output that says what is wrong."""
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        marked = [line[1:].strip() for line in lines if line.startswith("E ")]
        errors = [line for line in lines if "error" in line.lower()]
        return self.without_paths(([""] + lines + errors + marked)[-1])

    def without_paths(self, text: str) -> str:
        return text.replace(self.root + os.sep, "").replace(self.root, ".")

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.uncollected[report.nodeid] = self.cause_in(str(report.longrepr))

    def pytest_runtestloop(self, session: Any) -> None:
        self.has_collected = True
        self.items = session.items
        for place, item in enumerate(self.items):
            self.places_by_id.setdefault(item.nodeid, []).append(place)
        silence(session.config.pluginmanager)
        self.capture = session.config.pluginmanager.get_plugin("capturemanager")
        self.after_collection()

    def warm_up(self) -> None:
        """Has pytest look up once what it would otherwise look up in each child."""
        for item in self.items:
            getattr(item, "location", None)

    def run_tests(self, order: dict[str, Any], report: Report, observer: Observer, guard: Guard | None) -> NoReturn:
        if observer.has_left_open():
            report.end("pass")
        observer.after_collection()
        for name, message in self.uncollected.items():
            report.add("uncollected", {"name": name, "message": message})
        if self.capture:
            # A child that was killed has left its output in a file that all children share.
            self.capture.read_global_capture()

        places = {place for test in order["tests"] for place in self.places_by_id.get(test, [])}
        if order["runs_all_others"]:
            places = set(range(len(self.items))) - places
        items = [self.items[place] for place in sorted(places)]
        for item, next_item in zip(items, [*items[1:], None]):
            report.begin(item.nodeid)
            if guard:
                guard.begin_test(getattr(item, "module", None))
            result = self.run_test(item, next_item, order["seed"])
            if isinstance(self.error, MemoryError):
                report.end("memory_limit")
            if observer.has_left_open(self.error):
                result = {"test": item.nodeid, "outcome": "passed"}
            report.add("ended", result)
        observer.after_tests()
        report.end("pass")

    def run_test(self, item: Any, next_item: Any, seed: int) -> dict[str, object]:
        self.outcome = "passed"
        self.error = None
        # pytest would spend most of a failing run on a traceback that nobody reads.
        item.repr_failure = item._repr_failure_py = lambda *arguments, **keywords: "failed"

        random.seed(seed)
        seeded = random.getstate()
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=next_item)
        state = random.getstate()

        result: dict[str, object] = {"test": item.nodeid, "outcome": self.outcome}
        if state != seeded:
            result["random_state"] = hash(state[1])
        if self.outcome == "failed" and self.error:
            result["summary"] = self.summarise(self.error, str(getattr(item, "path", None) or item.fspath))
            result["message"] = self.describe(self.error)
            result["is_refused"] = is_refusal(self.error)
        return result

    def pytest_runtest_makereport(self, call: Any) -> None:
        if call.excinfo and self.outcome != "failed":
            self.error = call.excinfo.value

    def pytest_runtest_logreport(self, report: Any) -> None:
        # A subtest that is skipped does not make its test so.
        is_skip = report.skipped and not hasattr(report, "context")
        if report.failed:
            self.outcome = "failed"
        elif (is_skip or hasattr(report, "wasxfail")) and self.outcome == "passed":
            self.outcome = "skipped"

    def describe(self, error: BaseException) -> str:
        try:
            text = self.without_paths(str(error)).partition("\n")[0][:MAX_MESSAGE]
        except Exception:
            text = ""
        return f"{type(error).__name__}: {text}" if text else type(error).__name__

    def summarise(self, error: BaseException, test_file: str) -> str:
        """The error and the test's line. Values are left out, since they hold times and addresses."""
        summary = self.describe(error) if isinstance(error, STABLE_ERRORS) else type(error).__name__
        entry = error.__traceback__
        while entry and entry.tb_frame.f_code.co_filename != test_file:
            entry = entry.tb_next
        if not entry:
            return summary
        line = linecache.getline(test_file, entry.tb_lineno or 0).strip()[:MAX_MESSAGE]
        return f"{summary}, at line {entry.tb_lineno}: {line}"


def silence(plugins: Any) -> None:
    """Stops pytest's printing, which nobody reads. Plugins may still ask for its reporter by name."""
    reporter = plugins.get_plugin("terminalreporter")
    if reporter:
        plugins.unregister(reporter)
        plugins.register(Silent(reporter), "terminalreporter")


class Silent:
    """Has the attributes of a plugin, but none of its hooks."""

    def __init__(self, plugin: object) -> None:
        self.plugin = plugin

    def __getattr__(self, name: str) -> Any:
        return getattr(self.plugin, name)


def is_refusal(error: BaseException | None) -> bool:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        if isinstance(error, OSError) and (error.errno in REFUSALS or type(error).__name__ == "gaierror"):
            return True
        error = error.__cause__ or error.__context__
    return False
