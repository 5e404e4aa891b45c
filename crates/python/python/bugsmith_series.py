"""Runs a contest program on several inputs in one child. `series.rs` is its other half.

A fork costs ten times as much as most tests. The series goes on only while the program ends quickly, ends
well and leaves nothing behind. After any other end, the input is given to a fresh child.
"""

from __future__ import annotations

import builtins
import gc
import io
import os
import sys
from time import process_time_ns

from bugsmith_stateless import is_stateless

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from bugsmith_run import Run

# It takes the place of a verdict.
SERIES = "series"
# A later input gets no more, since it is run in vain if the program has failed an earlier one.
LATER_STEPS = 20_000
MAX_NANOSECONDS = 30_000_000

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


class Series:
    def __init__(self, run: Run, code: CodeType, later_inputs: list[bytes]) -> None:
        self.run = run
        self.code = code
        self.later_inputs = later_inputs
        # For each input so far: where its output ends, its steps and its CPU time.
        self.results: list[str] = []
        self.started = process_time_ns()
        self.recursion_limit = sys.getrecursionlimit()
        self.stdin = os.dup(0)
        self.shared = self.shared_names()

    def shared_names(self) -> list[dict[str, Any]]:
        return [dict(vars(sys)), dict(vars(builtins))]

    def go_on(self) -> bool:
        """Reports a run that has ended well, and lays out the next input. Returns whether there is one."""
        try:
            self.report()
            if not self.later_inputs or process_time_ns() > MAX_NANOSECONDS or not self.has_left_nothing():
                return False
            self.start_next()
        except Exception:
            return False  # The program has closed its output, for example.
        return True

    def report(self) -> None:
        now = process_time_ns()
        self.results.append(f"{os.fstat(1).st_size} {self.run.steps_of_call()} {now - self.started}")
        self.run.is_silent = False
        self.run.report(SERIES, *self.results)
        # Whatever happens from here on, this report stands.
        self.run.is_silent = True

    def start_next(self) -> None:
        self.run.allowed = min(self.run.allowed, LATER_STEPS)
        self.run.renew(())
        sys.setrecursionlimit(self.recursion_limit)
        vars(sys.modules["__main__"]).clear()

        # The program may have closed its input.
        os.dup2(self.stdin, 0)
        os.ftruncate(0, 0)
        os.pwrite(0, self.later_inputs.pop(0), 0)
        os.lseek(0, 0, os.SEEK_SET)
        stdin = io.TextIOWrapper(open(0, "rb", closefd=False), "utf-8", "surrogateescape", "\n")
        vars(sys).update(stdin=stdin, __stdin__=stdin)
        # That stream must not count as a finalizer of the program's.
        gc.freeze()
        self.shared = self.shared_names()
        self.started = process_time_ns()

    def has_left_nothing(self) -> bool:
        if len(self.results) == 1 and not is_stateless(self.code):
            return False
        # Values that are the same object are not compared.
        return self.shared == [vars(sys), vars(builtins)] and not os.listdir()
