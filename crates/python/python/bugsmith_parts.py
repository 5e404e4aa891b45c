"""Runs tests that are inputs, one part at a time. `function_tests.rs` says what their code defines."""

from __future__ import annotations

import builtins
import marshal
import sys
from os import pwrite

from bugsmith_checks import RECORDING_AT, Run, look_up, new_module
from bugsmith_explain import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


def record(run: Run, tests: CodeType, part: int) -> None:
    """Has the tests compute the expected values of one part of their inputs."""

    def watch(reference: Any) -> Any:
        return run.calls.watch(reference, run.before_call)

    names = new_module("tests")
    try:
        exec(tests, names)
        pwrite(run.report, names["_record"](watch, part), RECORDING_AT)
    except BaseException as error:
        run.end_by(error)


class Replay:
    """Tests a function against the recording on standard input."""

    def __init__(self, run: Run, code: CodeType, tests: CodeType, entry_point: str) -> None:
        self.run = run
        self.code = code
        self.tests = tests
        self.entry_point = entry_point
        self.recording = sys.stdin.buffer.read()

    def judge(self) -> None:
        """Returns only if the function passes."""
        run = self.run
        if run.call_to_name:
            run.end("fail", "", *self.describe_call(run.call_to_name))
        try:
            candidate, replay = self.load()
            replay(candidate, self.recording)
        except BaseException as error:
            run.end_by(error, self.describe_call(run.calls.count))

    def mark_each(self, first: int) -> None:
        """Tries each input from the `first` on, and writes a mark for it as `judge` reads."""
        cases = marshal.loads(self.recording)[first:]
        try:
            candidate, replay = self.load()
        except BaseException as error:
            self.run.end_by(error)

        for index, case in enumerate(cases):
            try:
                replay(candidate, marshal.dumps([case]))
                mark = b"+"
            except BaseException:
                mark = b"-"
            pwrite(self.run.report, mark, RECORDING_AT + index)

    def load(self) -> tuple[Any, Any]:
        """Returns the program's function and the tests' `_replay`."""
        names = new_module("program")
        # A module of their own keeps the tests from a program that defines `abs` or `set`.
        test_names = new_module("tests")
        exec(self.code, names)
        candidate = self.run.calls.watch(look_up(self.entry_point, names), self.run.before_call)
        exec(self.tests, test_names)
        return candidate, test_names["_replay"]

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
