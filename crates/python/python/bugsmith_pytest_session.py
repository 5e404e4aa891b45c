"""A pytest plugin that runs the ordered tests, and reports on each."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from importlib import import_module
from time import perf_counter

import bugsmith_pytest_causes as causes
import bugsmith_pytest_options as options
import bugsmith_seeds as seeds
from bugsmith_hypothesis import HYPOTHESIS
from bugsmith_pytest_collection import Collection, file_of
from bugsmith_shared_state import find_project_modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from bugsmith_guard import Guard
    from bugsmith_observers import Observer
    from bugsmith_pytest_report import Report


class Session:
    """Takes over from pytest once that has collected the tests."""

    def __init__(self, collection: Collection, after_collection: Callable[[], object]) -> None:
        self.collection = collection
        self.after_collection = after_collection
        # It is there once the tests have been collected.
        self.plugins: Any = None
        self.running: RunningTest | None = None

    def start_pytest(self, arguments: list[str]) -> str:
        """Returns only if pytest ends before the tests do, and then says why."""
        seeds.sow(int(os.environ["PYTHONHASHSEED"]))
        try:
            import_module("pytest").main(options.with_ours(arguments), plugins=[self, self.collection, options])
        except BaseException as error:
            return causes.describe(error)
        sys.stderr.flush()
        complaint = os.pread(2, 1 << 20, 0).decode("utf-8", "replace")
        return causes.in_output(complaint) or "pytest ended before the tests did"

    def pytest_runtestloop(self, session: Any) -> None:
        self.plugins = session.config.pluginmanager
        self.collection.finish(session.items)
        find_project_modules(self.collection.test_files)
        silence(self.plugins)
        self.after_collection()

    def warm_up(self) -> None:
        """Does once what each child would otherwise do."""
        for item in self.collection.items:
            getattr(item, "location", None)
        HYPOTHESIS.warm_up()
        if "freezegun.api" in sys.modules:
            # It searches every module for the clock, and remembers what it finds.
            with suppress(Exception), sys.modules["freezegun.api"].freeze_time():
                pass

    def run_tests(self, order: dict[str, Any], report: Report, observer: Observer, guard: Guard | None) -> NoReturn:
        if observer.has_left_open():
            report.end("pass")
        observer.after_collection(self)
        for uncollected in self.collection.uncollected:
            report.add("uncollected", uncollected)
        capture = self.plugins.get_plugin("capturemanager")
        if capture:
            # A child that was killed has left its output in a file that all children share.
            capture.read_global_capture()

        chosen = self.collection.choose(order)
        items = [item for _, _, item in chosen]
        for (number, test, item), next_item in zip(chosen, [*items[1:], None]):
            report.begin(test, number)
            if guard:
                guard.begin_test(getattr(item, "module", None))
            self.running = RunningTest(test, item, report, observer)
            self.running.stops_at_failure = order["haste"]["stops_at_failure"]
            self.running.stops_before_teardown = order["haste"]["skips_last_teardown"] and not next_item
            self.running.result["draws_examples"] = HYPOTHESIS.prepare(item, order["seed"])
            seeds.sow(order["seed"], test)
            self.running.run(next_item)
        observer.after_tests(self)
        report.end("pass")

    def pytest_runtest_makereport(self, call: Any) -> None:
        if self.running and call.excinfo and self.running.result["outcome"] != "failed":
            self.running.error = call.excinfo.value

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self.running:
            self.running.end_phase(report)


class RunningTest:
    def __init__(self, test: str, item: Any, report: Report, observer: Observer) -> None:
        self.item = item
        self.report = report
        self.observer = observer
        # With either, the run ends at once. A fixture may take long to stop its server.
        self.stops_at_failure = False
        self.stops_before_teardown = False
        # The fields of `TestResult` in `pytest/report.rs`.
        self.result: dict[str, object] = {"test": test, "outcome": "passed"}
        self.error: BaseException | None = None
        self.is_left_open = False
        self.start = perf_counter()

    def run(self, next_item: Any) -> None:
        # pytest would spend most of a failing run on a traceback that nobody reads.
        self.item.repr_failure = self.item._repr_failure_py = lambda *arguments, **keywords: "failed"
        self.item.config.hook.pytest_runtest_protocol(item=self.item, nextitem=next_item)
        self.finish()

    def end_phase(self, report: Any) -> None:
        is_subtest = hasattr(report, "context")
        # A subtest that is skipped does not make its test so.
        is_skip = (report.skipped and not is_subtest) or hasattr(report, "wasxfail")
        if report.failed:
            self.result["outcome"] = "failed"
        elif is_skip and self.result["outcome"] == "passed":
            self.result.update(outcome="skipped", message=causes.of_skip(report))
        self.is_left_open |= self.observer.has_left_open(self.error)

        shows_a_bug = report.failed and not self.is_left_open and not causes.refused_call(self.error)
        is_before_teardown = report.when == "call" and not is_subtest
        if (self.stops_at_failure and shows_a_bug) or (self.stops_before_teardown and is_before_teardown):
            self.finish()
            self.report.end("pass")

    def finish(self) -> None:
        if isinstance(self.error, MemoryError):
            self.report.end("memory_limit")
        if self.is_left_open:
            self.result["outcome"] = "passed"
        if self.result["outcome"] == "failed" and self.error:
            self.result["summary"] = causes.summarise(self.error, file_of(self.item))
            self.result["message"] = causes.describe(self.error)
            self.result["refused_call"] = causes.refused_call(self.error)
        self.result["seconds"] = perf_counter() - self.start
        self.report.add("ended", self.result)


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
