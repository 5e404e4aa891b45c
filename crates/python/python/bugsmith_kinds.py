"""The kinds of value that travel as data, and which of them a class has."""

from __future__ import annotations

import builtins
import gc

from bugsmith_arrays import ARRAY, ARRAY_VIEW, NUMPY_KINDS, SCALAR
from bugsmith_kind import PROGRAM, Kind, flat, pairs, standard
from bugsmith_objects import EXCEPTION, MEMBER, NAMED_TUPLE, fill_attributes, object_kind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from bugsmith_kind import Classes, Parts

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))

# The tests may be made to call these, so none of them runs code or reaches other objects.
SAFE_NAMES = "bool int float complex str bytes bytearray list tuple set frozenset dict range Ellipsis NotImplemented"
SAFE = {name: vars(builtins)[name] for name in SAFE_NAMES.split()}
SAFE["NoneType"] = type(None)


def by_fields(name: str, fields: str) -> Kind:
    """A class whose constructor takes these attributes."""
    names = fields.split()
    return Kind(name, lambda value: [getattr(value, field) for field in names], lambda parts, _: standard(name)(*parts))


def by_text(name: str) -> Kind:
    return Kind(name, lambda value: [standard(name).__str__(value)], lambda parts, _: standard(name)(*parts))


def of_subclass(name: str, to_base: Callable[[Any], object]) -> Kind:
    """A subclass of a number or a text, which arrives as the base class."""
    return Kind(f"builtins.{name}", lambda value: [to_base(value)], lambda parts, _: exactly(name, *parts))


def exactly(name: str, atom: object) -> object:
    if type(atom) is not SAFE[name]:
        raise TypeError(f"this is no {name}")
    return atom


def clock_kind(name: str, fields: str) -> Kind:
    names = [*fields.split(), "hour", "minute", "second", "microsecond", "tzinfo", "fold"]

    def make(parts: Parts, _: Classes) -> Any:
        return standard(name)(*parts[:-1], fold=parts[-1])

    return Kind(name, lambda value: [getattr(value, field) for field in names], make)


def fill_sequence(sequence: Any, parts: Parts) -> None:
    sequence.clear()
    sequence.extend(parts)


def fill_set(items: Any, parts: Parts) -> None:
    items.clear()
    items.update(parts)


def fill_mapping(mapping: Any, parts: Parts) -> None:
    mapping.clear()
    for key, value in pairs(parts):
        mapping[key] = value


def mapping_kind(name: str) -> Kind:
    return Kind(name, flat, lambda parts, _: standard(name)(), fill_mapping)


def view_kind(method: str) -> Kind:
    """A view travels as its dictionary, so it shows that one's later changes."""
    return Kind(f"builtins.dict_{method}", gc.get_referents, lambda parts, _: getattr(dict, method)(*parts))


def fill_defaultdict(mapping: Any, parts: Parts) -> None:
    if mapping.default_factory is None:
        # The factory is told nothing, so a stand-in for it may always be called.
        mapping.default_factory = getattr(parts[0], "__call_freely__", parts[0])
    fill_mapping(mapping, parts[1:])


def fill_array(array: Any, parts: Parts) -> None:
    array[:] = standard("array.array")(*parts)


def make_class(parts: Parts, classes: Classes) -> Any:
    name = parts[0]
    found = vars(builtins).get(name)
    if isinstance(found, type) and issubclass(found, BaseException):
        return classes.get(name, found)
    return classes[name] if name in classes else SAFE[name]


def name_of_known(value: Any, classes: Classes) -> str | None:
    """The name under which the other side has this class or constant too, if it has."""
    name: str = value.__name__ if isinstance(value, type) else repr(value)
    is_exception = isinstance(value, type) and issubclass(value, BaseException)
    tables = (classes, SAFE, vars(builtins) if is_exception else {})
    return name if any(table.get(name) is value for table in tables) else None


NAMED = Kind("named", lambda value: [value.__name__ if isinstance(value, type) else repr(value)], make_class)


def shape_of(owner: type) -> str:
    """Two classes of one name can stand for each other if they agree in this."""
    kind = kind_of_class(owner)
    return "members" if hasattr(owner, "__members__") else kind.name if kind else "object"


# Most are named after their class, and serve its subclasses too.
KINDS = {
    kind.name: kind
    for kind in (
        NAMED,
        NAMED_TUPLE,
        MEMBER,
        ARRAY_VIEW,
        object_kind(""),
        of_subclass("int", int.__int__),
        of_subclass("float", float.__float__),
        of_subclass("str", str.__str__),
        of_subclass("bytes", lambda value: bytes(memoryview(value))),
        by_fields("builtins.complex", "real imag"),
        by_fields("builtins.range", "start stop step"),
        by_fields("builtins.slice", "start stop step"),
        Kind("builtins.tuple", list, lambda parts, _: tuple(parts)),
        Kind("builtins.frozenset", list, lambda parts, _: frozenset(parts)),
        Kind("builtins.list", list, lambda parts, _: [], fill_sequence),
        Kind("builtins.set", list, lambda parts, _: set(), fill_set),
        mapping_kind("builtins.dict"),
        view_kind("keys"),
        view_kind("values"),
        view_kind("items"),
        Kind(
            "builtins.bytearray",
            lambda value: [bytes(value)],
            lambda parts, _: bytearray(),
            lambda value, parts: fill_sequence(value, parts[0]),
        ),
        EXCEPTION,
        mapping_kind("collections.Counter"),
        mapping_kind("collections.OrderedDict"),
        Kind(
            "collections.defaultdict",
            lambda value: [value.default_factory, *flat(value)],
            lambda parts, _: standard("collections.defaultdict")(),
            fill_defaultdict,
        ),
        Kind(
            "collections.deque",
            lambda value: [value.maxlen, *value],
            lambda parts, _: standard("collections.deque")((), parts[0]),
            lambda value, parts: fill_sequence(value, parts[1:]),
        ),
        Kind(
            "array.array",
            lambda value: [value.typecode, value.tobytes()],
            lambda parts, _: standard("array.array")(parts[0]),
            fill_array,
        ),
        Kind(
            "types.SimpleNamespace",
            lambda value: flat(vars(value)),
            lambda parts, _: standard("types.SimpleNamespace")(),
            fill_attributes,
        ),
        by_text("decimal.Decimal"),
        by_fields("fractions.Fraction", "numerator denominator"),
        by_fields("datetime.date", "year month day"),
        by_fields("datetime.timedelta", "days seconds microseconds"),
        clock_kind("datetime.datetime", "year month day"),
        clock_kind("datetime.time", ""),
        Kind(
            "datetime.timezone",
            lambda zone: list(zone.__getinitargs__()),
            lambda parts, _: standard("datetime.timezone")(*parts),
        ),
        by_fields("zoneinfo.ZoneInfo", "key"),
        by_text("pathlib.PosixPath"),
        by_text("pathlib.PurePosixPath"),
        by_text("uuid.UUID"),
        by_fields("re.compile", "pattern flags"),
        SCALAR,
        ARRAY,
    )
}
KINDS["re.Pattern"] = KINDS["re.compile"]


def kind_of_class(owner: type) -> Kind | None:
    for base in owner.__mro__:
        if base.__module__ != PROGRAM:
            kind = KINDS.get(f"{str(base.__module__).partition('.')[0]}.{base.__name__}")
            if kind:
                is_named = kind.name == "builtins.tuple" and hasattr(owner, "_fields")
                return NAMED_TUPLE if is_named else kind
    return None


def is_beyond_its_kind(value: Any, kind: Kind) -> bool:
    """Whether this value holds something that its kind cannot carry."""
    if kind.name.startswith("numpy."):
        return value.dtype.kind not in NUMPY_KINDS
    if kind.name in ("datetime.datetime", "datetime.time"):
        return value.tzinfo is not None and not kind_of_class(type(value.tzinfo))
    return False
