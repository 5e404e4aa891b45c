"""Arithmetic on numbers of which only the bounds are known.

Rounding never turns an order round, so the bounds of a result follow from those of its operands for floats
too. Whatever might raise an exception, or give NaN, raises `CannotTell`.
"""

from __future__ import annotations

import _operator as operator
import sys
from math import gcd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Operator = Callable[[Any, Any], Any]

# For a float this is a value. For an integer it means that there is no bound.
INF = float("inf")
MAX_FLOAT = sys.float_info.max
FLOAT_BITS = 1023
# A larger bound of an integer is loosened, so that the product of two still fits a float.
HUGE = 1 << 400
# All numbers up to 32 divide this one. Remainders are known only for its divisors.
MODULUS = 144_403_552_893_600
MAX_EXPONENT = 64


class CannotTell(Exception):
    """The proof ends here, and the program runs on."""


class Residue:
    """An integer leaves the remainder `rest` when it is divided by the `modulus`."""

    def __init__(self, modulus: int, rest: int) -> None:
        self.modulus = gcd(modulus, MODULUS)
        self.rest = rest % self.modulus

    def plus(self, other: Residue) -> Residue:
        return Residue(gcd(self.modulus, other.modulus), self.rest + other.rest)

    def times(self, other: Residue) -> Residue:
        modulus = gcd(self.modulus * other.modulus, gcd(self.modulus * other.rest, other.modulus * self.rest))
        return Residue(modulus, self.rest * other.rest)

    def unite(self, other: Residue) -> Residue:
        return Residue(gcd(gcd(self.modulus, other.modulus), self.rest - other.rest), self.rest)


ANY = Residue(1, 0)


def exactly(number: int) -> Residue:
    return Residue(MODULUS, number)


class Span:
    """A number from `low` to `high`, plus `slope` for each period that the loop has run."""

    def __init__(self, low: Any, high: Any, kind: type = int, residue: Residue = ANY, slope: int = 0) -> None:
        if not low <= high:
            raise CannotTell
        if kind is int:
            low = -INF if low < -HUGE else min(low, HUGE)
            high = INF if high > HUGE else max(high, -HUGE)
        self.low = low
        self.high = high
        self.kind = kind
        self.residue = residue.plus(Residue(slope, 0)) if slope else residue
        self.slope = slope
        # A value that was just worked out may be known to be another plus `offset`, or to lie between zero and
        # another. Bounds alone would lose that.
        self.anchor = self
        self.offset = 0
        self.envelope = self

    def flat(self) -> Span:
        """Its bounds in any period."""
        if not self.slope:
            return self
        return Span(self.low if self.slope > 0 else -INF, INF if self.slope > 0 else self.high, int, self.residue)

    def simplest(self) -> Any:
        return self.low if self.kind is int and self.low == self.high and not self.slope else self

    def holds(self, number: float) -> bool:
        return bool(self.low <= number <= self.high)

    def fields(self) -> tuple[object, ...]:
        return self.low, self.high, self.kind, self.residue.modulus, self.residue.rest, self.slope


# The answer of a condition that may go both ways.
EITHER = Span(0, 1)
NUMBERS = (int, float, bool, Span)


def span_of(value: Any) -> Span:
    if type(value) is Span:
        return value
    if type(value) is float:
        return Span(value, value, float)
    if type(value) not in NUMBERS:
        raise CannotTell
    return Span(int(value), int(value), int, exactly(int(value)))


def whole(value: Any) -> Span:
    span = span_of(value)
    if span.kind is not int:
        raise CannotTell
    return span


def add_whole(left: Span, right: Span) -> Span:
    residue = left.residue.plus(right.residue)
    return Span(left.low + right.low, left.high + right.high, int, residue, left.slope + right.slope)


def negate(span: Span) -> Span:
    return Span(-span.high, -span.low, span.kind, span.residue.times(exactly(-1)), -span.slope)


def magnitude(span: Span) -> Span:
    span = span.flat()
    return Span(max(span.low, -span.high, span.kind(0)), max(-span.low, span.high), span.kind)


def compare(name: str, left: Span, right: Span) -> Any:
    """True, False or EITHER. The `name` is that of the operator in a syntax tree."""
    if left.kind is int and left.anchor is right.anchor and left is not EITHER:
        left, right = span_of(left.offset), span_of(right.offset)
    if left.kind is int and right.kind is int:
        left, right = add_whole(left, negate(right)), Span(0, 0)
    left, right = left.flat(), right.flat()
    if name in ("Gt", "GtE"):
        left, right = right, left
    if name in ("Lt", "Gt"):
        return left.high < right.low or (left.low < right.high and EITHER)
    if name in ("LtE", "GtE"):
        return left.high <= right.low or (left.low <= right.high and EITHER)
    if left.high < right.low or right.high < left.low:
        return name == "NotEq"
    return name == "Eq" if left.low == left.high == right.low == right.high else EITHER


def at_corners(function: Operator, left: Span, right: Span, kind: type, residue: Residue = ANY) -> Span:
    results = [function(first, second) for first in (left.low, left.high) for second in (right.low, right.high)]
    if any(result != result for result in results):
        raise CannotTell
    return Span(min(results), max(results), kind, residue)


def multiply_bounds(left: Any, right: Any) -> Any:
    return left * right if left and right else 0


def divide_bounds(left: Any, right: Any) -> Any:
    return 0.0 if abs(right) == INF else left / right


def floor_divide_bounds(left: Any, right: Any) -> Any:
    if abs(right) == INF:
        return -1 if left * (1 if right > 0 else -1) < 0 else 0
    return left / right if abs(left) == INF else left // right


def is_counter(span: Span) -> bool:
    return 0 < span.slope <= MAX_EXPONENT and span.low >= 0 and span.high < INF


def is_unbounded(span: Span) -> bool:
    return bool(span.low == -INF or span.high == INF)


class Arithmetic:
    def __init__(self) -> None:
        # What was worked out holds until an integer has this many bits. It then overflows a float.
        self.safe_bits = INF

    def to_float(self, span: Span, exponent: float = 1) -> Span:
        """As a float that can be raised to this `exponent`."""
        span = span.flat()
        if span.kind is float:
            return span
        bits = FLOAT_BITS // max(exponent, 1)
        bound = 2.0**bits
        if span.low < -bound or span.high > bound:
            self.safe_bits = min(self.safe_bits, bits)
        return Span(float(max(span.low, -bound)), float(min(span.high, bound)), float)

    def round_off(self, function: Callable[[float], int], span: Span) -> Span:
        if span.kind is int:
            return span
        if is_unbounded(span):
            raise CannotTell
        return Span(function(span.low), function(span.high))

    def apply(self, name: str, left: Span, right: Span) -> Span:
        """The `name` is that of the operator in a syntax tree."""
        if name in ("Pow", "LShift") and is_counter(right) and left.kind is int:
            # The result gains only a few bits in each period.
            least = left.flat().low
            if least < 0:
                return Span(-INF, INF)
            return Span(least << min(right.low, MAX_EXPONENT) if name == "LShift" else min(least, 1), INF)
        if name == "Pow":
            return self.power(left.flat(), right.flat())
        if name == "Div" and left is right and not left.flat().holds(0) and left.kind is int:
            return Span(1.0, 1.0, float)
        if left.kind is float or right.kind is float:
            return apply_to_floats(name, self.to_float(left), self.to_float(right))
        if name in ("Add", "Sub"):
            return add_whole(left, right if name == "Add" else negate(right))

        if name == "Mult" and (left.slope or right.slope):
            moving, other = (left, right) if left.slope else (right, left)
            if type(other.simplest()) is int and 0 < other.low < HUGE:
                residue = moving.residue.times(other.residue)
                return Span(moving.low * other.low, moving.high * other.low, int, residue, moving.slope * other.low)

        left, right = left.flat(), right.flat()
        if name in ("LShift", "RShift") and right.low == right.high and 0 <= right.low <= MAX_EXPONENT:
            name, right = "Mult" if name == "LShift" else "FloorDiv", span_of(1 << right.low)
        if name == "Mult":
            return at_corners(multiply_bounds, left, right, int, left.residue.times(right.residue))
        if name == "BitAnd" and right.low >= 0:
            return Span(0, right.high)
        if name == "BitOr" and left.low >= 0 and right.low >= 0:
            return Span(max(left.low, right.low), INF)
        if name in ("BitAnd", "BitOr", "BitXor"):
            return Span(0 if left.low >= 0 and right.low >= 0 else -INF, INF)
        if right.holds(0):
            raise CannotTell
        if name == "Div":
            self.to_float(left)
            quotient = at_corners(divide_bounds, left, right, float)
            return Span(max(quotient.low, -MAX_FLOAT), min(quotient.high, MAX_FLOAT), float)
        if name == "FloorDiv":
            return at_corners(floor_divide_bounds, left, right, int)
        if name == "Mod":
            return remainder(left, right)
        raise CannotTell

    def power(self, base: Span, exponent: Span) -> Span:
        number = exponent.low
        if number != exponent.high or not 0 <= number <= MAX_EXPONENT:
            raise CannotTell
        if base.kind is int and exponent.kind is int:
            result = span_of(1)
            for _ in range(number):
                result = self.apply("Mult", result, base)
            return result
        if base.low < 0:
            raise CannotTell
        base = self.to_float(base, number)
        if number > 1 and is_unbounded(base):
            raise CannotTell
        return Span(base.low**number, base.high**number, float)


def apply_to_floats(name: str, left: Span, right: Span) -> Span:
    if name in ("Add", "Sub"):
        return at_corners(operator.add if name == "Add" else operator.sub, left, right, float)
    if name == "Mult" and not (is_unbounded(left) and right.holds(0)) and not (is_unbounded(right) and left.holds(0)):
        return at_corners(operator.mul, left, right, float)
    if name == "Div" and not right.holds(0):
        return at_corners(operator.truediv, left, right, float)
    if name == "Mod" and right.low > 0 and not is_unbounded(left):
        return left if left.low >= 0 and left.high < right.low else Span(0.0, right.high, float)
    raise CannotTell


def remainder(left: Span, right: Span) -> Span:
    if right.high < 0:
        return negate(remainder(negate(left), negate(right)))
    if right.low == right.high and left.residue.modulus % right.low == 0:
        return span_of(left.residue.rest % right.low)
    if left.low >= 0 and left.high < right.low:
        return left
    if right.low > -left.low and left.high < 0:
        return add_whole(left, right)
    if right.low != right.high:
        return Span(0, right.high - 1)
    residue = left.residue.plus(Residue(right.low, 0))
    return Span(residue.rest, right.high - 1, int, residue)


def unite(first: Span, second: Span) -> Span:
    """The narrowest span that holds both."""
    if first.slope != second.slope:
        first, second = first.flat(), second.flat()
    residue = first.residue.unite(second.residue)
    return Span(min(first.low, second.low), max(first.high, second.high), first.kind, residue, first.slope)


def widen(old: Span, new: Span) -> Span:
    """Like `unite`, but a bound that moves goes so far that it can move only a few more times."""
    lags = new.low < old.low if old.slope > 0 else new.high > old.high
    if old.slope != new.slope or lags:
        old, new = old.flat(), new.flat()
    both = unite(old, new)
    # A number that shrinks often keeps its sign.
    stops = () if both.slope else (old.kind(1), old.kind(0))
    low, high = both.low, both.high
    if low < old.low:
        low = max([-INF, *(stop for stop in stops if stop <= low)])
    if high > old.high:
        high = min([INF, *(-stop for stop in stops if -stop >= high)])
    return Span(low, high, both.kind, both.residue, both.slope)
