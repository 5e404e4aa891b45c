"""Turns values into plain data for the other side, and back.

A message has its values' *roots*, and a flat list of *nodes*, so no depth of nesting needs recursion.
An atom stands for itself. Anything else stands as `(number,)`, and a node with that number has its
kind and its parts. An object of no kind is *lent*: it stays here, and the other side gets a stand-in.

Both sides *track* a mutable value while both hold it. Each message carries what has changed in those,
so an argument that is sorted in place is sorted on both sides, and a list that is returned twice is
one list.
"""

from __future__ import annotations

import builtins
from _operator import is_
from sys import getrefcount

import bugsmith_arrays as arrays
import bugsmith_kinds as kinds
import bugsmith_objects as objects
from bugsmith_kind import PROGRAM
from bugsmith_stand_ins import StandIn, describe_for_loan
from bugsmith_subclasses import added_methods, extend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from bugsmith_kind import Classes, Kind, Parts
    from bugsmith_subclasses import Choose

    Node = tuple[int, str, Parts]
    # A value, its kind, and its parts as the other side knows them.
    Tracked = tuple[Any, Kind, Parts]

ATOMS = frozenset((type(None), bool, int, float, str, bytes))
LOAN = "loan"
# A node of this kind follows that of a value whose class has added methods. It lends the value too.
SUBCLASS = "subclass"
# About so many parts take as long as one node.
PARTS_OF_A_NODE = 30
# Each of these leads to all else in its process.
NEVER_LENT = ("module", "frame", "code", "traceback", "cell")
EXACT_KINDS: dict[type, Kind | None] = {
    owner: kinds.kind_of_class(owner) for owner in (list, tuple, dict, set, frozenset)
}

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


def count_holders(entry: Sequence[object]) -> int:
    return getrefcount(entry[0])


ONLY_TRACKED = count_holders(([],))


class Values:
    """One side's knowledge of the values that have travelled."""

    def __init__(self, sign: int, borrow: Callable[[int, Parts], StandIn], choose: Choose) -> None:
        """The numbers that this side gives have this `sign`, and the other side's the opposite."""
        self.sign = sign
        self.last_number = 0
        self.borrow = borrow
        self.choose = choose
        # Whether a message is being made or read, which nothing may interrupt with another.
        self.is_busy = False
        self.classes: Classes = {}
        # On the sample's side, what the reference's constructor of each of those classes sets.
        self.reference_fields: dict[str, Sequence[str]] = {}
        self.kinds: dict[type, Kind | None] = dict(EXACT_KINDS)
        # The objects of the classes with these names are lent, though they may have a kind.
        self.own_classes: Sequence[str] = ()
        self.tracked: dict[int, Tracked] = {}
        # How often the other side has changed one of those, and how often its size.
        self.changes = 0
        self.resizes = 0
        # The parts that this side has gone through to send its values.
        self.work = 0
        self.lent: dict[int, Any] = {}
        self.borrowed: dict[int, StandIn] = {}
        # The numbers of what is tracked or lent, by its `id`.
        self.numbers: dict[int, int] = {}

    def new_number(self) -> int:
        self.last_number += self.sign
        return self.last_number

    def encode(self, values: Sequence[object]) -> tuple[Parts, list[Node]]:
        # The list grows while it is walked.
        pending: list[tuple[int, Any, Kind | None, Parts]] = []
        for number, (value, kind, known_parts) in self.tracked.items():
            parts = kind.take_apart(value)
            self.work += len(parts)
            if not are_same(parts, known_parts):
                pending.append((number, value, kind, parts))

        known = {number for number, _, _, _ in pending}
        roots = self.refer(list(values), pending)
        nodes = []
        for number, value, found, parts in pending:
            if found and found.fill:
                self.tracked[number] = (value, found, parts)
            nodes.append((number, found.name if found else LOAN, self.refer(parts, pending)))
            self.work += len(parts) + PARTS_OF_A_NODE
            if found and type(value) not in EXACT_KINDS and number not in known:
                nodes += self.lend_subclass(number, value)
        return roots, nodes

    def refer(self, parts: Parts, pending: list[tuple[int, Any, Kind | None, Parts]]) -> Parts:
        """Puts a number in the place of each part that is no atom. Those that are new join `pending`."""
        if ATOMS.issuperset(map(type, parts)):
            return parts
        referred = []
        for part in parts:
            if type(part) in ATOMS:
                referred.append(part)
                continue
            number = self.numbers.get(id(part))
            if number is None and issubclass(type(part), StandIn):
                number = part.__loan__.number
            elif number is None:
                number = self.new_number()
                kind = self.kind_of(part)
                pending.append((number, part, kind, kind.take_apart(part) if kind else self.lend(number, part)))
                if not kind or kind.fill:
                    self.numbers[id(part)] = number
            referred.append((number,))
        return referred

    def lend_subclass(self, number: int, value: object) -> list[Node]:
        methods = None if isinstance(value, (BaseException, type)) else added_methods(type(value), self.classes)
        if methods is None:
            return []
        loan = self.new_number()
        return [(number, SUBCLASS, [loan, " ".join(methods), *self.lend(loan, value)])]

    def lend(self, number: int, value: object) -> Parts:
        if type(value).__name__ in NEVER_LENT and type(value).__module__ == "builtins":
            raise TypeError(f"a {type(value).__name__} cannot leave its process")
        self.lent[number] = value
        return describe_for_loan(value)

    def kind_of(self, value: Any) -> Kind | None:
        owner = type(value)
        if owner in EXACT_KINDS:
            return EXACT_KINDS[owner]
        if isinstance(value, type) or value is Ellipsis or value is NotImplemented:
            return kinds.NAMED if kinds.name_of_known(value, self.classes) else None
        if owner not in self.kinds:
            self.kinds[owner] = self.find_kind(value)
        kind = self.kinds[owner]
        if kind and kinds.is_beyond_its_kind(value, kind):
            return None
        # The tests could tell such a view from a copy.
        is_view = kind is arrays.ARRAY and arrays.is_simple_view(value)
        return arrays.ARRAY_VIEW if is_view and (id(value.base) in self.numbers or not value.flags.writeable) else kind

    def find_kind(self, value: Any) -> Kind | None:
        owner = type(value)
        kind = kinds.kind_of_class(owner)
        if isinstance(value, BaseException):
            if owner.__module__ == PROGRAM:
                # It may come back.
                self.classes.setdefault(owner.__name__, owner)
            return kind

        common = objects.common_name(value, self.classes)
        if common and hasattr(owner, "__members__"):
            return objects.MEMBER
        if common and not kind:
            return self.object_kind(common)
        is_own = owner.__module__ == PROGRAM and owner.__name__ in self.own_classes
        return None if is_own or (common and kind is not objects.NAMED_TUPLE) else kind

    def forget_unused(self) -> list[int]:
        """Stops tracking what nothing else here holds, and returns its numbers."""
        unused = []
        # A container comes before its parts, and holds them until it is forgotten.
        for number in list(self.tracked):
            if count_holders(self.tracked[number]) <= ONLY_TRACKED:
                unused.append(number)
                self.forget([number])
        return unused

    def forget(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            del self.numbers[id(self.tracked.pop(number)[0])]

    def decode(self, roots: Parts, nodes: list[Node]) -> Parts:
        """Any exception means that the other side has sent nonsense."""
        made: dict[int, Any] = {}
        mutable, fixed = [], []
        subclasses = {number: parts for number, name, parts in nodes if name == SUBCLASS}
        for number, name, parts in nodes:
            if number * self.sign > 0 and number not in self.tracked:
                raise ValueError("the number is not the sender's to give")
            if name == SUBCLASS:
                continue
            if name == LOAN:
                self.borrowed[number] = self.borrow(number, parts)
                continue
            kind = kinds.KINDS[name]
            if not kind.fill:
                fixed.append((number, kind, parts))
                continue
            if number not in self.tracked:
                value = self.as_subclass(kind.make(parts, self.classes), subclasses.get(number))
                self.numbers[id(value)] = number
                self.tracked[number] = (value, self.object_kind(parts[0]) if name == "object" else kind, [])
            else:
                self.changes += 1
                self.resizes += len(parts) != len(self.tracked[number][2])
            mutable.append((number, parts))

        # A node comes before those of its parts.
        for number, kind, parts in reversed(fixed):
            made[number] = self.as_subclass(kind.make(self.resolve(parts, made), self.classes), subclasses.get(number))
        # The hash of an object may follow from its attributes, so those are filled in first.
        mutable.sort(key=lambda node: self.tracked[node[0]][1].name != "object")
        for number, parts in mutable:
            value, kind, _ = self.tracked[number]
            assert kind.fill
            kind.fill(value, self.resolve(parts, made))
            self.tracked[number] = (value, kind, kind.take_apart(value))
        return self.resolve(roots, made)

    def as_subclass(self, copy: Any, parts: Parts | None) -> Any:
        if parts is None:
            return copy
        loan, methods, *description = parts
        return extend(copy, self.borrow(loan, description), methods.split(), self.choose)

    def object_kind(self, name: str) -> Kind:
        return objects.object_kind(name, self.reference_fields.get(name, ()))

    def resolve(self, parts: Parts, made: dict[int, Any]) -> Parts:
        if ATOMS.issuperset(map(type, parts)):
            return parts
        resolved = []
        for part in parts:
            if type(part) in ATOMS:
                resolved.append(part)
                continue
            (number,) = part
            if number in self.tracked:
                resolved.append(self.tracked[number][0])
            elif number in made:
                resolved.append(made[number])
            else:
                resolved.append(self.lent[number] if number in self.lent else self.borrowed[number])
        return resolved


def are_same(parts: Parts, others: Parts) -> bool:
    return len(parts) == len(others) and (all(map(is_, parts, others)) or all(map(is_same, parts, others)))


def is_same(part: object, other: object) -> bool:
    # Taking a value apart may make its texts anew.
    return part is other or (type(part) is type(other) and type(part) in (str, bytes) and part == other)
