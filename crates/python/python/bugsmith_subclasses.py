"""Gives the copy of a value the methods that its own class has added, such as a `Trie` that is a `dict`.

The copy is of a new subclass of its kind, so it is data wherever data is needed. What its class has
added goes to a stand-in of the value, and so is no freer than any other stand-in.
"""

from __future__ import annotations

import builtins

from bugsmith_stand_ins import SPECIAL_METHODS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from bugsmith_kind import Classes
    from bugsmith_stand_ins import StandIn

    # It decides between the base class's method and the value's own. It takes the stand-in, the method's name,
    # a call of each, and whether this is a question without arguments to an object of the problem's classes.
    Choose = Callable[[StandIn, str, Callable[[], Any], Callable[[], Any], bool], Any]

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))


def added_methods(owner: type, classes: Classes) -> list[str] | None:
    """The methods of a program's own subclass, or None if this class is no such thing."""
    own = [base for base in owner.__mro__ if base.__module__ == "program" and base not in classes.values()]
    # A named tuple has its own kind, and the member of an enumeration stands for its value.
    own = [base for base in own if "_fields" not in vars(base)]
    if not own or hasattr(owner, "__members__"):
        return None
    names = [name for base in own for name, member in vars(base).items() if callable(member)]
    return [name for name in names if not name.startswith("__") or name in SPECIAL_METHODS]


def extend(copy: Any, stand_in: StandIn, methods: list[str], choose: Choose) -> Any:
    """An object with the content of the `copy`, which is empty yet if it is mutable."""
    base = type(copy)

    def get_missing(_: object, name: str) -> Any:
        return getattr(stand_in, name)

    members: dict[str, Any] = {"__getattr__": get_missing, "__hash__": base.__hash__}
    for name in methods:
        if name != "__hash__" and (not name.startswith("__") or name in SPECIAL_METHODS):
            members[name] = make_method(base, name, stand_in, choose)
    owner = type(type(stand_in).__name__, (base,), members)
    for fixed in (int, float, str, bytes, tuple, frozenset):
        if isinstance(copy, fixed):
            return fixed.__new__(owner, copy)  # type: ignore[arg-type]
    maker: Any = object if base.__module__ == "program" else base
    return maker.__new__(owner)


def make_method(base: type, name: str, stand_in: StandIn, choose: Choose) -> Callable[..., Any]:
    def method(copy: object, /, *arguments: object, **keywords: object) -> Any:
        def call_own() -> Any:
            return getattr(stand_in, name)(*arguments, **keywords)

        def call_base() -> Any:
            return getattr(base, name)(copy, *arguments, **keywords)

        if not hasattr(base, name):
            return call_own()
        return choose(stand_in, name, call_base, call_own, base.__module__ == "program" and not arguments)

    return method
