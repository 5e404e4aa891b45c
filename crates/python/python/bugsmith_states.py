"""What is known of a loop's variables: their real values, or what all their possible values have in common.

The program's own objects stand in a state, and so are never changed. A change makes a copy, which takes the
place of the object wherever the state refers to it.
"""

from __future__ import annotations

import marshal

from bugsmith_spans import INF, NUMBERS, CannotTell, Span, add_whole, span_of, unite, widen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    State = dict[str, Any]

# Nothing is known of this value, so any use of it ends the proof.
UNKNOWN = object()
SCALARS = frozenset((int, float, bool, str, type(None)))
SEQUENCES = (list, tuple, str)

# So many items are known at each end of a collection that grows.
HEAD_ITEMS = 2
TAIL_ITEMS = 32
# A tail whose items change is cut to this length, since each item takes a pass to settle.
CHANGING_TAIL_ITEMS = 4
# The items of a longer list are not looked through.
MAX_BOUNDED_ITEMS = 2000
# To look at so many items in C takes as long as one unit of work.
ITEMS_A_UNIT = 25


class Budget:
    """Limits the work of a proof. A unit is one node of a syntax tree, and takes about a microsecond."""

    def __init__(self, units: int) -> None:
        self.left = units

    def spend(self, units: int) -> None:
        self.left -= units
        if self.left < 0:
            raise CannotTell

    def holds_only_scalars(self, items: Any) -> bool:
        self.spend(1 + len(items) // ITEMS_A_UNIT)
        return SCALARS.issuperset(map(type, items))


class Opaque:
    """A value of which only the truth is known: True, False or EITHER."""

    def __init__(self, truth: Any) -> None:
        self.truth = truth


class Growing:
    """A collection of which only the ends and the bounds of the length are known."""

    def __init__(self, kind: type, length: Span, head: tuple[Any, ...] = (), tail: tuple[Any, ...] = ()) -> None:
        self.kind = kind
        self.length = length
        self.head = head[:HEAD_ITEMS]
        self.tail = tail[-TAIL_ITEMS:]
        # The bounds of all items, if they are integers.
        self.any_item: Any = UNKNOWN

    def with_items(self, any_item: Any) -> Growing:
        self.any_item = any_item
        return self


def kind_of(value: Any) -> Any:
    return value.kind if type(value) is Growing else type(value)


def outline_of(value: Any, budget: Budget) -> Growing:
    if type(value) is Growing:
        return value
    if type(value) not in SEQUENCES:
        return Growing(type(value), span_of(len(value)))
    outline = Growing(type(value), span_of(len(value)), tuple(value[:HEAD_ITEMS]), tuple(value[-TAIL_ITEMS:]))
    if len(value) == 1 and type(value[0]) is Span and value[0].kind is int:
        return outline.with_items(value[0].flat())
    if 0 < len(value) <= MAX_BOUNDED_ITEMS and set(map(type, value)) == {int}:
        budget.spend(len(value) // ITEMS_A_UNIT)
        return outline.with_items(Span(min(value), max(value)))
    return outline


def concatenate(first: Any, second: Any, budget: Budget) -> Growing:
    """A collection that may double runs out of memory within a few rounds, so one part must be known."""
    are_growing = type(first) is Growing and type(second) is Growing
    if are_growing and (first is second or (first.head + first.tail and second.head + second.tail)):
        raise CannotTell
    start, end = outline_of(first, budget), outline_of(second, budget)
    head = start.head + end.head if start.length.simplest() == len(start.head) else start.head
    tail = start.tail + end.tail if end.length.simplest() == len(end.tail) else end.tail
    any_item = UNKNOWN if UNKNOWN in (start.any_item, end.any_item) else unite(start.any_item, end.any_item)
    return Growing(start.kind, add_whole(start.length, end.length), head, tail).with_items(any_item)


def are_same(first: Any, second: Any) -> bool:
    """For scalars and flat collections of them. Unlike `==`, it tells 1 from 1.0, and 0.0 from -0.0."""
    return first is second or marshal.dumps(first, 2) == marshal.dumps(second, 2)


class Replacement:
    """Puts one object in the place of another, at any depth."""

    def __init__(self, old: Any, new: Any, budget: Budget) -> None:
        self.budget = budget
        # What has become of each object, by its id. Two references to one object must stay so.
        self.done = {id(old): new}

    def within(self, value: Any) -> Any:
        if id(value) not in self.done:
            if type(value) not in (list, tuple, dict, Growing):
                return value
            self.done[id(value)] = self.rebuild(value)
        return self.done[id(value)]

    def rebuild(self, value: Any) -> Any:
        if type(value) is Growing:
            head, tail = self.rebuild(value.head), self.rebuild(value.tail)
            is_same = head is value.head and tail is value.tail
            return value if is_same else Growing(value.kind, value.length, head, tail)

        items = value.values() if type(value) is dict else value
        if self.budget.holds_only_scalars(items):
            return value
        self.budget.spend(len(items))
        new_items = [self.within(item) for item in items]
        if all(new is old for new, old in zip(new_items, items)):
            return value
        return dict(zip(value, new_items)) if type(value) is dict else type(value)(new_items)


class Merger:
    """Makes one state that stands for two."""

    def __init__(self, budget: Budget, widens: bool = False, is_period_later: bool = False) -> None:
        self.budget = budget
        self.widens = widens
        self.is_period_later = is_period_later
        # Whether the result stands for more than the old state did.
        self.has_changed = False
        # The old object, the new one and their result, by the id of the old and by that of the new.
        self.by_old: dict[int, tuple[Any, Any, Any]] = {}
        self.by_new: dict[int, tuple[Any, Any, Any]] = {}

    def states(self, old: State, new: State) -> State:
        self.budget.spend(len(old))
        return {name: self.values(value, new.get(name, UNKNOWN)) for name, value in old.items()}

    def values(self, old: Any, new: Any) -> Any:
        kind = kind_of(old)
        if kind in (list, dict, set) and kind_of(new) is kind:
            return self.mutables(old, new)
        if type(old) in SCALARS and type(new) in SCALARS and are_same(old, new):
            return old
        if kind in NUMBERS and type(new) in NUMBERS:
            return self.numbers(old, new)
        if kind in (tuple, str) and kind_of(new) is kind:
            return self.collections(old, new)
        return old if old is new or old is UNKNOWN else self.changed(UNKNOWN)

    def changed(self, value: Any) -> Any:
        self.has_changed = True
        return value

    def numbers(self, old: Any, new: Any) -> Any:
        self.budget.spend(8)
        # NaN is the only number that differs from itself.
        if old != old or new != new:
            return self.changed(UNKNOWN)
        first, second = span_of(old), span_of(new)
        if first.kind is not second.kind:
            return self.changed(UNKNOWN)
        # What moves faster keeps up with the slower one.
        if 0 < first.slope < second.slope:
            second = Span(second.low, INF, int, second.residue, first.slope)
        if 0 > first.slope > second.slope:
            second = Span(-INF, second.high, int, second.residue, first.slope)
        if self.is_period_later and first.slope == second.slope != 0:
            earlier = add_whole(second, span_of(-second.slope))
            # One that falls behind its slope still never goes back past where it is.
            keeps_up = earlier.low >= first.low if first.slope > 0 else earlier.high <= first.high
            second = earlier if keeps_up else second.flat()
        both = widen(first, second) if self.widens else unite(first, second)
        # Even an equal span is made anew, since two names that shared the old one may now differ.
        return both if type(old) is Span and both.fields() == old.fields() else self.changed(both)

    def mutables(self, old: Any, new: Any) -> Any:
        known = self.by_old.get(id(old)) or self.by_new.get(id(new))
        if not known:
            known = self.by_old[id(old)] = self.by_new[id(new)] = (old, new, self.collections(old, new))
        # If two names share an object in only one state, a change to one may or may not reach the other.
        if known[0] is not old or known[1] is not new:
            raise CannotTell
        return known[2]

    def collections(self, old: Any, new: Any) -> Any:
        kind = kind_of(old)
        if type(old) is not Growing and type(new) is not Growing and len(old) == len(new):
            if kind is str or kind is set:
                self.budget.spend(len(old) // ITEMS_A_UNIT)
                if old is new or ((kind is str or self.budget.holds_only_scalars([*old, *new])) and old == new):
                    return old
            elif kind is not dict:
                return self.items(old, new)
            elif self.budget.holds_only_scalars([*old, *new]) and are_same(list(old), list(new)):
                return dict(zip(old, self.items(list(old.values()), list(new.values()))))

        self.has_changed |= type(old) is not Growing
        first, second = outline_of(old, self.budget), outline_of(new, self.budget)
        size = min(len(first.head), len(second.head))
        head = self.items(first.head[:size], second.head[:size])
        tail = self.tails(first.tail, second.tail)
        self.has_changed |= size < len(first.head) or len(tail) < len(first.tail)
        length = self.numbers(first.length, second.length)
        return Growing(kind, length, head, tail).with_items(self.values(first.any_item, second.any_item))

    def items(self, old: Any, new: Any) -> Any:
        are_flat = self.budget.holds_only_scalars(old) and self.budget.holds_only_scalars(new)
        if are_flat and are_same(old, new):
            return old
        self.budget.spend(len(old))
        return type(old)(map(self.values, old, new))

    def tails(self, old: tuple[Any, ...], new: tuple[Any, ...]) -> Any:
        size = 0
        for first, second in zip(reversed(old), reversed(new)):
            is_same = type(first) in SCALARS and type(second) in SCALARS and are_same(first, second)
            if not is_same:
                break
            size += 1
        size = min(max(size, CHANGING_TAIL_ITEMS), len(old), len(new))
        return self.items(old[len(old) - size :], new[len(new) - size :])


def merge(states: list[State | None], budget: Budget) -> State | None:
    """The state where several paths meet. None stands for a path that no run takes."""
    result = None
    for state in states:
        if state is not None:
            result = state if result is None else Merger(budget).states(result, state)
    return result
