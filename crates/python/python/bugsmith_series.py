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

# No use of these changes what a later run sees, except through the names of `sys` and `builtins`.
STATELESS_MODULES = frozenset(
    "array bisect cmath collections copy fractions functools heapq itertools math numpy operator queue re scipy "
    "statistics string sys typing".split()
)
STATEFUL_NAMES = frozenset(
    "__import__ __builtins__ setattr delattr modules settrace setprofile seterr set_printoptions reconfigure "
    "set_int_max_str_digits".split()
)

# The instructions that set or delete an attribute. Their numbers differ between versions.
ATTRIBUTE_CHANGES = frozenset(compile("a.b = c; del a.b", "", "exec").co_code[::2]).difference(
    compile("a.b; c", "", "exec").co_code[::2]
)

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
        self.known_modules = 0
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
        # A later input may be the first to import a module.
        if len(sys.modules) != self.known_modules and not is_stateless(self.code):
            return False
        self.known_modules = len(sys.modules)
        # Values that are the same object are not compared.
        return self.shared == [vars(sys), vars(builtins)] and not os.listdir()


def is_stateless(code: CodeType) -> bool:
    # The list grows while it is walked.
    codes = [code]
    for each in codes:
        codes += [constant for constant in each.co_consts if type(constant) is type(code)]
        # Each instruction has two bytes. An attribute may be one of a module or of a library's class.
        if not ATTRIBUTE_CHANGES.isdisjoint(each.co_code[::2]) and each.co_varnames[:1] != ("self",):
            return False
        for name in each.co_names:
            module = name.partition(".")[0]
            if name in STATEFUL_NAMES or (module in sys.modules and module not in STATELESS_MODULES):
                return False
    return True
