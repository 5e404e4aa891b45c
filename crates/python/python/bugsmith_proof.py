"""Proves that a running loop is never left.

A few rounds are worked out from the variables' real values. They suggest a *period*, after which some
variables repeat and others have moved on. From that comes a state that stands for the start of every period:
`i` is 7 again, `n` is 5,000 or more, and `items` has grown. The loop is endless if a period that starts in
this state has no way out, raises no exception, and ends in this state again.
"""

from __future__ import annotations

import _ast as ast
import gc
import marshal

from bugsmith_source import nodes_in
from bugsmith_spans import HUGE, CannotTell, Span, add_whole, exactly, span_of
from bugsmith_statements import MAX_PASSES, Exits, Statements
from bugsmith_states import SEQUENCES, UNKNOWN, Growing, Merger, Replacement, kind_of, merge, outline_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from bugsmith_source import Place, Source
    from bugsmith_states import Budget, State

MAX_PERIOD = 64
# A remainder may repeat when no variable does. A proof that has ample work left tries these periods for that.
REMAINDER_PERIODS = (2, 12)
AMPLE_UNITS = 5000
# The first rounds may still use what was assigned before the loop.
FIRST_ROUNDS = 2
# So many of a sequence's last items show whether it repeats.
COMPARED_ITEMS = 8
# A state holds the index of a `for` loop's next item under this name. No variable has such a name.
NEXT = "#next"


class InnerLoopIsEndless(Exception):
    """No run comes to the end of the round."""


def real_state(loop: Any, frame: FrameType) -> State:
    """The present values of the names in a loop."""
    code = frame.f_code
    # At the top level, a comprehension's variables are not the module's.
    own = (*code.co_varnames, *code.co_cellvars, *code.co_freevars) if code.co_name != "<module>" else ()
    variables = frame.f_locals
    state = {}
    for node in nodes_in(loop):
        if type(node) is ast.Name and node.id in own:
            state[node.id] = variables.get(node.id, UNKNOWN)
        elif type(node) is ast.Name:
            state[node.id] = frame.f_globals.get(node.id, frame.f_builtins.get(node.id, UNKNOWN))
    return state


class Proof:
    """Any exception from its methods means that there is none."""

    def __init__(self, source: Source, loop: Any, frame: FrameType, budget: Budget) -> None:
        self.source = source
        self.loop = loop
        self.frame = frame
        self.budget = budget
        names = [node for node in nodes_in(loop) if type(node) is ast.Name]
        self.assigned = {node.id for node in names if type(node.ctx) is not ast.Load}
        # The name of the list that a `for` loop runs through.
        self.list_name = loop.iter.id if hasattr(loop, "iter") else ""
        self.worker = Statements(source, self.assigned, budget)
        # Whether the loop may fill the memory or the output, or make an integer too large for a float.
        self.grows = True

    def from_head(self) -> None:
        """The frame is about to start a round."""
        state = real_state(self.loop, self.frame)
        if self.list_name:
            state[NEXT] = self.next_index(state[self.list_name])
        self.prove(state)

    def from_call(self, path: list[Place]) -> None:
        """The frame waits for a call in the last statement of the `path`, which leads there from the loop's body.
        That statement has changed nothing yet, and so is worked out from its start."""
        block, index = path[-1]
        node = block[index]
        parts = [node.test] if type(node) in (ast.If, ast.While) else [node.value]
        call = parts[0]
        if type(node) is ast.Expr and type(getattr(call, "func", None)) is ast.Attribute:
            parts = [call.func.value, *call.args]
        later = node.body if type(node) in (ast.If, ast.While) else block[index + 1 :]
        is_alone = not later or later[0].lineno > parts[-1].end_lineno
        # In `if f(): g()`, the line does not show which call is under way.
        for outer in (self.loop, *(block[index] for block, index in path[:-1])):
            is_alone = is_alone and outer.test.end_lineno < node.lineno
        if not is_alone or self.frame.f_lineno > node.end_lineno or not self.source.only_reads(parts):
            raise CannotTell

        exits = Exits()
        state = self.worker.block(block[index:], real_state(self.loop, self.frame), exits)
        for block, index in reversed(path[:-1]):
            if type(block[index]) is not ast.If:
                raise CannotTell
            state = self.worker.block(block[index + 1 :], state, exits)
        state = merge([state, *exits.continues], self.budget)
        if exits.breaks or state is None:
            raise CannotTell
        self.prove(state)

    def next_index(self, items: Any) -> int:
        """How far a `for` loop is in its list. Only its iterator knows."""
        (iterator,) = [owner for owner in gc.get_referrers(items) if type(owner).__name__ == "list_iterator"]
        if type(items) is not list or self.list_name in self.assigned:
            raise CannotTell
        return len(items) - int(iterator.__length_hint__())

    def prove(self, state: State) -> None:
        try:
            first = latest = self.after(FIRST_ROUNDS, state)
            marks = self.marks_of(first)
            tried: list[set[str]] = []
            for period in range(1, MAX_PERIOD + 1):
                latest = self.after(1, latest)
                repeated = {name for name, mark in self.marks_of(latest).items() if marks.get(name) == mark}
                may_be_remainder = period in REMAINDER_PERIODS and self.budget.left > AMPLE_UNITS
                if may_be_remainder or not any(repeated <= earlier for earlier in tried):
                    tried.append(repeated)
                    if self.holds_for(period, self.guess(first, latest)):
                        return
        except InnerLoopIsEndless:
            return
        raise CannotTell

    def after(self, rounds: int, start: State) -> State:
        worker = self.worker
        state = dict(start)
        for _ in range(rounds):
            if self.list_name:
                item = worker.item(state[self.list_name], state[NEXT])
                state[NEXT] = worker.binary("Add", state[NEXT], 1)
                worker.assign(self.loop.target, item, state)
            elif worker.test(self.loop.test, state) is not True:
                raise CannotTell
            exits = Exits()
            end = worker.round_of(self.loop, state, exits)
            if exits.breaks:
                raise CannotTell
            if end is None:
                raise InnerLoopIsEndless
            state = end
        return state

    def marks_of(self, state: State) -> dict[str, bytes]:
        """What shows whether a variable has come back to an earlier value."""
        marks = {}
        for name, value in state.items():
            if type(value) is Growing:
                value = value.tail[-COMPARED_ITEMS:]
            elif type(value) in SEQUENCES and len(value) > MAX_PERIOD:
                value = tuple(value[-COMPARED_ITEMS:])
            try:
                marks[name] = marshal.dumps(value, 2)
            except ValueError:
                continue
            self.budget.spend(1 + len(marks[name]) // 200)
        return marks

    def guess(self, first: State, latest: State) -> State:
        """The `latest` state, in which integers and lengths go on as they have since the `first`."""
        state = dict(latest)
        for name, before in first.items():
            value = state.get(name)
            if type(value) is int and type(before) is int and 0 < abs(value - before) < HUGE:
                state[name] = with_slope(span_of(value), value - before)
            elif kind_of(value) in SEQUENCES and kind_of(before) is kind_of(value):
                now, then = outline_of(value, self.budget), outline_of(before, self.budget)
                if now.length.low > then.length.low and not now.length.slope:
                    length = with_slope(now.length, now.length.low - then.length.low)
                    growing = Growing(now.kind, length, now.head, now.tail).with_items(now.any_item)
                    replacement = Replacement(value, growing, self.budget)
                    state = {name: replacement.within(value) for name, value in state.items()}
        return state

    def holds_for(self, period: int, state: State) -> bool:
        """Widens the `state` until a period leads back into it."""
        worker = self.worker
        try:
            for _ in range(MAX_PASSES):
                merger = Merger(self.budget, widens=True, is_period_later=True)
                state = merger.states(state, self.after(period, state))
                if not merger.has_changed:
                    may_grow = worker.has_changed_object or any(type(value) is Growing for value in state.values())
                    self.grows = may_grow or worker.prints or worker.safe_bits < HUGE
                    return True
        except InnerLoopIsEndless:
            raise
        except Exception:
            # The attempt may have ended inside a call or a `for` loop.
            worker.functions.clear()
            worker.sources.clear()
            worker.reading_calls = 0
            self.budget.spend(0)
        return False


def with_slope(span: Span, slope: int) -> Span:
    return add_whole(span, Span(0, 0, int, exactly(0), slope))
