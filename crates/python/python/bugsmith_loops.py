"""Tells a `while` loop that is stuck from one that is only long.

A loop ends when one of its conditions changes its outcome. So each condition that has had only one
outcome is watched. It shows *progress* when it meets values that it has not met before, unless they
are numbers that lie further apart than ever. In `while i < n`, `i += 1` is progress. `i -= 1` is
not, and neither is an `i` that stands still or goes round in a circle.

`bugsmith_conditions.py` makes a program call this module.
"""

from __future__ import annotations

import _operator as operator
import builtins
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from bugsmith_run import Run

# A loop is stuck once it has shown no progress for so many rounds, and for so many steps.
STUCK_ROUNDS = 16
STUCK_STEPS = 10_000
# A number that is squared in each round makes the steps too slow to wait for so many of them.
RUNAWAY_BITS = 1 << 16
# A longer collection is known by its length alone, since looking at all of it would be slow.
MAX_ITEMS = 64

# This stands for a value that does not show whether there is progress, and so counts as progress.
HIDDEN = object()

NUMBERS = (int, float, bool)
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Is": operator.is_,
    "IsNot": operator.is_not,
    "In": lambda item, items: item in items,
    "NotIn": lambda item, items: item not in items,
}

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


class Condition:
    """What one condition has met since a loop began."""

    def __init__(self, outcome: bool, wraps_around: bool) -> None:
        self.outcome = outcome
        self.wraps_around = wraps_around
        self.has_changed = False
        self.seen: set[int] = set()
        self.widest_gap: float = -1

    def shows_progress(self, left: Any, right: Any) -> bool:
        if left is HIDDEN:
            return True
        if type(left) not in NUMBERS or type(right) not in NUMBERS:
            return self.is_new(hash((summary(left), summary(right))))

        gap = abs(left - right)
        # NaN is the only number that differs from itself. It comes near to nothing.
        if gap != gap or not self.is_new(hash((left, right))):
            return False
        if gap > self.widest_gap and not self.wraps_around:
            self.widest_gap = gap
            return False
        return True

    def is_new(self, fingerprint: int) -> bool:
        if fingerprint in self.seen:
            return False
        self.seen.add(fingerprint)
        return True

    def has_run_away(self) -> bool:
        gap = self.widest_gap
        return not self.has_changed and type(gap) is int and gap.bit_length() > RUNAWAY_BITS


def summary(value: Any) -> object:
    if type(value) in (str, int):
        return value
    if hasattr(value, "__len__") and len(value) > MAX_ITEMS:
        return len(value)
    return repr(value)


class Loop:
    """One run of one `while` statement."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.conditions: dict[int, Condition] = {}
        self.idle_rounds = 0
        self.steps_at_progress = 0

    def is_stuck(self, steps: int) -> bool:
        if steps - self.steps_at_progress >= STUCK_STEPS:
            return True
        return any(condition.has_run_away() for condition in self.conditions.values())


class LoopWatch:
    """Ends a run as soon as one of its loops is stuck."""

    def __init__(self, run: Run) -> None:
        self.run = run
        # The latest run of each `while` statement, by its number.
        self.loops: dict[int, Loop] = {}

    def install(self) -> None:
        vars(builtins).update(
            __enter_loop__=self.enter_loop,
            __round__=self.start_round,
            __compare__=self.compare,
            __truth__=self.truth,
            __ask__=self.ask,
        )

    def enter_loop(self, number: int) -> Loop:
        self.loops[number] = Loop(number)
        return self.loops[number]

    def start_round(self, loop: Loop) -> None:
        # A recursive call has run the same statement, so this loop missed what happened since.
        if self.loops[loop.number] is not loop:
            self.loops[loop.number] = loop
            loop.idle_rounds = 0

        if loop.idle_rounds == 0:
            loop.steps_at_progress = self.run.steps_of_call()
        loop.idle_rounds += 1
        if loop.idle_rounds % STUCK_ROUNDS == 0 and loop.is_stuck(self.run.steps_of_call()):
            self.run.end("stuck")

    def compare(self, number: int, comparison: str, left: Any, right: Any) -> Any:
        outcome = COMPARISONS[comparison](left, right)
        if type(outcome) is bool:
            self.observe(number, outcome, left, right)
        else:
            # Arrays compare to arrays.
            self.observe(number, True, HIDDEN, None)
        return outcome

    def truth(self, number: int, value: Any) -> bool:
        variables = sys._getframe(1).f_locals.values()
        return self.observe_answer(number, value, variables)

    def ask(self, number: int, function: Any, *arguments: Any) -> bool:
        return self.observe_answer(number, function(*arguments), arguments)

    def observe_answer(self, number: int, answer: Any, causes: Iterable[Any]) -> bool:
        outcome = bool(answer)
        # A bare yes or no does not show how near the other answer is. So its causes are watched.
        if type(answer) is bool or answer is None:
            self.observe(number, outcome, state_of(causes), None)
        else:
            self.observe(number, outcome, answer, 0)
        return outcome

    def observe(self, number: int, outcome: bool, left: Any, right: Any) -> None:
        for loop in self.loops.values():
            condition = loop.conditions.get(number)
            if condition is None:
                condition = loop.conditions[number] = Condition(outcome, wraps_around=number < 0)

            if outcome != condition.outcome:
                condition.has_changed = True
            elif not condition.has_changed and condition.shows_progress(left, right):
                loop.idle_rounds = 0


def state_of(values: Iterable[Any]) -> object:
    """A number for all that is in the values, or HIDDEN if one of them is not plain data."""
    data = [value for value in values if type(value) is not Loop]
    try:
        # Later versions of the format also depend on what else refers to a value.
        return hash(marshal.dumps(data, 2))
    except ValueError:
        return HIDDEN
