"""What came of a sample."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class FailingTest:
    """The first test that a program did not pass. A part is None where the run cannot tell it.

    Values are text, as `repr` gives them or as the program printed them, of up to 1,000 characters.
    """

    test: str | None = None
    """The statement or the call that failed, or the name of a contest's test."""
    input: str | None = None
    expected: str | None = None
    actual: str | None = None
    message: str | None = None
    """The exception, or the limit that was reached."""
    tests: tuple[str, ...] = ()
    """For a function of a project, the ids of all tests that fail."""


@dataclass(frozen=True)
class Result:
    """The verdict on a sample, and its details."""

    passed: bool
    verdict: str
    """Such as `pass`, `fail`, `error`, `syntax_error` or `timeout`."""
    failing_test: FailingTest | None = None
    """It is None for a pass."""
    base_passed: bool | None = None
    """Whether it passes the base inputs of HumanEval+ or MBPP+, or the real tests of a set with generated ones."""
    tests_passed: int | None = None
    """With `count_tests=True`, how many tests it passes. It is None unless the problem has separate tests."""
    tests_total: int | None = None
    unanswered: bool = False
    """Whether the sample says that a filter or a full context kept the model from answering."""
    isolated: bool = False
    """Whether the tests ran outside the sample's process, where it has no way to cheat."""
    edit_precision: float | None = None
    """For a repair, the share of its edits that were needed, from 0 to 1."""
    bug_recall: float | None = None
    """For a repair, the share of the bugs that it mends, from 0 to 1."""
    bugs_mended: tuple[bool, ...] = ()
    """For a repair, whether it mends each of its row's `bugs`."""
    first_edit_on_faulty_line: bool | None = None


def parse_failure(failure: Mapping[str, Any]) -> FailingTest:
    # A later command may write fields that this client does not know.
    known = {field.name: failure[field.name] for field in fields(FailingTest) if field.name in failure}
    known["tests"] = tuple(known.get("tests", ()))
    return FailingTest(**known)


def parse_result(row: Mapping[str, Any]) -> Result:
    """Reads a line of `score --stream`."""
    failure = row["failing_test"]
    return Result(
        passed=row["passed"],
        verdict=row["verdict"],
        failing_test=None if failure is None else parse_failure(failure),
        base_passed=row.get("base_passed"),
        tests_passed=row.get("tests_passed"),
        tests_total=row.get("tests_total"),
        unanswered=row.get("unanswered", False),
        isolated=row.get("isolated", False),
        edit_precision=row.get("edit_precision"),
        bug_recall=row.get("bug_recall"),
        bugs_mended=tuple(row.get("bugs_mended", ())),
        first_edit_on_faulty_line=row.get("first_edit_on_faulty_line"),
    )
