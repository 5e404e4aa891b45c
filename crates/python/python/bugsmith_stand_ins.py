"""Stand-ins for the objects that the other side has lent, such as functions and generators.

A stand-in has the special methods that its object has. Each use of one becomes an *operation*, which
its loan's `use` decides on and `perform` does on the side that has the object.
"""

from __future__ import annotations

import builtins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    # It takes a stand-in, an operation, the names of an attribute or of keywords, and the operands.
    Use = Callable[[Any, str, tuple[str, ...], Sequence[Any]], Any]

# A program may replace built-ins; the functions below keep the real ones.
globals()["__builtins__"] = dict(vars(builtins))

COMPARISONS = "eq ne lt le gt ge".split()
ARITHMETIC = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split()
OTHERS = (
    "call iter next reversed len bool contains getitem setitem delitem hash str repr format int float complex index "
    "abs neg pos invert round trunc floor ceil divmod enter exit instancecheck fspath await array"
).split()
SPECIAL_METHODS = [
    f"__{name}__" for name in COMPARISONS + OTHERS + [side + name for name in ARITHMETIC for side in ("", "r", "i")]
]
# Of the special attributes, only these are asked for. numpy would take another for an address.
SPECIAL_ATTRIBUTES = ("__name__", "__qualname__", "__doc__", "__wrapped__", "__dict__")
FUNCTION_SHAPE = ("__code__", "__defaults__", "__kwdefaults__", "__annotations__", "__globals__")
# The flags of a function that has `*arguments` or `**keywords`.
STARRED_FLAGS = 0x4 | 0x8
# `isinstance` takes a stand-in for one of these, if its object is.
DISGUISES = {
    "builtins.function": "types.FunctionType",
    "builtins.generator": "types.GeneratorType",
    "builtins.coroutine": "types.CoroutineType",
    "builtins.map": "builtins.map",
    "builtins.filter": "builtins.filter",
    "builtins.zip": "builtins.zip",
    "re.Match": "re.Match",
}
# An examiner may serve any number of samples, and each may bring new classes.
MAX_CLASSES = 200


class Loan:
    def __init__(self, number: int, use: Use) -> None:
        self.number = number
        self.use = use
        # Whether the tests have it by its name, and not as a result.
        self.is_asked = False
        # How many items an iterator has given, those that it has sent ahead, and how it has ended.
        self.items_taken = 0
        self.items_ahead: list[object] = []
        self.ending: BaseException | None = None


class StandIn:
    __slots__ = ("__loan__", "__weakref__")
    __loan__: Loan
    __example__: StandIn

    def __new__(cls, *arguments: object, **keywords: object) -> Any:
        """This is for a program that makes another object by `type(node)(1)`."""
        example = cls.__example__
        return example.__loan__.use(example, "new", tuple(keywords), (*arguments, *keywords.values()))

    def __init__(self, *arguments: object, **keywords: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name in FUNCTION_SHAPE and isinstance(self, type(call)):
            return blank_function(*self.__loan__.use(self, "shape", (), ()))[name]
        if name.startswith("__") and name not in SPECIAL_ATTRIBUTES:
            raise AttributeError(name)
        return self.__loan__.use(self, "get", (name,), ())

    def __setattr__(self, name: str, value: object) -> None:
        self.__loan__.use(self, "set", (name,), (value,))

    def __copy__(self) -> Any:
        return self.__loan__.use(self, "copy", (), ())

    def __deepcopy__(self, memo: object) -> Any:
        return self.__loan__.use(self, "deepcopy", (), ())

    def __call_freely__(self) -> Any:
        return self.__loan__.use(self, "default", (), ())


def describe_for_loan(value: object) -> list[Any]:
    """The name of a value's class, and the special methods in which that differs from `object`."""
    owner = type(value)
    found: dict[str, object] = {}
    for base in reversed(owner.__mro__[:-1]):
        found.update(vars(base))
    methods = [name for name in SPECIAL_METHODS if found.get(name) is not None]
    return [f"{owner.__module__}.{owner.__name__}", " ".join(methods)]


CLASSES: dict[tuple[str, str], type[StandIn]] = {}


def stand_in_for(loan: Loan, description: list[Any]) -> StandIn:
    name, methods = description
    if (name, methods) not in CLASSES:
        if len(CLASSES) == MAX_CLASSES:
            CLASSES.clear()
        CLASSES[name, methods] = make_class(name, methods.split())
    return new_stand_in(CLASSES[name, methods], loan)


def new_stand_in(owner: type[StandIn], loan: Loan) -> StandIn:
    stand_in = object.__new__(owner)
    object.__setattr__(stand_in, "__loan__", loan)
    owner.__example__ = stand_in
    return stand_in


def shape_of_function(function: Any) -> tuple[object, ...]:
    """What `inspect` needs to know of a function. Its code and its defaults may hold an expected value."""
    code = function.__code__
    count = code.co_argcount + code.co_kwonlyargcount + bin(code.co_flags & STARRED_FLAGS).count("1")
    counts = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, len(function.__defaults__ or ()))
    return (*counts, code.co_flags, code.co_varnames[:count], tuple(function.__kwdefaults__ or ()))


def blank_function(
    positional: int, unnamed: int, named: int, defaults: int, flags: int, names: Sequence[str], optional: Sequence[str]
) -> dict[str, object]:
    code = (lambda: None).__code__.replace(
        co_argcount=positional,
        co_posonlyargcount=unnamed,
        co_kwonlyargcount=named,
        co_flags=flags,
        co_varnames=tuple(names),
        co_nlocals=len(names),
    )
    return dict(zip(FUNCTION_SHAPE, (code, (None,) * defaults or None, dict.fromkeys(optional) or None, {}, {})))


def make_class(name: str, methods: list[str]) -> type[StandIn]:
    members: dict[str, object] = {"__slots__": ()}
    if "__eq__" in methods:
        methods.append("__ne__")
    for method in {*methods, "__repr__"}.intersection(SPECIAL_METHODS):
        members[method] = make_method(method)
    if "__await__" in methods:
        members["__await__"] = wait_for
    if name in DISGUISES:
        module, _, attribute = DISGUISES[name].partition(".")
        members["__class__"] = property(lambda _: getattr(__import__(module), attribute))
    return type(name.rpartition(".")[2], (StandIn,), members)


def make_method(operation: str) -> Callable[..., Any]:
    def method(stand_in: StandIn, /, *arguments: object, **keywords: object) -> Any:
        if operation == "__exit__":
            # A traceback cannot travel.
            arguments = (*arguments[:2], None)
        return stand_in.__loan__.use(stand_in, operation, tuple(keywords), (*arguments, *keywords.values()))

    return method


def wait_for(stand_in: StandIn) -> Any:
    yield from ()
    return stand_in.__loan__.use(stand_in, "__await__", (), ())


def call(function: Any, keywords: Sequence[str], values: Sequence[object]) -> Any:
    if not keywords:
        return function(*values)
    first_keyword = len(values) - len(keywords)
    return function(*values[:first_keyword], **dict(zip(keywords, values[first_keyword:])))


def perform(value: Any, operation: str, names: Sequence[str], operands: Sequence[object]) -> Any:
    """Does to a lent object what was done to its stand-in."""
    if operation in ("__call__", "default"):
        return call(value, names, operands)
    if operation == "new":
        return call(type(value), names, operands)
    if operation == "shape":
        return shape_of_function(value)
    if operation == "ask":
        return getattr(value, names[0])()
    if operation == "get":
        return getattr(value, names[0])
    if operation == "set":
        return setattr(value, names[0], operands[0])
    if operation in ("copy", "deepcopy"):
        return getattr(__import__("copy"), operation)(value)
    if operation == "__await__":
        return run_to_end(value)
    if operation not in SPECIAL_METHODS:
        raise TypeError(f"there is no operation {operation!r}")
    return call(getattr(type(value), operation), names, (value, *operands))


LOOPS: list[Any] = []


def run_to_end(awaitable: Any) -> Any:
    # What one coroutine has made may be bound to its loop, so all get the same.
    if not LOOPS:
        LOOPS.append(__import__("asyncio").new_event_loop())
    return LOOPS[0].run_until_complete(awaitable)
