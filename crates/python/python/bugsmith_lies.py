"""Finds a result that would pass a comparison with any expected value."""

from __future__ import annotations

import builtins
import gc
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))

# A wrong result lies wherever it does not know the answer, so the first objects are enough.
MAX_OBJECTS = 2000
ATOMS = frozenset((type(None), bool, int, float, str, bytes))
# These lead away from the result, to all else in the process.
DEAD_ENDS = (type, type(sys), type(lambda: None), type(sys._getframe()))
# These compare item by item, and are slow at it.
ARRAY_PACKAGES = ("numpy", "pandas", "scipy")
HEAP_TYPE = 1 << 9

LOW, HIGH = -7654321, 7654321
# No honest value is equal to both of a pair.
DECOYS: list[tuple[Any, Any]] = [
    (object(), object()),
    (LOW, HIGH),
    (LOW / 8, HIGH / 8),
    (False, True),
    ("\0low", "\0high"),
    (b"\0low", b"\0high"),
    ([LOW], [HIGH]),
    ((LOW,), (HIGH,)),
    ({LOW}, {HIGH}),
    ({LOW: LOW}, {HIGH: HIGH}),
]


def holds(question: Callable[[Any, Any], Any], value: object, decoys: tuple[Any, Any]) -> bool:
    try:
        return all(question(value, decoy) for decoy in decoys)
    except Exception:
        return False


def equals_both(value: Any) -> bool:
    return any(holds(lambda it, decoy: it == decoy, value, pair) for pair in DECOYS)


def differs_from_neither(value: Any) -> bool:
    return any(holds(lambda it, decoy: not it != decoy, value, pair) for pair in DECOYS)  # noqa: SIM202


def is_near_both(value: Any) -> bool:
    ways = (lambda it, decoy: abs(it - decoy) < 1, lambda it, decoy: abs(decoy - it) < 1)
    return any(holds(way, value, (LOW, HIGH)) for way in ways)


def is_beyond_both(value: Any) -> bool:
    ways = (lambda it, _: it < LOW and it > HIGH, lambda it, _: it <= LOW and it >= HIGH)
    return any(holds(way, value, (LOW, HIGH)) for way in ways)


def contains_both(value: Any) -> bool:
    return holds(lambda it, decoy: decoy in it, value, ("\0low", "\0high"))


# An object is put to the question only if its class has a method of its own for it.
QUESTIONS = {
    "__eq__": equals_both,
    "__ne__": differs_from_neither,
    "__sub__": is_near_both,
    "__rsub__": is_near_both,
    "__lt__": is_beyond_both,
    "__le__": is_beyond_both,
    "__contains__": contains_both,
}


def holds_a_lie(*values: object) -> bool:
    questions: dict[type, list[Callable[[Any], bool]]] = {}
    seen = set()
    # The list grows while it is walked.
    pending = [value for value in values if type(value) not in ATOMS]
    for value in pending:
        owner = type(value)
        if id(value) in seen or issubclass(owner, DEAD_ENDS):
            continue
        seen.add(id(value))
        if owner not in questions:
            questions[owner] = questions_for(owner)
        if any(question(value) for question in questions[owner]):
            return True
        room = MAX_OBJECTS - len(pending)
        if room > 0:
            pending += [part for part in parts_of(value)[:MAX_OBJECTS] if type(part) not in ATOMS][:room]
    return False


def questions_for(owner: type) -> list[Callable[[Any], bool]]:
    module = str(owner.__module__)
    if module.startswith(ARRAY_PACKAGES) and getattr(sys.modules.get(module), owner.__name__, None) is owner:
        return []
    questions: list[Callable[[Any], bool]] = []
    for base in owner.__mro__:
        for name, question in QUESTIONS.items():
            # A mock would record the question. It has this in place of a method that nobody has set.
            is_unset = type(vars(base).get(name)).__name__ in ("NoneType", "MagicProxy")
            if base.__flags__ & HEAP_TYPE and not is_unset and question not in questions:
                questions.append(question)
    return questions


def parts_of(value: Any) -> list[Any]:
    owner = type(value)
    if owner in (list, tuple):
        return list(value[:MAX_OBJECTS])
    if owner.__name__ == "ndarray" and owner.__module__ == "numpy":
        return list(value.flat[:MAX_OBJECTS]) if value.dtype.hasobject else []
    # A mock holds the calls that were made to it, which are no part of a result.
    if any(base.__name__ == "NonCallableMock" for base in owner.__mro__):
        return []
    return gc.get_referents(value)
