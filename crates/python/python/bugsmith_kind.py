"""A way for a value to travel between a sample and its tests as data.

A value is taken apart into a flat list of *parts*. The other side makes one of its own class from
them, so no method of the sender's comes along. The parts are untrusted there, and go only to the
constructors that
`bugsmith_kinds.py` lists.
"""

from __future__ import annotations

import builtins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Parts = list[Any]
    # The classes that the problem defines and each side has, by their names.
    Classes = dict[str, Any]

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))

# The module of a program, of its reference and of its tests.
PROGRAM = "program"


class Kind:
    """A kind that has `fill` is mutable. Its `make` gives an empty value, and looks only at leading atoms."""

    def __init__(
        self,
        name: str,
        take_apart: Callable[[Any], Parts],
        make: Callable[[Parts, Classes], Any],
        fill: Callable[[Any, Parts], None] | None = None,
    ) -> None:
        self.name = name
        self.take_apart = take_apart
        self.make = make
        self.fill = fill


def standard(name: str) -> Any:
    module, _, attribute = name.partition(".")
    return getattr(__import__(module), attribute)


def flat(mapping: Any) -> Parts:
    items = list(mapping.items())
    return [key for key, _ in items] + [value for _, value in items]


def pairs(parts: Parts) -> Any:
    half = len(parts) // 2
    return zip(parts[:half], parts[half:])
