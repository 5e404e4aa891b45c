"""Decides what the tests may do to an object that a sample has lent them.

A method of that object is the sample's code. If it were given the expected value, or asked for a
verdict, it could say yes to everything. So it is called only where the tests did the same to an object
of the reference. Anywhere else the object may only be read, and it is compared as the plain value
that it has first said it equals.
"""

from __future__ import annotations

import _operator as operator
import sys

from bugsmith_explain import TESTS
from bugsmith_precedent import harmless
from bugsmith_stand_ins import ARITHMETIC, COMPARISONS, StandIn, call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import FrameType
    from typing import Any

    from bugsmith_link import Link
    from bugsmith_precedent import Precedent
    from bugsmith_stand_ins import Loan

IS_COMPARISON = {f"__{name}__" for name in COMPARISONS}
# These tell the sample nothing. Each has one answer, until something happens that could change it.
READINGS = {"get", "plain", "shape", "ask"} | {
    f"__{name}__" for name in "len bool getitem hash str repr int float complex index fspath array".split()
}
# These tell it nothing either, and have another answer each time.
FETCHES = {"__iter__", "__reversed__", "__await__", "copy", "deepcopy", "default"}

# An iterator that has given so many items is asked for an eighth as many ahead, since each question is slow.
ITEMS_ONE_BY_ONE = 256
AHEAD_SHARE = 8


def binary_operators() -> dict[str, Callable[[Any, Any], Any]]:
    table = {f"__{name}__": getattr(operator, name) for name in COMPARISONS}
    for name in ARITHMETIC:
        function = getattr(operator, name, None) or getattr(operator, f"{name}_")
        table[f"__{name}__"] = table[f"__i{name}__"] = function
        table[f"__r{name}__"] = swapped(function)
    return table


def swapped(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda left, right: function(right, left)


BINARY = binary_operators()


class Caution:
    def __init__(self, link: Link, precedent: Precedent) -> None:
        self.link = link
        self.precedent = precedent
        self.readings: dict[object, Any] = {}

    def use(self, stand_in: StandIn, operation: str, names: tuple[str, ...], operands: Sequence[Any]) -> Any:
        loan = stand_in.__loan__
        if operation == "__next__":
            return self.next_item(loan)
        if operation in FETCHES:
            return self.link.ask(loan.number, operation)

        tells_value = not all(issubclass(type(operand), StandIn) for operand in operands)
        if operation in IS_COMPARISON and tells_value:
            plain = self.plain(loan)
            if plain:
                return BINARY[operation](*plain, *operands)
        is_safe = not (tells_value and operation in BINARY)
        if self.precedent.allows(deed_of(operation, names), if_unknown=is_safe):
            if operation in ("__eq__", "__ne__"):
                self.refuse_if_equal_to_all(loan)
            return self.call(loan.number, operation, names, operands)
        return self.use_without_precedent(stand_in, operation, names, operands)

    def choose_method(
        self, stand_in: StandIn, name: str, call_base: Callable[[], Any], call_own: Callable[[], Any], asks: bool
    ) -> Any:
        """Decides on a method that a sample's subclass has written anew."""
        deed = deed_of(name, ()) if name.startswith("__") else deed_of("get", (name,))
        if name in ("__str__", "__repr__") or self.precedent.is_learning or self.precedent.allows(deed):
            return call_own()
        if not asks or name.startswith("__"):
            return call_base()

        # It may give a figure, as an area, but no verdict, as whether a tree is balanced.
        answer = self.read(stand_in.__loan__, "ask", (name,), ())
        try:
            verdict = call_base()
        except Exception:
            return answer
        return verdict if type(verdict) is bool else answer

    def call(self, number: int, operation: str, names: tuple[str, ...], operands: Sequence[Any]) -> Any:
        """Runs the sample's code, and tells it all."""
        self.readings.clear()
        try:
            return self.link.ask(number, operation, names, operands)
        except StopIteration as stop:
            if self.precedent.allows(f"stop {place_in_tests()}"):
                raise
            raise harmless(stop) from None

    def use_without_precedent(
        self, stand_in: Any, operation: str, names: tuple[str, ...], operands: Sequence[Any]
    ) -> Any:
        loan = stand_in.__loan__
        if operation in ("__setitem__", "__delitem__", "set"):
            # That gives the sample an input, and asks it nothing.
            self.call(loan.number, operation, names, operands)
            return None
        plain = () if operation in ("shape", "__array__", "__str__", "__repr__") else self.plain(loan)
        if plain and operation == "get" and hasattr(plain[0], names[0]):
            return getattr(plain[0], names[0])
        if plain and operation in BINARY:
            return BINARY[operation](*plain, *operands)
        if plain and operation.startswith("__") and hasattr(plain[0], operation):
            return call(getattr(plain[0], operation), names, operands)

        if operation in BINARY:
            return NotImplemented
        if operation == "__contains__":
            return operands[0] in iter(stand_in)
        if operation == "__format__":
            return format(str(stand_in), operands[0])
        if operation in READINGS:
            value = self.read(loan, operation, names, operands)
            if not (operation == "get" and callable(value)):
                return value
        name = names[0] if operation == "get" else operation
        raise TypeError(
            f"the tests do not use {name} of the reference's result, so a {type(stand_in).__name__} won't do"
        )

    def plain(self, loan: Loan) -> tuple[Any, ...]:
        """The plain value that an object equals, in a tuple that is empty if there is none."""
        found = self.read(loan, "plain", (), ())
        is_plain = type(found) is tuple and len(found) == 1 and not issubclass(type(found[0]), StandIn)
        return found if is_plain else ()

    def read(self, loan: Loan, operation: str, names: tuple[str, ...], operands: Sequence[Any]) -> Any:
        key = (loan.number, operation, names, repr(operands))
        if key not in self.readings:
            self.readings[key] = self.call_quietly(loan.number, operation, names, operands)
        return self.readings[key]

    def call_quietly(self, number: int, operation: str, names: tuple[str, ...], operands: Sequence[Any]) -> Any:
        try:
            return self.link.ask(number, operation, names, operands)
        except StopIteration as stop:
            raise harmless(stop) from None

    def refuse_if_equal_to_all(self, loan: Loan) -> None:
        try:
            is_equal = self.link.ask(loan.number, "__eq__", (), ["\0 nothing is equal to this"])
        except Exception:
            return  # Many classes expect to be compared with their own kind alone.
        if type(is_equal) in (bool, int) and is_equal:
            if not self.precedent.allows("equals everything"):
                raise AssertionError("the result is equal to everything")

    def next_item(self, loan: Loan) -> Any:
        loan.items_taken += 1
        if loan.items_taken <= ITEMS_ONE_BY_ONE:
            return self.link.ask(loan.number, "__next__")
        if not loan.items_ahead and not loan.ending:
            items, loan.ending = self.link.ask(loan.number, "next items", (), [loan.items_taken // AHEAD_SHARE])
            loan.items_ahead = list(reversed(items))
        if loan.items_ahead:
            return loan.items_ahead.pop()
        ending, loan.ending = loan.ending, None
        raise ending or StopIteration


def deed_of(operation: str, names: tuple[str, ...]) -> str:
    return f"{operation} {names[0] if operation in ('get', 'set') else ''} {place_in_tests()}"


def place_in_tests() -> str:
    """The lines at which the tests' functions stand."""
    lines = []
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_filename == TESTS:
            lines.append(frame.f_lineno)
        frame = frame.f_back
    # A recursion has the same lines at any depth.
    return " ".join(map(str, sorted(set(lines))))
