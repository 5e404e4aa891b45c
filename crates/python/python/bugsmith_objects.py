"""How the objects of a problem's own classes travel, and exceptions. Each side uses its own class of a name."""

from __future__ import annotations

import builtins
import sys

from bugsmith_kind import PROGRAM, Kind, flat, pairs, standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from bugsmith_kind import Classes, Parts

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))

# With an exception of these, a sample could skip a test or end it.
FRAMEWORKS = ("unittest", "_pytest", "pytest")


# What the standard exceptions keep outside their `__dict__`.
EXCEPTION_FIELDS = "errno strerror filename filename2 encoding object start end reason code value msg lineno __cause__"


def common_name(value: object, classes: Classes) -> str | None:
    """The name of the problem's class of which this is an object, if it is."""
    for base in type(value).__mro__:
        if classes.get(base.__name__) is base:
            return str(base.__name__)
    return None


def object_kind(name: str, fields: Sequence[str] = ()) -> Kind:
    """The objects of one of the problem's classes, which are their attributes. A sample may have written that
    class anew, so its side knows the `fields` that the reference's constructor sets."""

    def take_apart(value: Any) -> Parts:
        found = attributes(value)
        for field in fields:
            if isinstance(getattr(type(value), field, None), property) and hasattr(value, field):
                found[field] = getattr(value, field)
        return [name, *flat(found)]

    def fill(value: Any, parts: Parts) -> None:
        given = dict(pairs(parts[1:]))
        if fields and not attributes(value):
            given = {**construct(value, given), **given}
        fill_attributes(value, flat(given))

    return Kind("object", take_apart, lambda parts, classes: object.__new__(classes[parts[0]]), fill)


def attributes(value: Any) -> dict[str, Any]:
    found = dict(getattr(value, "__dict__", ()))
    for base in type(value).__mro__:
        if "__slots__" in vars(base):
            for name, member in vars(base).items():
                if type(member).__name__ == "member_descriptor" and hasattr(value, name):
                    found[name] = getattr(value, name)
    return found


def fill_attributes(value: Any, parts: Parts) -> None:
    getattr(value, "__dict__", {}).clear()
    for name, part in pairs(parts):
        member = getattr(type(value), name, None)
        if type(member).__name__ == "member_descriptor" or name == "__cause__":
            object.__setattr__(value, name, part)
        # An attribute would hide the method of its name.
        elif hasattr(value, "__dict__") and not name.startswith("__") and not callable(member):
            vars(value)[name] = part


def construct(value: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Returns what the class's constructor sets, if that may be more than the `given` attributes."""
    code = getattr(type(value).__init__, "__code__", None)
    if not code or set(code.co_names) <= set(given):
        return {}
    try:
        value.__init__(**{name: given[name] for name in code.co_varnames[1 : code.co_argcount] if name in given})
    except Exception:
        return {}  # Its parameters have other names than its attributes.
    return attributes(value)


def make_named_tuple(parts: Parts, classes: Classes) -> Any:
    name, fields, *items = parts
    if isinstance(classes.get(name), type) and issubclass(classes[name], tuple):
        return tuple.__new__(classes[name], items)
    key = f"{name}({fields})"
    if key not in classes:
        classes[key] = standard("collections.namedtuple")(name, fields, rename=True)
    return classes[key](*items)


def member_of(classes: Classes, name: str, member: str | None, value: object) -> Any:
    if not issubclass(classes[name], standard("enum.Enum")):
        raise TypeError(f"{name} has no members")
    return classes[name][member] if member in classes[name].__members__ else classes[name](value)


def take_exception(error: BaseException) -> Parts:
    lineage = " ".join(f"{base.__module__}:{base.__name__}" for base in type(error).__mro__[:-1])
    if any(base.__module__ == PROGRAM and "__str__" in vars(base) for base in type(error).__mro__):
        # The other side has no such class, and so imitates its text.
        lineage = f":{type(error).__name__} {lineage}"
    try:
        text = str(error)
    except Exception:
        text = ""
    fields = attributes(error)
    for name in EXCEPTION_FIELDS.split():
        if getattr(error, name, None) is not None:
            fields[name] = getattr(error, name)
    return [lineage, text, len(error.args), *error.args, *flat(fields)]


def make_exception(parts: Parts, classes: Classes) -> BaseException:
    """Its class is the nearest that this side has. One that is missing is imitated."""
    lineage = [entry.partition(":")[::2] for entry in parts[0].split()]
    text = str(parts[1])
    for place, (module, name) in enumerate([*lineage, ("builtins", "Exception")]):
        known = classes if module == PROGRAM else getattr(sys.modules.get(module), "__dict__", {})
        base: Any = known.get(name)
        if not isinstance(base, type) or not issubclass(base, BaseException) or name.endswith("ExceptionGroup"):
            continue
        if any(map(is_of_framework, base.__mro__)):
            continue
        if place > 0:
            base = type(lineage[0][1], (base,), {"__module__": lineage[0][0], "__str__": lambda _: text})
        break
    built_in = next(kind for kind in base.__mro__ if kind.__module__ == "builtins" and issubclass(kind, BaseException))
    error: BaseException = built_in.__new__(base)
    return error


def is_of_framework(kind: type) -> bool:
    return kind.__module__.startswith(FRAMEWORKS)


def fill_exception(error: BaseException, parts: Parts) -> None:
    end = 3 + parts[2]
    error.args = tuple(parts[3:end])
    fill_attributes(error, parts[end:])


NAMED_TUPLE = Kind("named tuple", lambda it: [type(it).__name__, " ".join(it._fields), *it], make_named_tuple)


MEMBER = Kind(
    "member", lambda it: [type(it).__name__, it.name, it.value], lambda parts, classes: member_of(classes, *parts)
)
EXCEPTION = Kind("builtins.BaseException", take_exception, make_exception, fill_exception)
