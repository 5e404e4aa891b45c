"""The kinds of value that travel between a sample and its tests as data.

A value is taken apart into a flat list of *parts*. The other side makes one of its own class from
them, so no method of the sender's comes along. The parts are untrusted there, and go only to the
constructors below.
"""

from __future__ import annotations

import builtins
import gc
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    Parts = list[Any]
    # The classes that the problem defines and each side has, by their names.
    Classes = dict[str, Any]

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))

# The module of a program, of its reference and of its tests.
PROGRAM = "program"
# The tests may be made to call these, so none of them runs code or reaches other objects.
SAFE_NAMES = "bool int float complex str bytes bytearray list tuple set frozenset dict range Ellipsis NotImplemented"
SAFE = {name: vars(builtins)[name] for name in SAFE_NAMES.split()}
SAFE["NoneType"] = type(None)
# With an exception of these, a sample could skip a test or end it.
FRAMEWORKS = ("unittest", "_pytest", "pytest")
# The kinds of `dtype` that have no fields.
NUMPY_KINDS = "biufcSUmMO"
# What the standard exceptions keep outside their `__dict__`.
EXCEPTION_FIELDS = "errno strerror filename filename2 encoding object start end reason code value msg lineno __cause__"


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


def flat(mapping: Any) -> Parts:
    items = list(mapping.items())
    return [key for key, _ in items] + [value for _, value in items]


def pairs(parts: Parts) -> Any:
    half = len(parts) // 2
    return zip(parts[:half], parts[half:])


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


def take_ndarray(array: Any) -> Parts:
    content = list(array.flat) if array.dtype.hasobject else [array.tobytes()]
    return [array.dtype.str, " ".join(map(str, array.shape)), *content]


def make_ndarray(parts: Parts, _: Classes) -> Any:
    return standard("numpy.zeros")([int(size) for size in parts[1].split()], str(parts[0]))


def fill_ndarray(array: Any, parts: Parts) -> None:
    if array.dtype.hasobject:
        for index, item in zip(standard("numpy.ndindex")(array.shape), parts[2:]):
            array[index] = item
    elif array.size:
        array[...] = standard("numpy.frombuffer")(bytes(parts[2]), array.dtype).reshape(array.shape)


def take_array_view(view: Any) -> Parts:
    offset = view.__array_interface__["data"][0] - view.base.__array_interface__["data"][0]
    return [view.base, view.dtype.str, view.shape, offset, view.strides, view.flags.writeable]


def make_array_view(parts: Parts, _: Classes) -> Any:
    base, dtype, shape, offset, strides, is_writable = parts
    ndarray, dtype = standard("numpy.ndarray"), standard("numpy.dtype")(str(dtype))
    # An array of objects holds addresses.
    if type(base) is not ndarray or base.dtype.hasobject or dtype.hasobject:
        raise TypeError("only an array of numbers can have a view")
    view = ndarray(shape, dtype, base, offset, strides)
    view.flags.writeable = bool(is_writable)
    return view


def is_simple_view(array: Any) -> bool:
    base = array.base
    is_of_array = type(base) is type(array) and type(base).__name__ == "ndarray" and base.flags.c_contiguous
    return is_of_array and array.size > 0 and not base.dtype.hasobject and base.dtype.kind in NUMPY_KINDS


def make_named_tuple(parts: Parts, classes: Classes) -> Any:
    name, fields, *items = parts
    if isinstance(classes.get(name), type) and issubclass(classes[name], tuple):
        return tuple.__new__(classes[name], items)
    key = f"{name}({fields})"
    if key not in classes:
        classes[key] = standard("collections.namedtuple")(name, fields, rename=True)
    return classes[key](*items)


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


def common_name(value: object, classes: Classes) -> str | None:
    """The name of the problem's class of which this is an object, if it is."""
    for base in type(value).__mro__:
        if classes.get(base.__name__) is base:
            return str(base.__name__)
    return None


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
NAMED_TUPLE = Kind("named tuple", lambda it: [type(it).__name__, " ".join(it._fields), *it], make_named_tuple)
MEMBER = Kind(
    "member", lambda it: [type(it).__name__, it.name, it.value], lambda parts, classes: member_of(classes, *parts)
)


ARRAY_VIEW = Kind("array view", take_array_view, make_array_view)


def member_of(classes: Classes, name: str, member: str | None, value: object) -> Any:
    if not issubclass(classes[name], standard("enum.Enum")):
        raise TypeError(f"{name} has no members")
    return classes[name][member] if member in classes[name].__members__ else classes[name](value)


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
        Kind("builtins.BaseException", take_exception, make_exception, fill_exception),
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
        Kind(
            "numpy.generic",
            lambda value: [value.dtype.str, value.tobytes()],
            lambda parts, _: standard("numpy.frombuffer")(bytes(parts[1]), str(parts[0]))[0],
        ),
        Kind("numpy.ndarray", take_ndarray, make_ndarray, fill_ndarray),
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
