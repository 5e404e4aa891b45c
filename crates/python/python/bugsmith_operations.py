"""Python's operators and built-ins on the values of a state.

On real values the real operation is done, but only on the built-in types, so no code of the program's runs.
An exception ends the proof, since it might end the loop too.
"""

from __future__ import annotations

import _operator as operator
import math
import sys

from bugsmith_spans import (
    EITHER,
    HUGE,
    INF,
    NUMBERS,
    Arithmetic,
    CannotTell,
    Span,
    add_whole,
    compare,
    magnitude,
    negate,
    span_of,
    whole,
)
from bugsmith_states import ITEMS_A_UNIT, SCALARS, SEQUENCES, Budget, Growing, Opaque, concatenate, kind_of, outline_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OPERATORS: dict[str, Any] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "LShift": operator.lshift,
    "RShift": operator.rshift,
    "BitAnd": operator.and_,
    "BitOr": operator.or_,
    "BitXor": operator.xor,
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
}
# These run through an iterator at once, and so may be given its items.
CONSUMERS = (all, any, list, max, min, set, sorted, sum, tuple)
PURE_BUILTINS = (*CONSUMERS, abs, bin, bool, chr, divmod, float, int, len, ord, range, round, str)
PURE_MATH = frozenset("ceil cos exp fabs floor gcd isinf isnan isqrt log log10 log2 pow sin sqrt tan trunc".split())
PURE_METHODS = frozenset(
    "bit_length copy count endswith find get index is_integer isalnum isalpha isdigit islower isspace isupper join "
    "lower lstrip replace rfind rstrip split startswith strip swapcase upper".split()
)
SEARCHES = ("fullmatch", "match", "search")
COLLECTIONS = (*SEQUENCES, dict, set)
# A larger integer is known by its bounds alone, since arithmetic on it is slow.
MAX_BITS = 2048
# With a larger exponent, memory may run out.
MAX_HUGE_BITS = 1 << 20
# A longer sequence is known by its ends alone once it grows, since each change would copy it.
MAX_GROWING_ITEMS = 1000


def is_among(value: Any, choices: tuple[Any, ...]) -> bool:
    # `in` could call an `__eq__` of the program's.
    return any(value is choice for choice in choices)


def is_math(function: Any) -> bool:
    is_built_in = type(function) is type(len)
    return is_built_in and function.__self__ is math and function.__name__ in PURE_MATH


def lighten(value: Any) -> Any:
    return span_of(value) if type(value) is int and value.bit_length() > MAX_BITS else value


def related(result: Span, name: str, left: Any, right: Any) -> Span:
    """Notes how the new `result` of an operator stands to its left operand."""
    if type(right) is int and left.kind is int and left is not EITHER:
        if name in ("Add", "Sub"):
            result.anchor, result.offset = left.anchor, left.offset + (right if name == "Add" else -right)
        elif name in ("Div", "FloorDiv") and right > 1:
            result.envelope = left.envelope
    return result


def negation(truth: Any) -> Any:
    return truth if truth is EITHER else not truth


class Operations(Arithmetic):
    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self.budget = budget
        self.prints = False

    def is_real(self, value: Any) -> bool:
        """Whether it is wholly known and of the built-in types. A copy of a set may be in another order."""
        if type(value) is str or type(value) is range:
            self.budget.spend(len(value) // (ITEMS_A_UNIT * 10 if type(value) is str else ITEMS_A_UNIT))
            return True
        if type(value) is dict:
            return self.is_real([*value, *value.values()])
        if type(value) is list or type(value) is tuple:
            return self.budget.holds_only_scalars(value) or all(map(self.is_real, value))
        return type(value) in SCALARS

    def truth(self, value: Any) -> Any:
        """True, False or EITHER."""
        if type(value) is Opaque:
            return value.truth
        if type(value) is Span:
            return compare("NotEq", value, span_of(0))
        if type(value) is Growing:
            return compare("NotEq", value.length, span_of(0))
        if type(value) not in SCALARS and type(value) not in COLLECTIONS:
            raise CannotTell
        return bool(value)

    def binary(self, name: str, left: Any, right: Any) -> Any:
        if type(left) in NUMBERS and type(right) in NUMBERS:
            if type(left) is Span or type(right) is Span:
                self.budget.spend(6)
                return related(self.apply(name, span_of(left), span_of(right)), name, left, right).simplest()
            if name in ("Pow", "LShift") and abs(right) > MAX_BITS:
                is_huge = type(left) is type(right) is int and left > (name == "Pow") and 0 < right < MAX_HUGE_BITS
                if not is_huge:
                    raise CannotTell
                return Span(HUGE, INF)
            return lighten(OPERATORS[name](left, right))

        if name == "Add" and kind_of(left) in SEQUENCES and kind_of(right) is kind_of(left):
            if type(left) is Growing or type(right) is Growing or len(left) + len(right) > MAX_GROWING_ITEMS:
                self.budget.spend(8)
                return concatenate(left, right, self.budget)
            return left + right
        if name == "Mult" and type(right) in SEQUENCES:
            left, right = right, left
        if name == "Mult" and type(left) in SEQUENCES and type(right) is int:
            self.budget.spend(len(left) * max(right, 0) // ITEMS_A_UNIT)
            return left * right
        raise CannotTell

    def compare(self, name: str, left: Any, right: Any) -> Any:
        if name in ("IsNot", "NotIn"):
            return negation(self.compare(name.replace("Not", ""), left, right))
        if name == "In":
            return self.contains(right, left)
        if name == "Is":
            known = (*SCALARS, *COLLECTIONS, Span)
            if (left is None and kind_of(right) in known) or (right is None and kind_of(left) in known):
                return left is right
            if type(left) is bool and type(right) is bool:
                return left is right
            raise CannotTell

        if type(left) in NUMBERS and type(right) in NUMBERS:
            if type(left) is not Span and type(right) is not Span:
                return OPERATORS[name](left, right)
            self.budget.spend(6)
            return compare(name, span_of(left), span_of(right))
        if name in ("Eq", "NotEq"):
            for first, second in ((left, right), (right, left)):
                if kind_of(first) in COLLECTIONS and (type(second) in NUMBERS or second is None):
                    return name == "NotEq"
                if type(first) is Growing and type(second) is first.kind:
                    may_match = compare("Eq", first.length, outline_of(second, self.budget).length)
                    return EITHER if may_match else name == "NotEq"
        if not self.is_real((left, right)):
            raise CannotTell
        return OPERATORS[name](left, right)

    def contains(self, items: Any, item: Any) -> Any:
        if type(items) is set and type(item) in SCALARS and self.budget.holds_only_scalars(items):
            return item in items
        if self.is_real((items, item)):
            return item in items
        if type(item) is Span and type(items) in (list, tuple, set, dict) and self.budget.holds_only_scalars(items):
            return any(self.compare("Eq", item, other) for other in items if type(other) is not str) and EITHER
        if type(items) is Growing and items.kind is not str and type(item) in (*SCALARS, Span):
            return EITHER
        raise CannotTell

    def item(self, items: Any, place: Any) -> Any:
        if type(place) is slice and type(items) in SEQUENCES:
            part = items[within(place.start, len(items)) : within(place.stop, len(items)) : place.step]
            self.budget.spend(len(part) // ITEMS_A_UNIT)
            return part
        if type(items) in (*SEQUENCES, range) and type(place) in (int, bool):
            return lighten(items[place])
        if type(items) is dict and self.is_real(place):
            return lighten(items[place])
        if type(items) is not Growing:
            raise CannotTell

        if type(place) is int and 0 <= place < len(items.head):
            return lighten(items.head[place])
        from_end = place
        if whole(place).flat().low >= 0:
            from_end = add_whole(whole(place), negate(items.length)).simplest()
        if type(from_end) is int and -len(items.tail) <= from_end < 0:
            return lighten(items.tail[from_end])

        furthest = whole(place).envelope
        is_inside = compare("Lt", furthest, items.length) is True
        if not is_inside or compare("GtE", furthest, negate(items.length)) is not True or not items.tail:
            raise CannotTell
        # Two reads may give two items.
        return Span(items.any_item.low, items.any_item.high)

    def text_of(self, value: Any) -> Any:
        if self.is_real(value):
            return str(value)
        if type(value) is list or type(value) is tuple:
            for item in value:
                self.text_of(item)
        elif type(value) is not Span and kind_of(value) is not str:
            raise CannotTell
        return value if type(value) is Growing else Growing(str, Span(1, INF))

    def call_method(self, owner: Any, name: str, arguments: list[Any]) -> Any:
        if name in SEARCHES and owner is sys.modules.get("re") and self.is_real(arguments):
            return Opaque(True) if getattr(owner, name)(*arguments) else None
        if name not in PURE_METHODS or not self.is_real((owner, *arguments)):
            raise CannotTell
        return getattr(owner, name)(*arguments)

    def call(self, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if function is print and sys.stdout is sys.__stdout__ and self.is_real(keywords) and "file" not in keywords:
            self.text_of(arguments)
            self.prints = True
            return None
        if function is pow and len(arguments) == 2 and not keywords:
            return self.binary("Pow", *arguments)
        if not is_among(function, PURE_BUILTINS) and not is_math(function):
            raise CannotTell
        if function is len and len(arguments) == 1 and kind_of(arguments[0]) in COLLECTIONS:
            return arguments[0].length.simplest() if type(arguments[0]) is Growing else len(arguments[0])
        if self.is_real(arguments) and self.is_real(keywords):
            return lighten(function(*arguments, **keywords))
        if keywords:
            raise CannotTell

        self.budget.spend(6)
        if is_among(function, CONSUMERS):
            return self.consume(function, arguments)
        if function.__name__ == "pow" and len(arguments) == 2 and type(arguments[1]) in (int, float):
            return self.power(span_of(arguments[0]).flat(), span_of(float(arguments[1])))
        (value,) = arguments
        if function is str:
            return self.text_of(value)
        if function is bool:
            return self.truth(value)
        return self.call_on_number(function.__name__, span_of(value)).simplest()

    def call_on_number(self, name: str, span: Span) -> Span:
        if name == "abs":
            return magnitude(span)
        if name == "float":
            return self.to_float(span)
        if name == "sqrt" and span.flat().low >= 0:
            span = self.to_float(span)
            return Span(math.sqrt(span.low), math.sqrt(span.high), float)
        if name in ("int", "trunc", "round", "floor", "ceil"):
            result = self.round_off(round if name == "round" else getattr(math, name, math.trunc), span)
            if span.envelope.kind is int:
                result.envelope = span.envelope
            return result
        raise CannotTell

    def consume(self, function: Any, arguments: list[Any]) -> Any:
        items = arguments if len(arguments) > 1 and is_among(function, (min, max)) else arguments[0]
        if type(items) not in (list, tuple) or (items is not arguments and len(arguments) > 1):
            raise CannotTell
        self.budget.spend(len(items))
        if function is list or function is tuple:
            return function(items)
        if function is all or function is any:
            truths = [self.truth(item) for item in items]
            # One such answer decides.
            if is_among(function is any, tuple(truths)):
                return function is any
            return EITHER if is_among(EITHER, tuple(truths)) else function is all

        spans = [span_of(item).flat() for item in items]
        if function is sum:
            return self.sum(spans)
        if not is_among(function, (min, max)) or any(span.kind is not spans[0].kind for span in spans):
            raise CannotTell
        lows, highs = [span.low for span in spans], [span.high for span in spans]
        return Span(function(lows), function(highs), spans[0].kind).simplest()

    def sum(self, spans: list[Span]) -> Any:
        total = span_of(0)
        for span in spans:
            total = self.apply("Add", total, span)
        if total.kind is int:
            return total.simplest()
        # From 3.12 on, `sum` makes up for its rounding, and so may differ a little from these additions.
        low = total.low - 1e-9 * sum(abs(span.low) for span in spans)
        return Span(low, total.high + 1e-9 * sum(abs(span.high) for span in spans), float)


def within(bound: Any, length: int) -> Any:
    """One end of a slice. All places past an end of the sequence mean the same."""
    if type(bound) is Span and whole(bound).flat().low >= length:
        return length
    if type(bound) is Span and whole(bound).flat().high < -length:
        return -length - 1
    if bound is not None and type(bound) is not int:
        raise CannotTell
    return bound
