"""A pytest plugin that keeps what pytest collects, and finds tests in it by their ids."""

from __future__ import annotations

import os
import sys
from fnmatch import fnmatch

import bugsmith_pytest_causes as causes
from bugsmith_pytest_causes import ROOT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# It stands in an id for the project's folder, which is another in each run. `report.rs` has it too.
ROOT_IN_ID = "<project>"


def id_of(item: Any) -> str:
    return str(item.nodeid).replace(ROOT, ROOT_IN_ID)


def file_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


class Collection:
    def __init__(self, only_for: list[str] | None = None) -> None:
        """With `only_for`, no file is collected that holds none of those tests."""
        self.wanted_files = None if only_for is None else {test.partition("::")[0] for test in only_for}
        self.items: list[Any] = []
        self.items_by_id: dict[str, list[Any]] = {}
        # The modules and classes that pytest could not collect, or has skipped.
        self.uncollected: list[dict[str, object]] = []
        self.test_files: set[str] = set()

    def pytest_make_collect_report(self, collector: Any) -> Any:
        pytest = sys.modules["pytest"]
        if type(collector) is pytest.Module and is_named_as_tests(collector):
            self.test_files.add(file_of(collector))

        # Before pytest 8, a package is a file too.
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        if is_file and self.wanted_files is not None and collector.nodeid not in self.wanted_files:
            return sys.modules["_pytest.reports"].CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_itemcollected(self, item: Any) -> None:
        # Doctests and the checks of linters are collected from the sources.
        if isinstance(item, sys.modules["pytest"].Function):
            self.test_files.add(file_of(item))

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            message = causes.of_skip(report) if report.skipped else causes.in_output(str(report.longrepr))
            self.uncollected.append({"name": report.nodeid, "message": message, "is_skipped": report.skipped})

    def finish(self, items: list[Any]) -> None:
        self.items = items
        for item in items:
            self.items_by_id.setdefault(id_of(item), []).append(item)

    def choose(self, order: dict[str, Any]) -> list[tuple[int, str, Any]]:
        """The items that the order asks for, each after the number and the id of its test."""
        renamed = self.renamed(order["suite"])
        chosen = []
        if order["runs_all_others"]:
            old_ids = {new: old for old, new in renamed.items()}
            left_out = set(order["tests"])
            for number, item in enumerate(self.items, 1):
                test = old_ids.get(id_of(item), id_of(item))
                if test not in left_out:
                    chosen.append((number, test, item))
            return chosen

        for number, test in enumerate(order["tests"], 1):
            for item in self.items_by_id.get(renamed.get(test, test), []):
                chosen.append((number, test, item))
        return chosen

    def renamed(self, suite: list[str]) -> dict[str, str]:
        """The new id of each test of the unchanged `suite` whose parameters the changed code has made.

        Such a test is known by its place among the cases of its function.
        """
        if not suite:
            return {}
        cases_now = cases_by_function(list(self.items_by_id))
        known = set(suite)
        renamed = {}
        for function, old_ids in cases_by_function(suite).items():
            new_ids = cases_now.get(function, [])
            if len(new_ids) == len(old_ids):
                for old, new in zip(old_ids, new_ids):
                    if old not in self.items_by_id and new not in known:
                        renamed[old] = new
        return renamed


def cases_by_function(ids: list[str]) -> dict[str, list[str]]:
    cases: dict[str, list[str]] = {}
    for test in ids:
        cases.setdefault(test.partition("[")[0], []).append(test)
    return cases


def is_named_as_tests(module: Any) -> bool:
    """Some projects have pytest look for tests in all their files, and that says nothing of any."""
    name = os.path.basename(file_of(module))
    return any(fnmatch(name, pattern) for pattern in module.config.getini("python_files") if pattern != "*.py")
