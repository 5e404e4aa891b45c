"""Runs tests that are inputs, one part at a time. `function_tests.rs` says what their code defines."""

from __future__ import annotations

import builtins
import marshal
import os

from bugsmith_explain import show
from bugsmith_run import new_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from bugsmith_checks import Load
    from bugsmith_run import Run

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


def record(run: Run, tests: CodeType, part: int) -> list[str]:
    """Has the tests compute the expected values of one part of their inputs. Returns the account."""

    def watch(reference: Any) -> Any:
        return run.calls.watch(reference, run.before_call)

    names = new_module("tests")
    try:
        exec(tests, names)
        run.record(names["_record"](watch, part))
    except BaseException as error:
        return run.account_of(error)
    return ["pass"]


class Replay:
    """Tests a function against the recording on standard input. Each way returns the account."""

    def __init__(self, run: Run, load: Load, tests: CodeType, entry_point: str) -> None:
        self.run = run
        self.load = load
        self.tests = tests
        self.entry_point = entry_point
        self.recording = os.read(0, os.fstat(0).st_size)

    def judge(self) -> list[str]:
        """Stops at the first input that fails."""
        run = self.run
        if run.call_to_name:
            return ["fail", "", *self.describe_call(run.call_to_name)]
        try:
            candidate, names = self.load()
            exec(self.tests, names)
            names["_replay"](candidate, self.recording)
        except BaseException as error:
            return run.account_of(error, self.describe_call(run.calls.count))
        return ["pass"]

    def mark_each(self, first: int) -> list[str]:
        """Tries each input from the `first` on, and writes a mark for it as `judge` reads."""
        try:
            candidate, names = self.load()
            exec(self.tests, names)
        except BaseException as error:
            return self.run.account_of(error)

        for index, case in enumerate(marshal.loads(self.recording)[first:]):
            try:
                names["_replay"](candidate, marshal.dumps([case]))
                mark = b"+"
            except BaseException:
                mark = b"-"
            self.run.record(mark, index)
        return ["pass"]

    def describe_call(self, call: int) -> list[str]:
        """Returns the call as text, its input, and the expected and actual values."""
        if call == 0:
            return []
        # What cannot be found out stays empty.
        test = arguments = expected = actual = ""
        try:
            # The recording has the arguments as they were before the call could change them.
            values, packed = marshal.loads(self.recording)[call - 1]
            arguments = ", ".join(map(show, values))
            test = f"{self.entry_point}({arguments})"
            if type(packed) is bytes:
                expected = show(marshal.loads(packed))
            if self.run.calls.returned:
                actual = show(self.run.calls.returned[0])
        except Exception:
            pass  # The verdict stands without its explanation.
        return [test, arguments, expected, actual]
