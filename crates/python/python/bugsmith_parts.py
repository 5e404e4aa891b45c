"""Runs tests that are inputs, one part at a time. `function_tests.rs` says what their code defines."""

from __future__ import annotations

import builtins
import marshal
import os

from bugsmith_digest import Digester
from bugsmith_explain import show
from bugsmith_run import new_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from bugsmith_run import Run

    # The marshalled arguments, what `_packed` makes of the expected value, its digest if it is plain, and
    # whether it is large.
    Case = tuple[bytes, object, int | None, bool]
    # It calls the function with one input. It returns the result in a tuple, which is empty if the result
    # is known to be the expected one.
    Answer = Callable[[int], tuple[object, ...]]
    # It runs a sample's program.
    LoadAnswers = Callable[[list[Case]], Answer]

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


def record(run: Run, tests: CodeType, part: int) -> list[str]:
    """Has the tests compute the expected values of one part of their inputs. Returns the account."""

    def watch(reference: Any) -> Any:
        return run.calls.watch(reference, run.before_call)

    names = new_module("tests")
    try:
        exec(tests, names)
        # The tests of an inspector record something else.
        has_inputs = "_packed" in names
        run.record(record_cases(names, watch, part) if has_inputs else names["_record"](watch, part))
    except BaseException as error:
        return run.account_of(error)
    return ["pass"]


def record_cases(names: dict[str, Any], watch: Any, part: int) -> bytes:
    digester = Digester()
    cases: list[Case] = []
    for arguments, expected in names["_cases"](part, watch):
        digest = digester.digest if digester.take(expected) else None
        cases.append((marshal.dumps(arguments), names["_packed"](expected), digest, digester.was_large()))
    are_plain = all(digest is not None for _, _, digest, _ in cases)
    return (b"+" if are_plain else b"-") + marshal.dumps(cases) if cases else b""


class Replay:
    """Tests a function against the recording on standard input. Each way returns the account."""

    def __init__(self, run: Run, tests: CodeType, entry_point: str) -> None:
        self.run = run
        self.tests = tests
        self.entry_point = entry_point
        self.cases: list[Case] = marshal.loads(os.pread(0, os.fstat(0).st_size, 1))
        self.names: dict[str, Any] = {"__name__": "tests"}
        self.has_run_reference = False

    def judge(self, load: LoadAnswers) -> list[str]:
        """Stops at the first input that fails."""
        run = self.run
        if run.call_to_name:
            return ["fail", "", *self.describe_call(run.call_to_name)]
        try:
            answer = load(self.cases)
            for index in range(len(self.cases)):
                found = answer(index)
                if found:
                    self.compare(index, *found)
        except BaseException as error:
            return run.account_of(error, self.describe_call(run.calls.count))
        return ["pass"]

    def mark_each(self, load: LoadAnswers, first: int) -> list[str]:
        """Tries each input from the `first` on, and writes a mark for it as `judge` reads."""
        try:
            answer = load(self.cases)
        except BaseException as error:
            return self.run.account_of(error)

        for index in range(first, len(self.cases)):
            try:
                found = answer(index)
                if found:
                    self.compare(index, *found)
                mark = b"+"
            except BaseException:
                mark = b"-"
            self.run.record(mark, index - first)
        return ["pass"]

    def compare(self, index: int, actual: object) -> None:
        """Has the tests' own code decide. It gets the arguments as they were before the call."""
        if "_replay" not in self.names:
            exec(self.tests, self.names)
        arguments, packed, _, _ = self.cases[index]
        self.has_run_reference |= type(packed) is not bytes
        self.run.calls.returned = (actual,)
        self.names["_replay"](lambda *_: actual, marshal.dumps([(marshal.loads(arguments), packed)]))

    def describe_call(self, call: int) -> list[str]:
        """Returns the call as text, its input, and the expected and actual values."""
        if call == 0:
            return []
        # What cannot be found out stays empty.
        test = arguments = expected = actual = ""
        try:
            values, packed, _, _ = self.cases[call - 1]
            arguments = ", ".join(map(show, marshal.loads(values)))
            test = f"{self.entry_point}({arguments})"
            if type(packed) is bytes:
                expected = show(marshal.loads(packed))
            if self.run.calls.returned:
                actual = show(self.run.calls.returned[0])
        except Exception:
            pass  # The verdict stands without its explanation.
        return [test, arguments, expected, actual]
